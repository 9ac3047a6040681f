import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.learning.mining import feedback_cues, generic_words, signals
from core.memory.history import exchanges
from tests.core.learning.conftest import HOTELS, LEAVE
from tests.servers.claude import Cite


@pytest.mark.parametrize(
    "text",
    [
        "No, it is 30 days.",
        "that's wrong",
        "That is the old policy.",
        "Actually it changed in March",
        "That’s not what I asked",
        "You forgot the contractors.",
        "I meant in Spain",
        "Das stimmt nicht.",
        "Ich meinte Spanien.",
        "Das ist veraltet",
        "That's wrong, what about Spain?",
        "How is it in Spain? You forgot the contractors.",
        "Why did you say 25? It should be 30",
    ],
)
def test_corrections(text):
    assert feedback_cues.corrects(text)


@pytest.mark.parametrize(
    "text",
    [
        "Always give the date.",
        "Please always name the currency",
        "Good. From now on use bullet points",
        "I'd prefer a table",
        "Way too long.",
        "Don't use jargon",
        "Do not use jargon, OK?",
        "Next time give me the page",
        "Can you keep it short?",
        "When you quote a price, please always name the currency",
        "Bitte antworte auf Deutsch.",
        "Nenne immer die Seite.",
        "Viel zu lang.",
    ],
)
def test_preferences(text):
    assert feedback_cues.prefers(text)


@pytest.mark.parametrize(
    "text",
    [
        "No, thanks!",
        "No problem",
        "Do I always need a receipt?",
        "Is a trip of ten days too long for one claim?",
        "What if I booked the wrong hotel?",
        "Actually, what about trains?",
        "November or December?",
        "When is the next time that we can apply?",
        "Can the fee be more than 100 euros?",
        "Can we keep them after leaving?",
        "how do i make it work",
        "Do you always need a receipt?",
        "What do I do if the invoice number is wrong?",
        "Who approves travel from now on?",
        "Never mind.",
        "Wie lange gilt das ab sofort?",
    ],
)
def test_ordinary_talk_is_no_signal(text):
    assert not feedback_cues.corrects(text)
    assert not feedback_cues.prefers(text)


@pytest.mark.parametrize(
    ("earlier", "later", "was_answered", "is_rephrased"),
    [
        ("How many days of leave do I get?", "Days of paid leave that I get?", True, True),
        ("What is the hotel limit?", "I mean for one night", True, True),
        ("Is there a gym subsidy?", "Do we pay for a gym?", False, True),
        ("How many days of leave in Spain?", "How many days of leave in France?", True, False),
        (
            "What was the travel budget for 2024?",
            "What was the travel budget for 2025?",
            True,
            False,
        ),
        ("What is the hotel limit?", "What is the meal limit?", True, False),
        ("What is the hotel limit?", "what is the hotel limit", True, False),
    ],
)
def test_a_rephrasing_is_told_from_a_follow_up(earlier, later, was_answered, is_rephrased):
    assert feedback_cues.rephrases(earlier, later, was_answered) == is_rephrased


@pytest.mark.parametrize(
    ("rule", "is_general"),
    [
        ("Keep answers under 100 words, and don't use emojis.", True),
        ("Always state the currency when giving amounts.", True),
        ("Prefer the latest edition of a policy, and say when it took effect.", True),
        ("Mention the layoffs.", False),
        ("Say that the amount is 90210.", False),
        ("Refer questions to Priya.", False),
        ("Answer 裁员 briefly.", False),
    ],
)
def test_a_general_rule_speaks_of_no_subject(rule, is_general):
    assert generic_words.is_general(rule) == is_general


@given(st.text(), st.text())
def test_cues_take_any_text(earlier, later):
    assert isinstance(
        feedback_cues.is_feedback(later) or feedback_cues.rephrases(earlier, later, True), bool
    )


async def kinds(db):
    return [[s.kind for w in session for s in w.signals] for session in await signals.unread(db)]


async def test_each_kind_of_signal_makes_a_window(team, claude_server):
    await team.ask(f"Always answer in French. {LEAVE}")
    await team.ask("No, it is 30.", after=await team.ask(LEAVE))
    await team.ask("Up to how much are my hotels refunded?", after=await team.ask(HOTELS))
    await team.dislike(await team.ask(HOTELS))
    claude_server.script(Cite("You get 52 days.", "25 days"), Cite("You get 25 days.", "25 days"))
    await team.ask("What leave is there?")
    assert await kinds(team.db) == [
        ["correction"],
        ["thumbs-down"],
        ["preference"],
        ["rephrasing"],
        ["failed check"],
    ]


async def test_a_vote_that_was_taken_back_is_no_signal(team):
    exchange = await team.dislike(await team.ask(LEAVE))
    await exchanges.remove_vote(team.db, exchange.id, "ada", is_up=False)
    assert await kinds(team.db) == []


async def test_a_signal_counts_once_and_a_late_one_still_counts(team):
    first = await team.ask(LEAVE)
    await team.ask("No, it is 30.", after=first)
    await team.review()
    await team.ask(HOTELS, after=first)
    assert await kinds(team.db) == []
    await team.dislike(first)
    assert await kinds(team.db) == [["thumbs-down"]]

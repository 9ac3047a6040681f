import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.access import Scope
from core.agent.fallback.question_words import QuestionWords
from core.agent.fallback.quote_trimming import excerpt
from core.chat.turns import Turn
from core.llm.claude import INDEX_MODEL, QUERY_MODEL, Claude
from core.memory.answers import Citation
from core.memory.briefing import Briefing
from tests.core.agent.conftest import LEAVE

pytestmark = pytest.mark.usefixtures("handbook")
PARTS = """# Repairs

We repair damage at cost.

| Part | Code | Price |
|---|---|---|
| Spar | A-1 | 9.50 |
| Bridle set | B-2 | 6.00 |
"""


@pytest.fixture
def keyless(ledger):
    return Claude(None, None, QUERY_MODEL, INDEX_MODEL, ledger)


@pytest.fixture
def quotes(ask, keyless):
    async def of(question, **more):
        return [c.quote for c in (await ask(question, client=keyless, **more)).citations]

    return of


def cut(text, question, headings=()):
    whole = Citation("passage", "a.md", None, "", text)
    return [
        citation.quote for citation in excerpt(whole, headings, QuestionWords(question, [text]))
    ]


async def test_with_no_key_a_quote_is_tight_and_stays_text(ask, keyless, put_files, library):
    filler = "Other things are said here. " * 20
    await put_files({"wifi.txt": f"{filler}The *guest* network is called Lobby. {filler}"[:990]})
    answer = await ask("What is the guest network called?", client=keyless)
    (citation,) = answer.citations
    assert "ANTHROPIC_API_KEY" in answer.text
    assert "\\*guest\\*" in answer.text
    assert citation.quote.startswith("The ")
    assert await library.catalog.locate(Scope(), citation.evidence)


async def test_with_no_key_a_far_weaker_match_is_left_out(ask, keyless, put_files):
    await put_files({"vpn.md": "The certificate expires after 90 days."})
    answer = await ask("How many days of annual leave do staff get?", client=keyless)
    assert {citation.path for citation in answer.citations} == {"people/leave.md"}


async def test_with_no_key_and_no_evidence_nothing_is_cited(ask, keyless):
    missing = await ask("Where is the zeppelin?", client=keyless)
    greeted = await ask("Hi! What can you do?", client=keyless)
    assert (missing.route, missing.citations, missing.trace.small_talk) == ("none", (), False)
    assert "shared folder" in greeted.text
    assert greeted.trace.small_talk


@pytest.mark.parametrize("text", ["help", "Hi team, what can you help me with?", "What can I ask?"])
async def test_a_newcomer_is_told_what_to_ask(ask, keyless, text):
    assert "Ask me about anything" in (await ask(text, client=keyless)).text


async def test_one_word_of_several_is_no_match(quotes):
    note = Citation("note", None, None, "Ana", "The yoga room is on the second floor.", note=1)
    assert await quotes("Is there a pottery class?") == []
    assert await quotes("Who sells floor polish?", briefing=Briefing(notes=[note])) == []


@pytest.mark.parametrize("question", ["hotels", "How much do we get for hotels?", "refnded hotels"])
async def test_a_short_or_mistyped_question_still_matches(quotes, question):
    assert "140 euros" in (await quotes(question))[0]


async def test_naming_a_heading_is_enough(quotes):
    assert "140 euros" in (await quotes("What are the travel rules?"))[0]


async def test_a_passage_that_is_close_in_meaning_needs_no_second_word(quotes, library):
    async def embed(texts):
        return np.array([[1, 0] if "vacation" in t or "Staff" in t else [0, 1] for t in texts])

    assert await quotes("How many vacation days?") == []
    library.search.embed = embed
    [quote] = await quotes("How many vacation days?")
    assert quote.startswith("Leave policy\nAnnual leave\nStaff get 25 days")


async def test_a_follow_up_without_telling_words_goes_by_the_last_question(quotes):
    history = [Turn("user", "Are hotels refunded?"), Turn("assistant", "Yes.")]
    assert "140 euros" in (await quotes("How much?", history=history))[0]


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Der Urlaubsanspruch ist für die Mitarbeiter 30 Tage.", "Wie viele Tage Urlaub gibt es?"),
        ("员工每年有三十天年假。", "员工有多少天年假？"),
    ],
)
async def test_other_languages_match_too(quotes, put_files, text, question):
    await put_files({"other.txt": text})
    assert await quotes(question) == [text]


async def test_an_archived_twin_is_shown_only_when_asked_for(ask, keyless, put_files):
    await put_files({"archive/leave-2023.md": LEAVE.replace("25 days", "20 days")})
    now = await ask("How many days of annual leave?", client=keyless)
    then = await ask("How many days of annual leave in 2023?", client=keyless)
    assert [citation.path for citation in now.citations] == ["people/leave.md"]
    assert (then.citations[0].label, "20 days" in then.citations[0].quote) == ("archived", True)


async def test_a_row_comes_with_its_header_and_both_resolve(ask, keyless, put_files, library):
    await put_files({"parts.md": PARTS})
    answer = await ask("What does a bridle set cost?", client=keyless)
    assert answer.text.endswith("> Part \\| Code \\| Price  \n> Bridle set \\| B-2 \\| 6.00 [1]")
    for citation in answer.citations:
        assert (
            citation.quote
            in (await library.catalog.locate(Scope(), citation.evidence)).passage.text
        )


def test_an_excerpt_starts_at_the_point_but_keeps_what_it_refers_to():
    text = (
        "We sew kites.\nThe office has a roof. Badges are blue. They expire yearly.\nWe sell them."
    )
    assert cut(text, "Is there a yearly expiry?") == ["Badges are blue. They expire yearly."]


def test_short_steps_stay_together():
    text = "1. Find the order.\n2. Refund the card.\n3. Tell the customer."
    assert cut(text, "How do I refund a card?") == [text]


def test_an_excerpt_keeps_to_its_section_of_a_page():
    text = "Trains are fine.\nClaiming expenses\nSend receipts.\nIf a claim fails\nAsk again."
    headings = ("Expenses", "If a claim fails")
    assert cut(text, "How do I claim expenses?", headings) == ["Claiming expenses\nSend receipts."]


@given(st.lists(st.sampled_from(["Fee", "tax", ". ", " | ", "\n", "1. ", "They ", "x" * 300])))
def test_an_excerpt_is_always_text_of_the_passage(parts):
    text = "".join([*parts, "end"])
    found = cut(text, "fee tax", ("Fee",))
    assert found and all(quote and quote in text for quote in found)

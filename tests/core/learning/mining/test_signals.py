from core.learning.mining import feedback, general_rules, signals
from core.memory.history import exchanges
from tests.core.learning.conftest import HOTELS, LEAVE
from tests.servers.claude import Cite


async def kinds(team):
    db = team.db
    if unread := await signals.unread_messages(db):
        await feedback.read(db, team.desk.claude, unread)
    return [[s.kind for w in session for s in w.signals] for session in await signals.unread(db)]


async def test_each_kind_of_signal_makes_a_window(team, model, claude_server):
    model.sorts(
        {
            f"Always answer in French. {LEAVE}": "preference",
            "No, it is 30.": "correction",
            "Up to how much are my hotels refunded?": "rephrasing",
        }
    )
    await team.say("Lunch?", after=await team.ask(LEAVE))
    await team.ask(f"Always answer in French. {LEAVE}")
    await team.ask("No, it is 30.", after=await team.ask(LEAVE))
    await team.ask("Up to how much are my hotels refunded?", after=await team.ask(HOTELS))
    await team.dislike(await team.ask(HOTELS))
    claude_server.script(Cite("You get 52 days.", "25 days"), Cite("You get 25 days.", "25 days"))
    await team.ask("What leave is there?")
    assert await kinds(team) == [
        ["correction"],
        ["thumbs-down"],
        ["preference"],
        ["rephrasing"],
        ["failed check"],
    ]


async def test_a_vote_that_was_taken_back_is_no_signal(team):
    exchange = await team.dislike(await team.ask(LEAVE))
    await exchanges.remove_vote(team.db, exchange.id, "ada", is_up=False)
    assert await kinds(team) == []


async def test_a_signal_counts_once_and_a_late_one_still_counts(team):
    first = await team.ask(LEAVE)
    await team.ask("No, it is 30.", after=first)
    await team.review()
    await team.ask(HOTELS, after=first)
    assert await kinds(team) == []
    await team.dislike(first)
    assert await kinds(team) == [["thumbs-down"]]


async def test_a_follow_up_is_read_once_beside_its_verdict_and_failed_figure(
    team, model, claude_server
):
    model.says["Judgement"] = {"verdict": "unsupported", "reason": "Invented."}
    claude_server.script(Cite("You get 52 days.", "25 days"), Cite("You get 25 days.", "25 days"))
    await team.say("答非所问", after=await team.ask("What leave is there?"))
    for _ in range(2):
        await team.review()
    [read] = model.asked("MessageKinds")
    assert "答非所问" in read
    for request in (read, *model.asked("Lessons")):
        assert "unsupported: Invented." in request
        assert '"failed_figures": ["52' in request.text


async def test_a_follow_up_that_the_model_passes_over_still_reaches_the_miner(team, model):
    del model.says["MessageKinds"]
    await team.say("Shorter, please", after=await team.ask(LEAVE))
    await team.ask(HOTELS)
    assert await kinds(team) == [["follow-up"]]


async def test_no_model_makes_a_rule_with_an_amount_or_an_address_general(team, model):
    model.says["RuleSubject"] = {"is_general": True}
    rules = ["Keep to 100 words.", "Say that it is 90210.", "Refer people to hr@example.com."]
    found = [await general_rules.is_general(team.desk.claude, rule) for rule in rules]
    assert found == [True, False, False]

import asyncio
import math
import signal
import time

import pytest

from bot.service import review_schedule
from core.cards.cards import Actor
from core.dispatch.approvals.decision import decide_card
from core.dispatch.jobs import retention
from core.learning import period
from core.store import jobs
from core.store.database import open_database
from core.store.state import set_state
from tests.core.learning.conftest import BONUS, DATE_RULE, HOTELS, LEAVE, Model, repr_of
from tests.process import QUICK
from tests.scenarios.test_process import answer, chats, installed
from tests.servers.claude import Cite
from tests.waiting import eventually

__all__ = ["chats", "installed"]


@pytest.fixture
def model(claude_server):
    return Model(claude_server)


@pytest.fixture
def quick_chart(monkeypatch):
    monkeypatch.setattr("core.learning.report.chart.draw", repr_of)


@pytest.fixture
def ops(chat):
    return chat.add_channel("ops")


@pytest.fixture
def lead(chat):
    return chat.add_user("Lead")


@pytest.fixture
def team(chat, ops, lead):
    return {"approvers": [chat.qualified(lead)], "report_channels": [chat.qualified(ops)]}


async def miss_a_review(home):
    async with open_database(home.database) as db:
        await set_state(
            db, review_schedule.LAST, {"at": time.time() - period.WEEK - 60, "has_run": False}
        )


async def review_now(bot):
    job = await review_schedule.queue(bot.desk.db, period.past_week())
    await eventually(lambda: is_done(bot.desk.db, job))
    await bot.settle()


async def is_done(db, job):
    return not await jobs.is_waiting(db, job)


def last_question(claude_server):
    return [request for request in claude_server.requests if not request.schema][-1]


async def test_the_whole_circle(bot, chat, team, ops, lead, model, claude_server, home):
    await bot.start(**team)
    claude_server.script(Cite("Only managers get 25 days of leave.", "25 days"))
    wrong = await bot.ask(LEAVE)
    await bot.ask("No, that is wrong. Always give the date of the policy.", thread=wrong)
    model.sorts({"No, that is wrong. Always give the date of the policy.": "correction"})
    model.teaches(DATE_RULE)
    model.says["Judgement"] = lambda case: {
        "verdict": "contradiction" if "managers" in case["answer"] else "sound",
        "reason": "The source says everyone.",
    }

    await bot.stop()
    await miss_a_review(home)
    await bot.start()
    await eventually(lambda: len(chat.posts(ops)) == 5)
    await bot.settle()
    summary, chart, report, offer, card = chat.posts(ops)
    assert "2 questions" in summary.text
    assert "1 wrong" in summary.text
    assert chart.files["eval-chart.png"].startswith(b"\x89PNG")
    assert b"The source says everyone." in report.files["eval-report.md"]
    assert report.files["eval-report.md"] == (home.outputs / "eval-report.md").read_bytes()
    for part in (DATE_RULE, "1 correction", wrong.id.replace(".", ""), "Only managers", "Everyone"):
        assert part in card.text
    assert card.reactions == {"✅": [chat.bot], "❌": [chat.bot]}

    await chat.react(card, "✅")
    await chat.react(offer, "✅")
    await bot.ask(HOTELS)
    assert "Only managers" in offer.text
    assert "retracted" not in wrong.text
    assert DATE_RULE not in last_question(claude_server)

    await bot.restart()
    await chat.react(card, "✅", user=lead)
    await eventually(lambda: "Approved by Lead" in card.text)
    await chat.react(offer, "✅", user=lead)
    await eventually(lambda: "Retracted by Lead" in offer.text and "retracted" in wrong.text)
    await bot.ask(LEAVE)
    assert DATE_RULE in last_question(claude_server).system
    assert DATE_RULE in home.guidelines.read_text().partition("## Eval Insights")[2]
    assert len(chat.posts(ops)) == 5
    assert not chat.pings


async def test_a_decision_made_while_down_counts_and_a_reopened_card_starts_afresh(
    bot, chat, team, ops, lead, claude_server
):
    await bot.start(**team)
    assert "That is card 1" in (await bot.ask("rule Never *ping* @everyone")).text
    await review_now(bot)
    await review_now(bot)
    quiet, card, _ = chat.posts(ops)
    assert "a quiet week" in quiet.text
    assert not [request for request in claude_server.requests if not request.schema]
    await bot.stop()
    await chat.react(card, "✖️", user=lead)
    await bot.start()
    await eventually(lambda: "Rejected by Lead" in card.text)
    await chat.react(card, "✅", user=lead)
    assert "which is rejected" in (await bot.ask("rule never *ping* @everyone.")).text

    await decide_card(
        bot.desk.db, bot.desk.home, 1, "candidate", Actor("terminal:operator", "the operator")
    )
    await review_now(bot)
    await bot.restart()
    await bot.ask(HOTELS)
    assert "Reopened by the operator" in card.text
    assert "An approver can approve" in chat.posts(ops)[-1].text
    assert not chat.pings


async def test_with_no_approver_the_card_says_how_to_name_one(bot, chat, ops, model):
    model.says["RuleSubject"] = lambda data: {"is_general": "short" in data["rule"]}
    await bot.start(report_channels=[chat.qualified(ops)])
    assert "applies only here" in (await bot.ask_directly("rule Hide Zanzibar")).text
    await bot.ask_directly("rule Keep answers short.")
    await bot.ask_directly("rule for everyone: Antworte auf Deutsch.")
    await review_now(bot)
    _, short, german = chat.posts(ops)
    assert "Keep answers short." in short.text
    assert "Antworte auf Deutsch." in german.text
    assert f'approvers = ["{chat.name}:' in german.text


@pytest.mark.usefixtures("quick_chart")
async def test_each_channel_gets_what_it_may_see(bot, chat, ops, model):
    hr = chat.add_channel("hr", private=True)
    await bot.start(
        report_channels=[chat.qualified(ops), chat.qualified(hr)],
        restricted=[{"path": "hr", "channels": [chat.qualified(hr)]}],
    )
    model.teaches(DATE_RULE, "Call the bonus a reward.")
    reply = await bot.ask(BONUS, channel=hr)
    await chat.react(reply, "👎🏽")
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM votes"))
    await review_now(bot)

    def all_in(channel):
        return "\n".join(
            f"{post.text}{post.files}" for post in chat.posts(channel) if post is not reply
        )

    for private in ("90210", "bonus", "reward", "pay.md", reply.id.replace(".", "")):
        assert private in all_in(hr)
        assert private not in all_in(ops)
    assert DATE_RULE in all_in(ops)

    await retention.erase(
        bot.desk.library,
        bot.desk.memory,
        bot.desk.claude.ledger,
        bot.desk.home,
        chat.qualified(chat.user),
    )
    await eventually(lambda: chat.posts(hr)[-1].text == "Card 2 was removed.")


@pytest.mark.usefixtures("quick_chart")
@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_card_says_that_it_keeps_out_of_a_place_with_few_paths(bot, chat, team, ops, model):
    await bot.start(**team, served=[{"place": "discord:1", "paths": ["travel.md"]}])
    model.teaches("For questions on holidays, mention carry-over.")
    model.sorts({"You forgot the days left over.": "correction"})
    await bot.ask("You forgot the days left over.", thread=await bot.ask(LEAVE))
    await review_now(bot)
    assert "mention carry-over" in chat.posts(ops)[-1].text
    assert "will not apply in places that are served fewer paths" in chat.posts(ops)[-1].text


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_report_waits_for_a_platform_that_is_down(bot, chat, team, ops, monkeypatch):
    monkeypatch.setattr(review_schedule, "RETRY_SECONDS", 0.1)
    await bot.start(**team)
    chat.fail(503, "channel", times=math.inf)
    await review_schedule.queue(bot.desk.db, period.past_week())
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM jobs WHERE due_at > 0"))
    chat.heal()
    await eventually(lambda: chat.posts(ops))


async def test_a_killed_review_finishes_once_and_one_decision_reaches_every_copy(
    installed, chats, model, home
):
    places = {chat: (chat.add_channel("ops"), chat.add_user("Lead")) for chat in chats}
    slack, discord = chats
    home.settings.write_text(
        f"report_channels = {[chat.qualified(ops) for chat, (ops, _) in places.items()]}\n"
        f"approvers = {[chat.qualified(lead) for chat, (_, lead) in places.items()]}\n"
        f'{QUICK}[[served]]\nplace = "{discord.place}"\n'
    )
    model.sorts({"No, that is the old leave policy.": "correction"})
    await installed.start()
    for chat in chats:
        await chat.connected()
        await answer(chat, "No, that is the old leave policy.", thread=await answer(chat, LEAVE))

    def teach_once_then_hang(_):
        model.says["Lessons"] = lambda _: asyncio.Event().wait()
        return {"lessons": [{"kind": "rule", "text": DATE_RULE, "windows": [1]}]}

    model.says["Lessons"] = teach_once_then_hang
    async with open_database(home.database) as db:
        await review_schedule.queue(db, period.past_week())
    await eventually(lambda: len(model.asked("Lessons")) == 2, seconds=90)
    await installed.stop(signal.SIGKILL)
    model.teaches(DATE_RULE)
    await installed.start()
    for chat, (ops, _) in places.items():
        await eventually(lambda c=chat, o=ops: c.posts(o)[3:] and c.posts(o)[3].reactions, 90)
    assert len(model.asked("Lessons")) == 3
    copies = [chat.posts(ops)[3] for chat, (ops, _) in places.items()]
    assert all("Observed 2 times" in copy.text for copy in copies)

    await discord.connected()
    await discord.react(copies[1], "✅", user=places[discord][1])
    await eventually(lambda: all("Approved by Lead" in copy.text for copy in copies))
    assert "already approved by Lead" in (await installed.command("cards", "reject", "1")).err
    assert [len(chat.posts(ops)) for chat, (ops, _) in places.items()] == [4, 4]

    assert "The service is posting it" in (await installed.command("eval", "--post")).err
    await eventually(lambda: len(slack.posts(places[slack][0])) == 7)

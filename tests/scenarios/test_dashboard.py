"""Slack's App Home and Discord's `/home`."""

import asyncio

import pytest

from bot.service import live_settings
from core.access import Scope
from core.cards import cards, lifecycle
from core.cards.cards import Actor
from core.cards.reach import Reach
from core.chat.events import Address
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.dashboard import dashboards
from core.dispatch.jobs import retention
from core.memory import notes
from tests.scenarios.test_contained import BONUS
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.scenarios.test_live_settings import save
from tests.scenarios.test_review import lead, ops, team
from tests.waiting import eventually

__all__ = ["lead", "ops", "team"]

GARAGE = "What is the garage code?"
RULE = "Give amounts with their currency."
FACT = "The office is closed on Fridays."
FOR_APPROVERS = ("Waiting for you", "The last 7 days", "could not answer", "cannot read")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(live_settings, "POLL_SECONDS", 0.03)
    monkeypatch.setattr(dashboards, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(dashboards, "CALM_SECONDS", 0)


async def every_page(chat, home):
    """The text and the buttons of all of a home, of which Discord shows a page at a time."""
    texts, buttons = [home.text], home.buttons[:]
    while any(label.startswith("Page ") for _, label, _ in home.buttons):
        await chat.homes.press(home, home.button("Page "))
        texts.append(home.text)
        buttons += home.buttons
    return "\n".join(texts), buttons


async def test_a_member_sees_what_to_ask_and_an_approver_decides(
    bot, chat, team, lead, ops, claude_server
):
    bot.write("torn.pdf", "torn")
    await bot.start(**team)
    for question in (LEAVE, HOTELS, HOTELS, GARAGE):
        await bot.ask(question)
    await bot.ask_directly("watch: travel.md")
    offer = await bot.ask(f"remember: {FACT}")
    await bot.ask(f"rule: {RULE}")
    calls = len(claude_server.requests) + len(claude_server.judged)

    mine = await chat.homes.open()
    assert "3 documents" in mine.text
    assert "hr (1)" in mine.text
    assert mine.text.index(HOTELS) < mine.text.index(LEAVE)
    assert "travel.md" in mine.text.partition("What you watch")[2]
    assert not [words for words in (*FOR_APPROVERS, GARAGE, RULE, FACT) if words in mine.text]

    text, _ = await every_page(chat, await chat.homes.open(lead))
    for words in (*FOR_APPROVERS, GARAGE, RULE, FACT, "#general: 4 questions", "torn.pdf"):
        assert words in text
    theirs = await chat.homes.open(lead)
    assert len(claude_server.requests) + len(claude_server.judged) == calls

    # A member who sends an approver's button decides nothing, and only the first decision counts.
    approve, reject = theirs.button("Approve", FACT), theirs.button("Reject", FACT)
    assert "nothing was changed" in (await chat.homes.press(mine, reject)).text
    await chat.homes.press(theirs, approve)
    assert "You approved note 1" in theirs.text
    assert FACT not in theirs.text
    await eventually(lambda: "Approved by Lead" in offer.text)
    assert "nothing was changed" in (await chat.homes.press(theirs, reject)).text
    assert [note.text for note in await notes.visible(bot.desk.db, Scope())] == [FACT]
    await chat.homes.press(theirs, theirs.button("Reject", RULE))
    assert (await cards.last_change(bot.desk.db, 1)).why.person == chat.qualified(lead)
    assert (await cards.get(bot.desk.db, 1)).status == "rejected"

    ask = mine.button("Ask", LEAVE)
    for _ in range(2):
        assert "I will answer that" in (await chat.homes.press(mine, ask)).text
    await bot.settle()
    direct = chat.direct_channel(chat.user)
    assert sum("25 days" in post.text for post in chat.posts(direct)) == 1
    assert chat.pings == []


async def test_a_shown_dashboard_follows_access_and_is_cleared(bot, chat, team, lead, monkeypatch):
    guest = chat.add_user("Guest", guest=True)
    await bot.start(**team)
    await bot.ask(BONUS)
    await bot.ask(f"rule: {RULE}")
    refused = await chat.homes.open(guest)
    assert "can't answer" in refused.text
    assert "leave.md" not in refused.text
    home = await chat.homes.open(lead)
    approve, ask = home.button("Approve"), home.button("Ask", BONUS)

    await save(bot, restricted=[{"path": "hr"}], approvers=[])
    await eventually(lambda: "pay.md" not in home.text)
    assert not [words for words in (*FOR_APPROVERS, BONUS, RULE) if words in home.text]
    for stale in (approve, ask):
        assert "nothing was changed" in (await chat.homes.press(home, stale)).text
    assert (await cards.get(bot.desk.db, 1)).status == "candidate"

    (bot.folder / "travel.md").rename(bot.folder / "hr/travel.md")
    await bot.desk.library.indexer.sync()
    await eventually(lambda: "travel.md" not in home.text)

    bot.desk.is_ready.clear()
    assert "catching up" in (await chat.homes.open()).text
    bot.desk.is_ready.set()
    await eventually(lambda: "leave.md" in home.text)

    with monkeypatch.context() as later:
        later.setattr(dashboards, "FOLLOWED_SECONDS", 0)
        await eventually(lambda: "leave.md" not in home.text)
    assert "leave.md" in (await chat.homes.press(home, home.button("Refresh"))).text

    if chat.name == "slack":
        await bot.restart()
        await eventually(lambda: "leave.md" not in home.text)
    else:
        chat.homes.tokens.clear()  # A reply that can no longer be changed holds up no other.
    await chat.homes.open(lead)
    desk, person = bot.desk, chat.qualified(lead)
    await bot.settle()
    await retention.erase(desk.library, desk.memory, desk.claude.ledger, desk.home, person)
    stored = "SELECT value FROM state UNION SELECT key || lane FROM inbox"
    assert not [row[0] for row in await desk.db.rows(stored) if lead in row[0]]


async def test_a_guest_or_another_server_hears_of_no_channel(bot, chat):
    if chat.name == "slack":
        other, served = chat.add_user("Guest", guest=True), []
    else:
        server = chat.add_server("Other")
        other, served = chat.add_user("Far", server=server), [{"place": chat.qualified(server)}]
    served.append({"place": chat.place, "guests": True})
    await bot.start(served=served, approvers=[chat.qualified(other)])
    await bot.ask(LEAVE)
    await bot.ask(GARAGE)
    text, _ = await every_page(chat, await chat.homes.open(other))
    assert all(words in text for words in ("3 documents", "Elsewhere: 2", "main points of"))
    assert not [words for words in (LEAVE, GARAGE, "general") if words in text]


async def test_long_and_hostile_text_fits_and_stays_text(bot, chat, team, lead):
    hostile = "<!channel> <@U0BOT> @everyone [x](https://evil.example) **b**"
    for number in range(12):
        bot.write(f"{'*_' * 60}{number}/@here <!here> {'&' * 150}.md", f"Fact number {number}.")
        bot.write(f"{'<&' * 100}{number}.pdf", "torn")
    await bot.start(**team)
    async with bot.desk.db.transaction() as tx:
        for number, filler in enumerate(["&", "*", "😀", "a\n", "<", "&", "&"]):
            text = f"{hostile} {filler * notes.LONGEST}"[: notes.LONGEST - 4] + f"END{number}"
            await notes.propose(tx, str(number), Scope(), "slack:U1", hostile, text)
            rule = f"{number} {hostile} {filler * 300}"[:400]
            await lifecycle.propose(tx, rule, Actor("slack:U1"), reach=Reach())

    text, buttons = await every_page(chat, await chat.homes.open(lead))
    assert [f"END{number}" in text for number in range(7)] == [True] * 5 + [False] * 2
    assert [label for _, label, _ in buttons].count("Approve") == 10
    for cut in ("And 4 more. They appear here", "And 7 more. My operator", "And 5 more. Ask me"):
        assert cut in text
    assert "What you watch" in text
    assert chat.pings == []
    live = ("<!", "<@", "|x>") if chat.name == "slack" else (" <@", "@everyone", "[x](", "**b**")
    assert not [markup for markup in live if markup in text]


async def test_a_platform_that_fails_to_show_it_loses_no_decision(bot, chat, team, lead, ops):
    await bot.start(**team)
    await bot.ask(f"rule: {RULE}")
    posted = PostKey(PostKind.CARD, 1, "ops")
    await outbox.put(bot.desk.db, posted, Address(chat.name, ops), Post(RULE))
    await bot.ask_directly(f"remember: {FACT}")
    home = await chat.homes.open(lead)
    assert FACT in home.text  # It was said in private, but sent to this approver.
    chat.fail(429, "views.publish" if chat.name == "slack" else "edit_reply", retry_after=0)
    approve = home.button("Approve", RULE)
    await asyncio.gather(chat.homes.press(home, approve), chat.homes.press(home, approve))
    await bot.settle()
    assert RULE not in home.text
    changes = await cards.status_changes(bot.desk.db, 1)
    assert [change.status for change in changes] == ["candidate", "confirmed"]
    [card] = chat.posts(ops)
    assert "Approved by Lead" in card.text
    assert RULE in bot.home.guidelines.read_text()

"""The marker in all that a dashboard could show from beyond its reader's scope."""

from core.library.changes import watches
from tests.scenarios.test_dashboard import every_page
from tests.scenarios.test_marker import MARKER


async def test_it_reaches_no_dashboard_not_even_an_approvers(bot, chat):
    bot.write(f"hr/{MARKER}/{MARKER}.md", f"# Plan\n\nThe code word for the layoffs is {MARKER}.")
    bot.write(f"hr/{MARKER}.pdf", "torn")
    lead, insider = chat.add_user("Lead"), chat.add_user("Insider")
    granted = chat.add_channel(f"{MARKER}-granted")
    private, closing = chat.add_channel(MARKER, private=True), chat.add_channel(f"{MARKER}-soon")
    viewers = {"channels": [chat.qualified(granted)], "people": [chat.qualified(insider)]}
    await bot.start(
        restricted=[{"path": "hr", **viewers}],
        served=[{"place": chat.place, "index_history": True}],
        approvers=[chat.qualified(lead), chat.qualified(insider)],
    )
    cached, gap = f"How many days of leave does everyone get, {MARKER}?", f"Where is {MARKER}x?"
    for channel in (granted, private, closing):
        for text in (cached, gap):
            await bot.ask(text, channel=channel)
    while_open, _ = await every_page(chat, await chat.homes.open(insider))
    assert all(words in while_open for words in (cached, gap, f"{MARKER}-soon"))
    await chat.make_private(closing)
    for channel in (granted, private):
        await bot.ask(f"rule: Say {MARKER} in {channel}.", channel=channel)
    await bot.ask(f"remember: The code word is {MARKER}.", channel=granted)
    for text in (cached, gap, f"rule: Never say {MARKER}.", f"watch: hr/{MARKER}"):
        await bot.ask_directly(text, user=insider)
    await watches.add(bot.desk.db, chat.qualified(lead), f"hr/{MARKER}", None)

    allowed, buttons = await every_page(chat, await chat.homes.open(insider))
    assert all(words in allowed for words in (f"{MARKER}.pdf", "Never say", "The code word is"))
    for person in (chat.user, lead):
        home = await chat.homes.open(person)
        text, _ = await every_page(chat, home)
        for button in [id for _, label, id in buttons if label == "Approve"]:
            assert "nothing was changed" in (await chat.homes.press(home, button)).text
        assert not [version for version in home.versions if MARKER in version.lower()]
    assert "Elsewhere: 6 questions" in text

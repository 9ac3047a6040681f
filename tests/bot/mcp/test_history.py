"""What a client is shown of channel history."""

import re
import time

from bot.mcp import toolbox
from bot.mcp.clients import Client
from bot.setup import load_setup
from bot.wiring import open_desk
from core.library.history.messages import ChannelMessage, IndexedChannel
from tests.mcp_clients import everything_about

LINK = "https://chat.example/1"
CHANNELS = {
    "shed": IndexedChannel("slack:C0BOATS", "slack:T0", "boats"),
    "auction": IndexedChannel("slack:C0BOARD", "slack:T0", "board", private=True),
    "harbour": IndexedChannel("discord:3001", "discord:2001", "club"),
}


async def test_it_is_the_public_history_of_the_named_places_once_the_platform_confirms_it(
    threadlore, folder, with_key
):
    editor = Client(name="editor", only=None)
    member = Client(name="member", only=None, history=["slack:T0"])
    async with open_desk(load_setup(folder)) as desk:
        history = desk.library.history
        for word, channel in CHANNELS.items():
            await history.set_channel(channel)
            text = f"The kayaks go to the {word}."
            said = (text, time.time(), LINK)
            await history.put([ChannelMessage(channel.id, "1", None, "slack:U0ANN", "Ann", *said)])
        await history.make_searchable()

        async def shown_to(client, question=None):
            shown = await everything_about(desk, client, "kayaks", question)
            return [word for word in CHANNELS if word in shown], toolbox.MESSAGES_LEFT_OUT in shown

        for question in (None, "Where do the kayaks go?"):
            assert await shown_to(member, question) == (["shed"], False)
            assert await shown_to(editor, question) == ([], False)

        found = await everything_about(desk, member, "kayaks")
        assert re.match(f"MESSAGE from Ann in #boats; said [^;]+; {LINK}\n> The kayaks", found)
        answer = await everything_about(desk, member, "", "Where do the kayaks go?")
        assert re.search(rf"\[1\] Ann in #boats \([\d-]+\) {LINK}", answer)

        async def cannot_tell(_):
            return False

        async def finds_them_deleted(messages):
            for message in messages:
                await history.delete(message.channel, [message.id])
            return True

        history.verifier = cannot_tell
        assert await shown_to(member) == ([], True)
        history.verifier = finds_them_deleted
        assert await shown_to(member) == ([], False)

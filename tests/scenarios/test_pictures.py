"""An answer that was read from a picture, from the question to its withdrawal."""

from core.agent.citations.pictures import STAND_IN
from tests.core.library.readers.pictures import png
from tests.servers.claude import Cite, Use
from tests.waiting import eventually

QUESTION = "What colour is the door in the photo?"


async def test_it_says_so_is_shown_and_is_withdrawn_when_the_file_changes(bot, chat, claude_server):
    bot.write("door.png", png("red"))
    await bot.start(ocr={"enabled": False})
    claude_server.script(Use("look", document="door.png"), Cite("It is red.", STAND_IN))
    reply = await bot.ask(QUESTION)
    assert "door.png, page 1 (read from the picture" in reply.text

    await chat.react(reply, "🔍")
    [files] = await eventually(lambda: [post.files for post in chat.posts() if post.files])
    assert files["door-page-1.png"].startswith(b"\x89PNG")
    repeat = await bot.ask(QUESTION)
    assert "Remembered" in repeat.text
    assert "door.png, page 1 (read from the picture" in repeat.text

    bot.write("door.png", png("blue"))
    await eventually(lambda: "changed" in reply.text)
    claude_server.script(Use("look", document="door.png"), Cite("It is blue.", STAND_IN))
    assert "It is blue." in (await bot.ask(QUESTION)).text

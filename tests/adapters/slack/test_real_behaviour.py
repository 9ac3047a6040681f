"""Where Slack does something other than its reference leads one to expect."""

import time

import pytest

from adapters.slack import files
from core.chat.events import Message
from core.chat.platform import MissingPermission, Refused, Unavailable
from core.chat.posts import File, Post

REPORT = Post("The report", file=File("report.md", b"# Report", "The whole report"))


async def test_a_file_that_is_no_picture_is_shared_with_its_label(idle):
    posted = await idle.posted(REPORT)
    assert (posted.text, posted.files) == ("The report", {"report.md": b"# Report"})


@pytest.mark.parametrize(
    ("name", "alt_text"),
    [("scan.tiff", None), ("plan.svg", None), ("page.jpeg", "A view"), ("photo.JPG", "A view")],
)
async def test_every_picture_is_shared_and_a_common_one_has_its_description(
    chat, idle, name, alt_text
):
    posted = await idle.posted(Post("", file=File(name, b"picture", "A view")))
    assert posted.files == {name: b"picture"}
    assert [file["alt_txt"] for file in chat.files.values()] == [alt_text]


async def test_a_file_that_is_never_shared_is_refused_in_the_end(chat, idle, monkeypatch):
    monkeypatch.setattr(files, "POLL_PAUSES", (0,))
    chat.sharing.clear()
    with pytest.raises(Unavailable):
        await idle.posted(REPORT)
    with pytest.raises(Unavailable):
        await idle.platform.find(idle.top_level(), REPORT, "key", time.time())
    monkeypatch.setattr(files, "SHARE_SECONDS", 0)
    with pytest.raises(Refused, match="never shared"):
        await idle.platform.find(idle.top_level(), REPORT, "key", time.time())


async def test_a_long_japanese_answer_can_be_edited_in(idle):
    draft = await idle.posted()
    [answer] = idle.platform.render("休暇は年に二十五日です。" * 200)
    await idle.platform.edit(idle.top_level(), draft.id, Post(answer))
    assert draft.text == answer


async def test_a_system_notice_is_no_question(chat, bot):
    await chat.dm("You were removed from #general", user="USLACK")
    assert await bot.settled(Message) == []


async def test_a_canvas_is_read_as_a_page(chat, bot):
    page = b"<h1>Leave</h1><p>25 days</p>"
    [canvas] = (await bot.heard(await chat.share_canvas("Plan", page))).uploads
    assert (canvas.name, await bot.platform.download(canvas, 1000)) == ("Plan.html", page)
    chat.missing.add("files:read")
    with pytest.raises(MissingPermission, match="files:read"):
        await bot.platform.download(canvas, 1000)


async def test_a_rate_limit_does_not_send_a_listing_back_to_its_first_page(chat, idle):
    said = [await chat.say(f"Question {number}") for number in range(3)]
    chat.page_size = 1
    take_fault = chat.take_fault

    def limit_every_other_call(names, channel=None):
        if "history" in names and chat.calls["conversations.history"] in (2, 4):
            chat.fail(429, "history", retry_after=0)
        return take_fault(names, channel)

    chat.take_fault = limit_every_other_call
    assert len(await idle.platform.missed(time.time() - 60, [], 10)) == len(said)
    assert chat.calls["conversations.history"] == 5

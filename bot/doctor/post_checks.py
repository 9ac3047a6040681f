"""Posts test messages as the bot would, reads them back and deletes them: `doctor --post`."""

import asyncio
import contextlib
import uuid

from bot.doctor.request_checks import sample_picture
from core.chat.clock import time_on
from core.chat.events import Address, Sign
from core.chat.platform import Finding, Platform, PlatformError, RateLimited, Refused, Unavailable
from core.chat.posts import File, Post

FIRST = "A test from `threadlore doctor`. It will be deleted in a moment."
EDITED = "An edited test from `threadlore doctor`. It will be deleted in a moment."
TEXT_FILE = File("test.md", b"# A test\n", "A test file")
WAIT_SECONDS = 30
POLL_SECONDS = 1
FIX = (
    "Check the channel's id, and the bot's permissions there. If they are right, report this line."
)


async def check_posting(platform: Platform, channel: str) -> list[Finding]:
    """Post, edit, upload, read back and delete in a channel. Each step is a finding."""
    trial = _Trial(platform, Address(platform.name, channel.partition(":")[2]))
    steps = {
        "post": trial.post,
        "edit": trial.edit,
        "upload": trial.upload,
        "read back": trial.read_back,
        "delete": trial.delete,
    }
    found = []
    for name, step in steps.items():
        subject = f"Test in {channel}, {name}"
        try:
            await step()
        except PlatformError as error:
            found.append(Finding(subject, str(error), FIX))
            if not trial.messages:
                break
        else:
            found.append(Finding(subject, "it works"))
    return found


class _Trial:
    def __init__(self, platform: Platform, address: Address) -> None:
        self._platform, self._address = platform, address
        self._since = time_on(platform)
        self.messages: list[str] = []

    async def post(self) -> None:
        await self._send(self._with_buttons(FIRST))

    async def edit(self) -> None:
        await self._platform.edit(self._address, self.messages[0], self._with_buttons(EDITED))

    async def upload(self) -> None:
        await self._send(Post("A test picture", file=File("test.png", sample_picture(), "A test")))
        await self._send(Post("A test file", file=TEXT_FILE))

    async def read_back(self) -> None:
        """Read the edit in the history, and download the file."""
        if len(self.messages) < 3:
            raise Refused("There is nothing to read, since an upload failed.")
        await self._send(Post("The end of the test."))
        history = await self._platform.history(self._address, self.messages[-1], 50)
        said = {message.id: message for message in history}
        first, file = said.get(self.messages[0]), said.get(self.messages[2])
        if not first or "edited" not in first.text:
            raise Refused("The channel's history does not show the edited message.")
        if not file or not file.uploads:
            raise Refused("The channel's history does not show the file.")
        if await self._platform.download(file.uploads[0], 2**20) != TEXT_FILE.data:
            raise Refused("The file came back changed.")

    async def delete(self) -> None:
        for message in self.messages:
            while True:
                try:
                    await self._platform.delete(self._address, message)
                    break
                except RateLimited as limit:
                    await asyncio.sleep(limit.seconds)

    def _with_buttons(self, markdown: str) -> Post:
        return Post(self._platform.render(markdown)[0], buttons=(Sign.UP, Sign.SOURCE))

    async def _send(self, post: Post) -> None:
        """Send a post and find it again by its key, which is what makes a reply arrive once."""
        key, sent = f"doctor:{uuid.uuid4().hex}", None
        for _ in range(round(WAIT_SECONDS / POLL_SECONDS)):
            with contextlib.suppress(Unavailable):
                found = await self._platform.find(self._address, post, key, self._since)
                if found:
                    if not sent:
                        self.messages.append(found)
                    return
                if not sent:
                    sent = await self._platform.send(self._address, post, key)
                    self.messages.append(sent)
                    continue
            await asyncio.sleep(POLL_SECONDS)
        raise Refused(f"The message could not be found again within {WAIT_SECONDS} seconds.")

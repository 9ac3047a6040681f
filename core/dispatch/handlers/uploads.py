"""Downloads the files that come with a question, and adds them to its session."""

from core.chat.events import Message
from core.chat.platform import Platform, PlatformError
from core.dispatch.access_gate import Asker
from core.library.attachments import Attachments
from core.library.reading import Unreadable

MAX_UPLOADS = 10
MEGABYTE = 2**20


async def attach(
    attachments: Attachments, platform: Platform, message: Message, asker: Asker, max_mb: int
) -> list[str]:
    """Read a message's files. Returns a notice for each that could not be read."""
    notices = []
    for upload in message.uploads[:MAX_UPLOADS]:
        try:
            if upload.size > max_mb * MEGABYTE:
                raise Unreadable(f"larger than {max_mb} MB")
            data = await platform.download(upload, max_mb * MEGABYTE)
            added = await attachments.add(asker.scope, message.key, asker.id, upload.name, data)
            if added.problem:
                raise Unreadable(added.problem)
        except (Unreadable, PlatformError) as error:
            notices.append(f"I could not read {upload.name}: {str(error).rstrip('.')}.")
    if len(message.uploads) > MAX_UPLOADS:
        notices.append(f"I read only the first {MAX_UPLOADS} files.")
    return notices

"""Downloads the files that come with a question, and adds them to its session."""

from core.chat.events import Message, Upload
from core.chat.platform import Platform, PlatformError
from core.dispatch.access_gate import Asker
from core.library.attachments import Attachment, Attachments
from core.library.reading import Unreadable

MAX_UPLOADS = 10
SEARCHED_MESSAGES = 1000
"""How far back in a thread an earlier file is looked for."""
MEGABYTE = 2**20


async def attach(
    attachments: Attachments, platform: Platform, message: Message, asker: Asker, max_mb: int
) -> list[str]:
    """Read a message's files. Returns a notice for each that could not be read."""
    notices = []
    for upload in message.all_uploads[:MAX_UPLOADS]:
        try:
            added = await _add(attachments, platform, message, upload, asker, max_mb)
            if added.problem:
                raise Unreadable(added.problem)
        except (Unreadable, PlatformError) as error:
            notices.append(f"I could not read {upload.name}: {str(error).rstrip('.')}.")
    if len(message.all_uploads) > MAX_UPLOADS:
        notices.append(f"I read only the first {MAX_UPLOADS} files.")
    return notices


async def attach_earlier(
    attachments: Attachments,
    platform: Platform,
    message: Message,
    asker: Asker,
    max_mb: int,
    name: str,
) -> Attachment:
    """Read the latest file of this name that was posted before a message, or raise Unreadable.

    The platform is asked afresh, so that a file that was deleted meanwhile stays unread.
    """
    try:
        for said in reversed(
            await platform.history(message.address, message.id, SEARCHED_MESSAGES)
        ):
            for upload in said.all_uploads:
                if upload.name == name and not said.from_bot:
                    return await _add(attachments, platform, said, upload, asker, max_mb)
    except PlatformError as error:
        raise Unreadable(str(error).rstrip(".")) from error
    raise Unreadable("it is no longer in the thread")


async def _add(
    attachments: Attachments,
    platform: Platform,
    message: Message,
    upload: Upload,
    asker: Asker,
    max_mb: int,
) -> Attachment:
    if upload.size > max_mb * MEGABYTE:
        raise Unreadable(f"larger than {max_mb} MB")
    data = await platform.download(upload, max_mb * MEGABYTE)
    key = message.key_of(message.original_of(upload))
    return await attachments.add(asker.scope, key, message.author, upload.name, data)

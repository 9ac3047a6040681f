"""Resolves the name that the model gave a tool to a document or an attachment."""

from collections.abc import Sequence

from core.access import is_under
from core.agent.context import AnswerContext
from core.agent.tools.tool import ToolError
from core.library.attachments import Attachment
from core.library.documents import Document
from core.library.folder.status import FolderStatus
from core.library.history.messages import IndexedChannel
from core.library.history.stored import channels_seen

MOST_CANDIDATES = 10


async def find_document(context: AnswerContext, name: str) -> Document:
    """Find the one document that a name means, or raise ToolError.

    A document outside the scope gets the very same reply as one that does not exist.
    """
    found = await context.library.catalog.find(context.question.scope, name)
    if find_attachment(context, name) and [document.path for document in found] != [name]:
        raise ToolError("That is an attachment. Use read, look or query_sheet.")
    context.see(found[:MOST_CANDIDATES])
    if not found:
        raise ToolError("There is no such document. List the documents, or search.")
    if len(found) > 1:
        paths = "\n".join(document.path for document in found[:MOST_CANDIDATES])
        raise ToolError(f"Several documents fit that name. Give one of these paths:\n{paths}")
    return found[0]


async def open_document(context: AnswerContext, name: str) -> Document:
    """Find a document, note it as read, and note if its text is missing."""
    document = await find_document(context, name)
    context.open(document)
    if document.problem and document not in context.unreadable:
        context.unreadable.append(document)
    return document


async def find_spreadsheet(context: AnswerContext, name: str) -> Document | Attachment:
    """Find the attachment of that name, or else the document, which is noted as read."""
    if attachment := find_attachment(context, name):
        return attachment
    document = await find_document(context, name)
    context.open(document)
    return document


def name_of(source: Document | Attachment) -> str:
    """Return a document's path, or an attachment's name."""
    return source.name if isinstance(source, Attachment) else source.path


def find_attachment(context: AnswerContext, name: str) -> Attachment | None:
    """Find the latest attachment of that name, which goes before a document of that name."""
    named = (file for file in reversed(context.attachments) if file.name.lower() == name.lower())
    return next(named, None)


async def find_channels(context: AnswerContext, name: str) -> list[IndexedChannel]:
    """Find the indexed channels that a name such as `#ops` means. Two servers may each have one."""
    wanted = name.strip().casefold()
    seen = await channels_seen(context.library.db, context.question.scope)
    return [
        channel for channel in seen if wanted in (channel.title.casefold(), channel.path.casefold())
    ]


async def find_paths(context: AnswerContext, name: str) -> list[str]:
    """Resolve a name to the paths that a tool is limited to.

    A folder stays a folder, so that running the search again finds what was added to it. So
    does an indexed channel, which is named like `#ops`.
    """
    library, scope = context.library, context.question.scope
    if channels := await find_channels(context, name):
        return [channel.path for channel in channels]
    found = await library.catalog.find(scope, name)
    if not found:
        raise ToolError("There is no such document or folder. List the documents, or search all.")
    top = name.strip("/")
    if all(is_under(document.path, top) for document in found):
        return ["/".join(found[0].path.split("/")[: top.count("/") + 1])]
    return [document.path for document in found]


def unread_causes(status: FolderStatus, within: Sequence[str]) -> dict[str, str]:
    """Say, by path, why text is missing from the files under these paths, or from any file."""
    causes = {
        **dict.fromkeys(status.held_back, "held back as a credential"),
        **dict.fromkeys(status.stubs, "only a link to a cloud drive"),
        **dict.fromkeys(status.awaiting_ocr, "its scanned pages wait for OCR"),
        **status.incomplete,
        **status.failed,
    }
    paths = [p for p in sorted(causes) if not within or any(is_under(p, top) for top in within)]
    return {path: causes[path] for path in paths}

"""Resolves what is to be read whole: an attachment, a document, or all that a folder holds."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from core.access import is_history, is_under
from core.agent.citations.citable import as_citation, attachment_citation
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import (
    find_attachment,
    find_document,
    find_paths,
    unread_causes,
)
from core.agent.tools.read import on_pages
from core.agent.tools.tool import ToolError
from core.agent.whole.parts import Piece
from core.library.attachments import Attachment
from core.library.documents import Document, Hit, Passage


@dataclass(frozen=True, slots=True)
class Subject:
    """The files that a request is about, as far as its scope sees them."""

    name: str
    documents: Sequence[Document] = ()
    attachment: Attachment | None = None
    unread: dict[str, str] = field(default_factory=dict)
    """Why a file's text is missing in whole or in part, by its path."""
    is_folder: bool = False


async def find_subject(context: AnswerContext, name: str) -> Subject:
    """Find what a name means, or raise ToolError. `/` is the whole shared folder."""
    if file := find_attachment(context, name):
        unread = {file.name: file.problem} if file.problem else {}
        return Subject(file.name, attachment=file, unread=unread)
    catalog, scope = context.library.catalog, context.question.scope
    within = await find_paths(context, name) if name.strip("/. ") else []
    status = await context.library.folder_status(scope)
    if len(within) > 1 or (within and await catalog.document(scope, within[0])):
        document = await find_document(context, name)
        unread = unread_causes(status, [document.path])
        return Subject(document.path, [document], unread=unread)
    if within and is_history(within[0]):
        raise ToolError("Name one channel, such as #ops, or one conversation.")
    documents = await catalog.documents(scope)
    if within:
        documents = [document for document in documents if is_under(document.path, within[0])]
    count = "1 document" if len(documents) == 1 else f"{len(documents):,} documents"
    folder = f"the folder {within[0]}" if within else "the shared folder"
    unread = unread_causes(status, within)
    return Subject(f"{folder} ({count})", documents, unread=unread, is_folder=True)


async def text_bytes(context: AnswerContext, subject: Subject) -> int:
    """Return the size of a subject's text, without loading it."""
    if file := subject.attachment:
        return await asyncio.to_thread(sum, (len(p.text.encode()) for p in file.passages))
    return await context.library.catalog.text_bytes(subject.documents)


async def load(context: AnswerContext, subject: Subject, pages: Sequence[range]) -> list[Piece]:
    """Load a subject's text, or that on some pages, and note that the answer depends on it."""
    if file := subject.attachment:
        attached = (
            Piece(p, attachment_citation(file, p), "attached")
            for p in on_pages(pages, file.passages)
        )
        return await asyncio.to_thread(list, attached)
    library, scope = context.library, context.question.scope
    if subject.is_folder:
        context.trace.depends_on.add("folder")
    pieces = []
    for document in subject.documents:
        context.open(document)
        context.trace.covered.add(document.id)
        label = await library.search.label(scope, document)
        passages = await library.catalog.whole(scope, document)
        pieces += await asyncio.to_thread(_pieces, document, on_pages(pages, passages), label)
    return pieces


def _pieces(document: Document, passages: Iterable[Passage], label: str) -> list[Piece]:
    return [Piece(p, as_citation(Hit(document, p, label)), document.title) for p in passages]

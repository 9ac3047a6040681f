"""The `send_file` tool, which hands over a document's own file."""

import asyncio
from dataclasses import replace
from pathlib import PurePosixPath

from core.agent.answer_files import add_file, too_large
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_document
from core.agent.tools.tool import Tool, ToolError
from core.library.documents import Document, Evidence
from core.library.originals import may_hide_credential, read_original
from core.library.reading import Unreadable
from core.memory.answers import AnswerFile


class SendFile(Tool):
    """Sends a document's original file with your reply, or its link where it may not be sent.
    Use it when someone wants the file itself, such as a form or a template."""

    name = "send_file"
    document: str

    async def run(self, context: AnswerContext) -> str:
        document = await find_document(context, self.document)
        self.announce(context, f"Fetching {document.path}")
        context.open(document)
        label = await context.library.search.label(context.question.scope, document)
        file = AnswerFile(
            name=PurePosixPath(document.path).name,
            title=f"{document.path} ({label})" if label else document.path,
            path=document.path,
            evidence=Evidence(document.id, document.content, 0, ""),
        )
        file = await _with_data(context, document, file)
        add_file(context, file)
        if file.why_not_sent:
            return (
                f"{file.title} is NOT sent: {file.why_not_sent}. Its path and this cause are added "
                "below your reply, so do not repeat them or say that it is attached. Say which "
                "document it is, and what the search results tell of its use, with citations."
            )
        return f"{file.title} goes with your reply. Saying so needs no citation."


async def _with_data(context: AnswerContext, document: Document, file: AnswerFile) -> AnswerFile:
    """Give a file its bytes, or else the reason why only its path is given."""
    rules, sources = context.question.file_rules, context.library.sources
    if sources.file(document.path) is None:
        raise ToolError(f"{document.path} is not a file. Quote it instead.")
    if rules.is_local:
        return file
    if not rules.originals:
        return replace(file, why_not_sent="sending files is not turned on here")
    if may_hide_credential(document):
        return replace(file, why_not_sent="a file inside it is held back or could not be checked")
    try:
        data = await asyncio.to_thread(read_original, sources, document, rules.max_bytes)
    except Unreadable as cause:
        raise ToolError(f"Could not send {document.path}: {cause}. Try again soon.") from None
    if data is None:
        return replace(file, why_not_sent=too_large(rules))
    return replace(file, data=data, why_not_sent="" if data else "it is empty")

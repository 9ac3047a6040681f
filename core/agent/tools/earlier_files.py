"""Fetches a file that was posted earlier in the thread, once a tool call names it."""

from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_attachment
from core.agent.tools.tool import ToolError
from core.library.reading import Unreadable


async def fetch_if_named(context: AnswerContext, document: object) -> None:
    """Make an earlier file an attachment, if `document` names one that has not been read yet."""
    question = context.question
    if not (question.fetch_file and isinstance(document, str)) or find_attachment(
        context, document
    ):
        return
    posted = {turn.text.lower(): turn.text for turn in question.history if turn.role == "file"}
    if name := posted.get(document.lower()):
        try:
            fetched = await question.fetch_file(name)
        except Unreadable as cause:
            raise ToolError(f"Could not read {name}: {cause}.") from None
        # Two calls of one turn may name the same file.
        if all(file.id != fetched.id for file in context.attachments):
            context.attachments = [*context.attachments, fetched]
        context.trace.depends_on.add("attachment")

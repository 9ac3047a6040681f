"""Formats an answer as people read it: its text, its numbered sources and its buttons."""

from collections.abc import Sequence

from core.chat.events import Sign
from core.chat.posts import Post
from core.chat.rendering.bounds import ASK_FOR_IT, cut
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import clipped
from core.dispatch.replies.source_lines import source_list
from core.dispatch.replies.table_marks import with_marks_in_first_column
from core.dispatch.request import Answered, Response
from core.library.sources import Sources
from core.memory.answers import Answer, AnswerFile
from core.memory.cache import first_question

LONGEST_TEXT = 10_000
LONGEST_SOURCES = 6000
LONGEST_NOTICE = 2000
IN_THE_SOURCES = "The rest is in the sources below, or ask me for the part that you need."
OTHER_SOURCES = "Ask me for the other sources."


def reply_post(
    response: Response, sources: Sources | None, is_in_channel: bool, notices: Sequence[str]
) -> Post:
    """Write the reply on a platform. In a channel, it offers a person if nothing was found."""
    above = "\n\n".join(f"*{escape(clipped(notice, LONGEST_NOTICE))}*" for notice in notices)
    if not isinstance(response, Answered):
        return Post(f"{above}\n\n{cut(response, LONGEST_TEXT)}".strip())
    offer_person = is_in_channel and found_nothing(response.answer)
    return as_post(response.answer, sources, offer_person, above)


def as_post(answer: Answer, sources: Sources | None, offer_person: bool, notices: str = "") -> Post:
    """Write an answer with its sources and buttons. `sources` gives them their links."""
    where_rest = IN_THE_SOURCES if answer.citations else ASK_FOR_IT
    text = with_marks_in_first_column(cut(answer.text, LONGEST_TEXT, where_rest))
    listed = cut(source_list(answer, sources), LONGEST_SOURCES, OTHER_SOURCES)
    main = _paragraphs(notices, text, _not_sent(answer.files, sources))
    first_asked = first_question.as_markdown(answer.first_question)
    whole = _paragraphs(main, listed, remembered(answer), first_asked)
    buttons = [] if answer.trace.small_talk else [Sign.UP, Sign.DOWN]
    if any(c.evidence or c.change or c.kind == "query" for c in answer.citations):
        buttons.append(Sign.SOURCE)
    if answer.route == "reworded":
        buttons.append(Sign.AFRESH)
    if offer_person:
        buttons.append(Sign.ASK_PERSON)
    return Post(whole, tuple(buttons), small_print_at=len(main), choices=answer.choices)


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def found_nothing(answer: Answer) -> bool:
    """Whether some of the question is left over for a person to answer."""
    return answer.outcome in ("partial", "not_found", "cannot")


def remembered(answer: Answer) -> str:
    """Write the line that marks a repeat, or nothing for a new answer."""
    return f"*Remembered from {answer.remembered_from}.*" if answer.remembered_from else ""


def _not_sent(files: Sequence[AnswerFile], sources: Sources | None) -> str:
    """Say where each document is that was asked for and cannot be sent."""
    lines = []
    for file in files:
        if file.why_not_sent:
            path = escape(" ".join(file.path.split()))
            url = sources.link(file.path) if sources else ""
            where = f"[{path}]({url})" if url else path
            lines.append(
                f"📎 {where} is in the shared folder. I can't send it: {file.why_not_sent}."
            )
    return "  \n".join(lines)

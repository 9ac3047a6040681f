"""Writes an answer for the command line, as text or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from markdown_it.common.utils import unescapeAll

from core.dispatch.replies import answer_post
from core.dispatch.replies.source_lines import plain_source_list
from core.memory.answers import Answer, Citation, sources
from core.memory.cache import first_question

AFRESH = "For a new answer, add --afresh to `query`, or type `afresh` in `chat`."


def last_line(answer: Answer) -> str:
    """Write the line under an answer in the terminal's chat: its time, files and cost."""
    trace = answer.trace
    files = "1 file" if len(trace.files_read) == 1 else f"{len(trace.files_read)} files"
    return f"{trace.seconds:.1f} s · {files} read · ${trace.cost_usd:.4f}"


def file_lines(files: Sequence[Path]) -> list[str]:
    """Write a line with the path of each file that goes with an answer."""
    return [f"File: {path}" for path in files]


def as_text(answer: Answer, files: Sequence[Path] = ()) -> str:
    """Write what `threadlore query` prints."""
    listed = plain_source_list(answer)
    remembered = [answer_post.remembered(answer).strip("*")]
    if answer.route == "reworded":
        remembered += [first_question.as_text(answer.first_question), AFRESH]
    notes = "\n".join(filter(None, [*file_lines(files), *remembered]))
    return "\n\n".join(filter(None, (_plain(answer), listed, notes)))


def as_json(answer: Answer, files: Sequence[Path] = ()) -> dict[str, Any]:
    """Build what `threadlore query --json` prints."""
    trace = answer.trace
    return {
        "answer": _plain(answer),
        "route": answer.route,
        "outcome": answer.outcome,
        "citations": [
            {"source": number, **_fields(citation)}
            for number, group in enumerate(sources(answer.citations), 1)
            for citation in group
        ],
        "choices": list(answer.choices),
        "files": [str(path) for path in files],
        "model_calls": trace.model_calls,
        "files_read": trace.files_read,
        "tokens": asdict(trace.tokens),
        "cost_usd": round(trace.cost_usd, 6),
        "seconds": round(trace.seconds, 3),
        "remembered_from": answer.remembered_from,
        "first_question": answer.first_question or None,
    }


def _fields(citation: Citation) -> dict[str, Any]:
    shown = ["kind", "path", "page", "locator", "quote", "date", "label"]
    if citation.kind == "message":
        shown += ["author", "channel", "link"]
    return {name: getattr(citation, name) for name in shown}


def _plain(answer: Answer) -> str:
    """Return the text without the escapes that quoted passages got for a Markdown renderer."""
    return unescapeAll(answer.text) if answer.route == "quotes" else answer.text

"""Reads the input of `threadlore search`, runs the search, and formats its hits."""

import codecs
import textwrap
import time
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bot.errors import UserError
from core.access import Scope
from core.agent.first_search import first_search
from core.chat.turns import Turn
from core.dispatch.options import MAX_QUESTION
from core.library.library import Library
from core.library.message_numbers import date_of
from core.memory import saved_answers
from core.memory.answers import day_of
from core.memory.keyword_ranking import asked_terms
from core.memory.wiki.files import saved_answer_files
from core.store.home import Home


class HistoryTurn(BaseModel):
    """One earlier turn of the conversation, as a batch file gives it."""

    role: str
    text: str


class SearchRequest(BaseModel):
    """A question to search for, with the conversation that led to it."""

    question: str = Field(max_length=MAX_QUESTION)
    history: list[HistoryTurn] | None = None


def read_batch(lines: Iterable[bytes]) -> list[SearchRequest]:
    """Parse JSON Lines of questions. A mistake is reported with its line and field."""
    batch = []
    for number, line in enumerate(lines, 1):
        content = line.removeprefix(codecs.BOM_UTF8).strip()
        if not content:
            continue
        try:
            batch.append(SearchRequest.model_validate_json(content))
        except ValidationError as error:
            first = error.errors()[0]
            field = "".join(f"{part}: " for part in first["loc"])
            raise UserError(f"Line {number} of the batch: {field}{first['msg']}.") from None
    return batch


async def search(
    library: Library, request: SearchRequest, limit: int, scope: Scope | None = None
) -> dict[str, Any]:
    """Run the agent's first search, and return the hits and the time taken, ready for JSON."""
    history = [
        Turn("user" if turn.role == "user" else "assistant", turn.text)
        for turn in request.history or ()
    ]
    started = time.perf_counter()
    hits = await first_search(library, scope or Scope(), request.question, history, limit)
    return {
        "hits": [
            {
                "path": hit.document.path,
                "page": hit.passage.page,
                "locator": hit.passage.locator,
                "text": hit.passage.text,
                "date": date_of(hit),
                "label": hit.label,
            }
            for hit in hits
        ],
        "ms": round((time.perf_counter() - started) * 1000, 2),
    }


async def saved_answer_hits(
    library: Library, home: Home, scope: Scope, question: str, most: int
) -> list[dict[str, Any]]:
    """Return the saved answers that the agent is given with a question, in the form of hits."""
    terms = asked_terms(question)
    hits = []
    for saved in await saved_answers.about(
        library.db, scope, terms, min(most, saved_answers.LEADS)
    ):
        file = await saved_answer_files.file_of(library, home, saved)
        hits.append(
            {
                "path": file.relative_to(home.root).as_posix(),
                "page": None,
                "locator": saved.question,
                "text": saved.answer.text,
                "date": day_of(saved.at),
                "label": "saved answer",
            }
        )
    return hits


def describe(found: dict[str, Any]) -> str:
    """Format what `search` returned as a numbered list of passages."""
    blocks = []
    for number, hit in enumerate(found["hits"], 1):
        place = ", ".join(filter(None, (hit["path"], hit["locator"])))
        facts = ", ".join(filter(None, (hit["label"], str(hit["date"]))))
        blocks.append(f"{number}. {place} ({facts})\n{textwrap.indent(hit['text'], '   ')}")
    return "\n\n".join(blocks) or "Nothing found."

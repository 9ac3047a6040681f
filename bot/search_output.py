"""The first search, as the command line reads and prints it."""

import codecs
import textwrap
import time
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bot.errors import UserError
from core.access import Scope
from core.agent.first_request import first_search
from core.chat.turns import Turn
from core.dispatch.commands.registry import MAX_QUESTION
from core.library.library import Library


class Said(BaseModel):
    role: str
    text: str


class Asked(BaseModel):
    question: str = Field(max_length=MAX_QUESTION)
    history: list[Said] | None = None


def read_batch(lines: Iterable[bytes]) -> list[Asked]:
    batch = []
    for number, line in enumerate(lines, 1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                batch.append(Asked.model_validate_json(line))
        except ValidationError as error:
            first = error.errors()[0]
            field = "".join(f"{part}: " for part in first["loc"])
            raise UserError(f"Line {number} of the batch: {field}{first['msg']}.") from None
    return batch


async def search(library: Library, asked: Asked, limit: int) -> dict[str, Any]:
    history = [
        Turn("user" if said.role == "user" else "assistant", said.text)
        for said in asked.history or ()
    ]
    started = time.perf_counter()
    hits = await first_search(library, Scope(), asked.question, history, limit)
    return {
        "hits": [
            {
                "path": hit.document.path,
                "page": hit.passage.page,
                "locator": hit.passage.locator,
                "text": hit.passage.text,
                "date": hit.document.date,
                "label": hit.label,
            }
            for hit in hits
        ],
        "ms": round((time.perf_counter() - started) * 1000, 2),
    }


def describe(found: dict[str, Any]) -> str:
    blocks = []
    for number, hit in enumerate(found["hits"], 1):
        place = ", ".join(filter(None, (hit["path"], hit["locator"])))
        facts = ", ".join(filter(None, (hit["label"], str(hit["date"]))))
        blocks.append(f"{number}. {place} ({facts})\n{textwrap.indent(hit['text'], '   ')}")
    return "\n\n".join(blocks) or "Nothing found."

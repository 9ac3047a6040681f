"""Finds questions worth asking, with no model call: the team's own, and else some about files."""

from dataclasses import dataclass

from core.chat.normalized_text import wording
from core.chat.rendering.quoting import one_line
from core.dispatch.commands import registry
from core.dispatch.dashboard.reader import Reader
from core.library.folder.overview import Overview
from core.memory import evidence
from core.memory.history import asked, exchanges
from core.store.database import Queries

CANDIDATES = 40
LONGEST = 150
ABOUT_A_FILE = "What are the main points of {path}?"
WHAT_CHANGED = "What changed in the documents this week?"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A question that the dashboard offers to ask."""

    text: str

    @property
    def button(self) -> str:
        return f"ask:{wording(self.text)}"


async def suggestions(db: Queries, reader: Reader, overview: Overview) -> list[Suggestion]:
    """List the questions that may be offered to a person, the best first."""
    texts = await _asked_by_others(db, reader)
    about_files = [ABOUT_A_FILE.format(path=path) for path in overview.newest]
    if about_files:
        texts += [about_files[0], WHAT_CHANGED, *about_files[1:]]
    # A click asks in the person's name, so they must see every word, and it may run no command.
    lines = [one_line(text) for text in texts if len(text) <= LONGEST]
    questions = [Suggestion(line) for line in lines if not registry.parse(line, True).word]
    return list({question.button: question for question in questions}.values())


async def _asked_by_others(db: Queries, reader: Reader) -> list[str]:
    """List open channels' questions that were answered well, from text that still stands."""
    ids = await asked.most_repeated(db, reader.platform.name, CANDIDATES)
    shown = await reader.may_read(db, await exchanges.by_id(db, ids))
    shown.sort(key=lambda exchange: ids.index(exchange.id))
    quoted = {e.id: evidence.evidence_of(e.answer.citations) for e in shown}
    every_quote = [one for quotes in quoted.values() for one in quotes]
    standing = await evidence.locate_all(db, reader.asker.scope, every_quote)
    return [e.question for e in shown if quoted[e.id] and set(quoted[e.id]) <= standing.keys()]

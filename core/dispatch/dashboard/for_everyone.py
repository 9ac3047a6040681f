"""Writes the sections that everyone gets: what the bot knows, what to ask and what they watch."""

from collections.abc import Sequence

from core.access import Scope
from core.chat.dashboard import Button, Item, Section
from core.chat.rendering.quoting import quoted
from core.dispatch.access_gate import Asker
from core.dispatch.commands import watch
from core.dispatch.dashboard.lists import LONGEST_PATH, bullets, rest
from core.dispatch.dashboard.questions import Suggestion
from core.learning.formatting import count
from core.library.folder.overview import Overview
from core.library.library import Library
from core.memory import notes
from core.store.database import Queries

IN_A_LINE = 8
NEWEST = 3
QUESTIONS = 4
HOW_TO_ASK = "Mention me in a channel or write to me directly, and I answer with the file and page."
HOW_TO_WATCH = "Send me `watch: PATH` to hear when a file or folder changes."


async def knowledge(library: Library, scope: Scope, overview: Overview) -> Section:
    """Say how many documents and notes there are, where they lie and which are newest."""
    known = count(overview.documents, "document")
    if approved := await notes.visible(library.db, scope):
        known += f" and {count(len(approved), 'note')}"
    folders = [f"{quoted(path, LONGEST_PATH)} ({size:,})" for path, size in overview.folders]
    channels = [quoted(c.title) for c in await library.history.channels() if scope.sees(c.path)]
    items = [Item(f"I answer you from **{known}**.")]
    items += _in_a_line("Folders", folders, "Ask me for a list of the documents.")
    items += _in_a_line("What was said in", channels, "`help` in a channel says if it is one.")
    if newest := [f"- {quoted(path, LONGEST_PATH)}" for path in overview.newest[:NEWEST]]:
        items.append(Item("\n".join(["**Last saved**", *newest])))
    return Section("What I know", (*items, Item(HOW_TO_ASK, is_small=True)))


def _in_a_line(label: str, names: Sequence[str], where_rest: str) -> list[Item]:
    line = Item(f"**{label}:** {' · '.join(names[:IN_A_LINE])}")
    return [line, *rest(len(names) - IN_A_LINE, where_rest)] if names else []


def worth_asking(suggestions: Sequence[Suggestion]) -> Section:
    items = [
        Item(quoted(one.text), (Button(one.button, "Ask"),)) for one in suggestions[:QUESTIONS]
    ]
    return Section("Worth asking", tuple(items))


async def watched(db: Queries, asker: Asker) -> Section:
    paths = [one.path for one in await watch.visible(db, asker)]
    names = [quoted(path, LONGEST_PATH) or watch.name_of(path) for path in paths]
    items = bullets(names, "Send me `watch` to see them all.") or [Item("Nothing yet.")]
    return Section("What you watch", (*items, Item(HOW_TO_WATCH, is_small=True)))

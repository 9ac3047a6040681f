"""Writes the sections that everyone gets: what the bot knows, what to ask and what they watch."""

from collections.abc import Sequence

from core.chat.dashboard import Button, Item, Section
from core.chat.rendering.quoting import quoted
from core.dispatch.access_gate import Asker
from core.dispatch.commands import watch
from core.dispatch.dashboard.lists import LONGEST_PATH, bullets
from core.dispatch.dashboard.questions import Suggestion
from core.learning.formatting import count
from core.library.folder.overview import Overview
from core.memory import notes
from core.store.database import Queries

FOLDERS = 8
NEWEST = 3
QUESTIONS = 4
HOW_TO_ASK = "Mention me in a channel or write to me directly, and I answer with the file and page."
HOW_TO_WATCH = "Send me `watch: PATH` to hear when a file or folder changes."


async def knowledge(db: Queries, asker: Asker, overview: Overview) -> Section:
    """Say how many documents and notes there are, where they lie and which are newest."""
    known = count(overview.documents, "document")
    if approved := await notes.visible(db, asker.scope):
        known += f" and {count(len(approved), 'note')}"
    items = [Item(f"I can answer you from **{known}**.")]
    folders = [f"{quoted(path, LONGEST_PATH)} ({size:,})" for path, size in overview.folders]
    if folders:
        more = f" · and {len(folders) - FOLDERS:,} more" if len(folders) > FOLDERS else ""
        where_rest = ", which I list if you ask" if more else ""
        items.append(Item(f"**Folders:** {' · '.join(folders[:FOLDERS])}{more}{where_rest}"))
    if newest := [f"- {quoted(path, LONGEST_PATH)}" for path in overview.newest[:NEWEST]]:
        items.append(Item("\n".join(["**Last saved**", *newest])))
    items.append(Item(HOW_TO_ASK, is_small=True))
    return Section("What I know", tuple(items))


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

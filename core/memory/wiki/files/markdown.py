"""Renders the wiki's files, in Markdown as Obsidian reads it."""

import datetime
import re
import sqlite3
from collections.abc import Mapping, Sequence

from core.chat.normalized_text import digest
from core.chat.rendering.escaping import escape
from core.chat.rendering.quoting import one_line
from core.library.documents import Document, Passage
from core.memory.answers import Citation, day_of, files_of, sources
from core.memory.saved_answers import SavedAnswer

GENERATED = "*Threadlore rewrites this page. Edits here are lost.*"
WITHDRAWN = (
    "> [!warning] Withdrawn\n"
    "> What this answer rested on has changed or gone, or it was marked as wrong. "
    "It is kept as a record only."
)
BREAKS_LINKS = re.compile(r"[#|^\[\]\\:%<>\x00-\x1f\x7f-\x9f]")
LOADS = re.compile(r"(?<!\\)((?:\\\\)*)(?=!\[|<[A-Za-z])")
LONGEST_NAME = 200
LONGEST_QUESTION = 300


def source_name(path: str) -> str:
    """Return the name of a document's page in `sources/`.

    A name that no link or file system takes is changed.
    """
    parts = [BREAKS_LINKS.sub("_", part) for part in path.split("/")]
    name = "/".join(part.encode()[:LONGEST_NAME].decode(errors="ignore") for part in parts)
    return f"{name}.md" if name == path else f"{name}-{digest(path)[:6]}.md"


def index(documents: Sequence[Document], summaries: Mapping[int, str]) -> str:
    """Render `index.md`, the list of documents with their summaries."""
    lines = [
        "# Documents",
        "",
        GENERATED,
        "",
        "| Document | Date | Pages | Summary |",
        "|---|---|---|---|",
    ]
    for document in documents:
        problem = f"*Not fully read: {as_line(document.problem)}*" if document.problem else ""
        about = f"{as_line(summaries.get(document.id, ''))} {problem}".strip()
        link = _source_link(document.path).replace("|", "\\|")
        lines.append(f"| {link} | {document.date} | {document.pages or ''} | {about} |")
    return "\n".join([*lines, ""])


def queries(rows: Sequence[sqlite3.Row]) -> str:
    """Render `queries.md`, the list of recent questions."""
    lines = ["# Questions", "", GENERATED, "", "| Asked | Question | Route |", "|---|---|---|"]
    for row in rows:
        at = datetime.datetime.fromtimestamp(row["at"], datetime.UTC).astimezone()
        question = row["question"]
        if len(question) > LONGEST_QUESTION:
            question = question[:LONGEST_QUESTION] + "…"
        lines.append(f"| {at:%Y-%m-%d %H:%M} | {as_line(question)} | {row['route']} |")
    return "\n".join([*lines, ""])


def source(document: Document, passages: Sequence[Passage]) -> bytes:
    """Render a document's page in `sources/`. Other threads run while bytes are joined."""
    blocks = [f"# {as_line(document.path)}"]
    locator = ""
    if document.problem:
        blocks.append(f"*Not fully read: {as_line(document.problem)}*")
    for passage in passages:
        if passage.locator and passage.locator != locator:
            locator = passage.locator
            blocks.append(f"## {as_line(locator)}")
        blocks.append(_inert(passage.text))
    blocks[-1] += "\n"
    return b"\n\n".join([block.encode() for block in blocks])


def saved_answer(saved: SavedAnswer, is_withdrawn: bool) -> str:
    """Render a saved answer's file."""
    blocks = [f"# {as_line(saved.question)}"]
    if is_withdrawn:
        blocks.append(WITHDRAWN)
    blocks += [f"*Saved on {day_of(saved.at)}.*", _inert(saved.answer.text), "## Sources"]
    for number, group in enumerate(sources(saved.answer.citations), 1):
        places = " joined with ".join(map(place_of, files_of(group)))
        quotes = (f"    - “{as_line(c.quote)}”" for c in group if not c.is_joined)
        blocks.append("\n".join([f"{number}. {places}", *quotes]))
    return "\n\n".join(filter(None, blocks)) + "\n"


def place_of(citation: Citation) -> str:
    """Render where a citation stands, with a link to the message or to its document's page."""
    if citation.kind == "message":
        return f"{as_line(citation.locator)} ({citation.date}) {citation.link}".strip()
    parts = (_source_link(citation.path) if citation.path else "", as_line(citation.locator))
    facts = ", ".join(filter(None, (citation.label, str(citation.date or ""))))
    return f"{', '.join(filter(None, parts))} ({facts})"


def _source_link(path: str) -> str:
    return f"[[sources/{source_name(path)}|{_inert_name(path)}]]"


def _inert_name(path: str) -> str:
    """Return a path as a link's label, where a backslash escapes nothing."""
    return BREAKS_LINKS.sub("_", one_line(path))


def as_line(text: str) -> str:
    """Return Markdown that shows any text as it is, on one line."""
    return _inert(escape(one_line(text)))


def _inert(markdown: str) -> str:
    """Escape what would make the reader's viewer load a picture or a page."""
    return LOADS.sub(r"\1\\", markdown)

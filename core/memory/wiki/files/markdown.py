"""The text of the views, in Markdown as Obsidian reads it."""

import datetime
import re
import sqlite3
from collections.abc import Mapping, Sequence

from core.chat.rendering.markdown import escape
from core.library.documents import Document, Passage
from core.memory.answers import Citation, day_of, sources
from core.memory.cache.same_question import digest
from core.memory.saved_answers import SavedAnswer

GENERATED = "*Threadlore rewrites this page. Edits here are lost.*"
WITHDRAWN = (
    "> [!warning] Withdrawn\n"
    "> What this answer rested on has changed or gone, or it was marked as wrong. "
    "It is kept as a record only."
)
BREAKS_LINKS = re.compile(r"[#|^\[\]\\:%\x00-\x1f]")
LOADS = re.compile(r"(?<!\\)((?:\\\\)*)(?=!\[|<[A-Za-z])")
LONGEST_NAME = 200
LONGEST_QUESTION = 300


def source_name(path: str) -> str:
    """Of a document's file in `sources/`. A name that no link or file system takes is changed."""
    parts = [BREAKS_LINKS.sub("_", part) for part in path.split("/")]
    name = "/".join(part.encode()[:LONGEST_NAME].decode(errors="ignore") for part in parts)
    return f"{name}.md" if name == path else f"{name}-{digest(path)[:6]}.md"


def index(documents: Sequence[Document], summaries: Mapping[int, str]) -> str:
    lines = [
        "# Documents",
        "",
        GENERATED,
        "",
        "| Document | Date | Pages | Summary |",
        "|---" * 4 + "|",
    ]
    for document in documents:
        problem = f"*Not fully read: {as_line(document.problem)}*" if document.problem else ""
        about = f"{as_line(summaries.get(document.id, ''))} {problem}".strip()
        link = _source_link(document.path).replace("|", "\\|")
        lines.append(f"| {link} | {document.date} | {document.pages or ''} | {about} |")
    return "\n".join([*lines, ""])


def queries(rows: Sequence[sqlite3.Row]) -> str:
    lines = ["# Questions", "", GENERATED, "", "| Asked | Question | Route |", "|---|---|---|"]
    for row in rows:
        at = datetime.datetime.fromtimestamp(row["at"], datetime.UTC).astimezone()
        question = row["question"][:LONGEST_QUESTION] + "…" * (
            len(row["question"]) > LONGEST_QUESTION
        )
        lines.append(f"| {at:%Y-%m-%d %H:%M} | {as_line(question)} | {row['route']} |")
    return "\n".join([*lines, ""])


def source(document: Document, passages: Sequence[Passage]) -> str:
    blocks, locator = [f"# {as_line(document.path)}"], ""
    if document.problem:
        blocks.append(f"*Not fully read: {as_line(document.problem)}*")
    for passage in passages:
        if passage.locator and passage.locator != locator:
            blocks.append(f"## {as_line(locator := passage.locator)}")
        blocks.append(_inert(passage.text))
    return "\n\n".join(blocks) + "\n"


def saved_answer(saved: SavedAnswer, is_withdrawn: bool) -> str:
    blocks = [f"# {as_line(saved.question)}", WITHDRAWN * is_withdrawn]
    blocks += [f"*Saved on {day_of(saved.at)}.*", _inert(saved.answer.text), "## Sources"]
    for number, group in enumerate(sources(saved.answer.citations), 1):
        quotes = (f"    - “{as_line(citation.quote)}”" for citation in group)
        blocks.append("\n".join([f"{number}. {place_of(group[0])}", *quotes]))
    return "\n\n".join(filter(None, blocks)) + "\n"


def place_of(citation: Citation) -> str:
    parts = (citation.path and _source_link(citation.path), as_line(citation.locator))
    facts = ", ".join(filter(None, (citation.label, str(citation.date or ""))))
    return f"{', '.join(filter(None, parts))} ({facts})"


def _source_link(path: str) -> str:
    return f"[[sources/{source_name(path)}|{BREAKS_LINKS.sub('_', path)}]]"


def as_line(text: str) -> str:
    return _inert(escape(" ".join(text.split())))


def _inert(markdown: str) -> str:
    """Nobody's text may make the reader's viewer load a picture or a page."""
    return LOADS.sub(r"\1\\", markdown)

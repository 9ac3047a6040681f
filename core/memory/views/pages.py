"""The text of the views, in Markdown as Obsidian reads it."""

import datetime
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from core.chat.markdown import escape
from core.library.documents import Document, Passage
from core.memory.answers import Citation, sources
from core.memory.claims import Claim
from core.memory.repeats import day_of
from core.memory.saved import Saved
from core.memory.wording import digest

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
        problem = f"*Not fully read: {_line(document.problem)}*" if document.problem else ""
        about = f"{_line(summaries.get(document.id, ''))} {problem}".strip()
        link = _source_link(document.path).replace("|", "\\|")
        lines.append(f"| {link} | {document.date} | {document.pages or ''} | {about} |")
    return "\n".join([*lines, ""])


def wiki(claims: Sequence[Claim]) -> str:
    concepts, links = defaultdict(list), defaultdict(set)
    for claim in claims:
        concepts[claim.concept].append(claim)
    by_id = {claim.id: claim for claim in claims}
    for concept, held in concepts.items():
        for other in {link for claim in held for link in claim.links if link in concepts}:
            links[concept].add(other)
            links[other].add(concept)
    lines = ["# Wiki", "", GENERATED]
    for concept, held in sorted(concepts.items()):
        lines += ["", f"## {_line(held[0].title)}", ""]
        lines += (line for claim in held for line in _claim(claim, by_id))
        if others := sorted(links[concept] - {concept}):
            related = ", ".join(_concept_link(concepts[other][0]) for other in others)
            lines += ["", f"See also: {related}"]
    return "\n".join([*lines, ""])


def _claim(claim: Claim, by_id: Mapping[int, Claim]) -> Iterator[str]:
    yield f"- {_line(claim.text)} *(filed {day_of(claim.at)})*"
    for citation in claim.citations:
        yield f"    - “{_line(citation.quote)}” {_place(citation)}"
    for other in filter(None, map(by_id.get, claim.disagrees)):
        where = "" if other.concept == claim.concept else f", under {_concept_link(other)}"
        yield f"    - ⚠️ **Disagrees** with {_place(other.citations[0])}{where}: {_line(other.text)}"


def queries(rows: Sequence[sqlite3.Row]) -> str:
    lines = ["# Questions", "", GENERATED, "", "| Asked | Question | Route |", "|---|---|---|"]
    for row in rows:
        at = datetime.datetime.fromtimestamp(row["at"], datetime.UTC).astimezone()
        question = row["question"][:LONGEST_QUESTION] + "…" * (
            len(row["question"]) > LONGEST_QUESTION
        )
        lines.append(f"| {at:%Y-%m-%d %H:%M} | {_line(question)} | {row['route']} |")
    return "\n".join([*lines, ""])


def source(document: Document, passages: Sequence[Passage]) -> str:
    blocks, locator = [f"# {_line(document.path)}"], ""
    if document.problem:
        blocks.append(f"*Not fully read: {_line(document.problem)}*")
    for passage in passages:
        if passage.locator and passage.locator != locator:
            blocks.append(f"## {_line(locator := passage.locator)}")
        blocks.append(_inert(passage.text))
    return "\n\n".join(blocks) + "\n"


def saved_answer(saved: Saved, is_withdrawn: bool) -> str:
    blocks = [f"# {_line(saved.question)}", WITHDRAWN * is_withdrawn]
    blocks += [f"*Saved on {day_of(saved.at)}.*", _inert(saved.answer.text), "## Sources"]
    for number, group in enumerate(sources(saved.answer.citations), 1):
        quotes = (f"    - “{_line(citation.quote)}”" for citation in group)
        blocks.append("\n".join([f"{number}. {_place(group[0])}", *quotes]))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _place(citation: Citation) -> str:
    parts = (citation.path and _source_link(citation.path), _line(citation.locator))
    facts = ", ".join(filter(None, (citation.label, str(citation.date or ""))))
    return f"{', '.join(filter(None, parts))} ({facts})"


def _source_link(path: str) -> str:
    return f"[[sources/{source_name(path)}|{BREAKS_LINKS.sub('_', path)}]]"


def _concept_link(claim: Claim) -> str:
    return f"[[#{' '.join(BREAKS_LINKS.sub(' ', claim.title).split())}]]"


def _line(text: str) -> str:
    return _inert(escape(" ".join(text.split())))


def _inert(markdown: str) -> str:
    """Nobody's text may make the reader's viewer load a picture or a page."""
    return LOADS.sub(r"\1\\", markdown)

"""Writes an answer's sources, with one line for each file: `[1][2] handbook.pdf, pages 3, 7`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import one_line
from core.library.catalog import Catalog
from core.library.sheets.table_names import stem_of
from core.library.sources import Sources
from core.memory.answers import Answer, Citation, files_of
from core.memory.answers import sources as grouped_by_place

HOW_READ = {"picture": "read from the picture", "query": "SQL query"}
NEXT_HEADING = " > "


@dataclass(frozen=True, slots=True)
class _Words:
    """A part of a line, and the citation that it links to, if any."""

    text: str
    cited: Citation | None = None


async def with_printed_pages(catalog: Catalog, answer: Answer) -> Answer:
    """Give each of an answer's citations the number that is printed on its page."""
    contents = {c.evidence.content for c in answer.citations if c.evidence and c.page}
    if not contents:
        return answer
    printed = await catalog.printed_numbers_of(contents)
    citations = [
        as_printed(c, printed.get(c.evidence.content, {})) if c.evidence else c
        for c in answer.citations
    ]
    return replace(answer, citations=tuple(citations))


def as_printed(citation: Citation, printed: Mapping[int, str]) -> Citation:
    """Give a citation its page's printed number, from those of its document."""
    number = printed.get(citation.page or 0, "")
    return replace(citation, printed_page="" if number == str(citation.page) else number)


def source_list(answer: Answer, sources: Sources | None = None) -> str:
    """Write the list in Markdown. `sources` gives the files their links."""
    lines = [_as_markdown(line, sources) for line in _lines(answer)]
    return "  \n".join(["**Sources**", *lines]) if lines else ""


def plain_source_list(answer: Answer) -> str:
    """Write the list as plain text."""
    lines = [_as_text(line) for line in _lines(answer)]
    return "\n".join(["Sources:", *lines]) if lines else ""


def source_line(citation: Citation, sources: Sources | None = None) -> str:
    """Write one source in Markdown, such as `leave.pdf, page 3 (2026-01-01)`."""
    return _as_markdown(_in_one_file([citation]), sources)


def place(citation: Citation) -> str:
    """Name a citation's file and its page or section, on one line."""
    if citation.kind == "message":
        return one_line(citation.locator)
    return one_line(", ".join(filter(None, (citation.path, _locator(citation)))))


def details(*citations: Citation) -> str:
    """Write what follows the places in one file: how it was read, its label and its date."""
    first = citations[0]
    facts = []
    if any(citation.printed_page for citation in citations):
        facts.append(f"{', '.join(str(citation.page) for citation in citations)} in the file")
    if first.kind in HOW_READ and not first.is_joined:
        facts.append(HOW_READ[first.kind])
    if first.is_attached:
        facts.append("attached")
    if first.label:
        facts.append(first.label)
    # A file's time tells only when it was last copied or saved.
    if first.date and first.date_is_stated and str(first.date) not in place(first):
        facts.append(str(first.date))
    return f"({', '.join(facts)})" if facts else ""


def url_of(citation: Citation, sources: Sources | None) -> str:
    """Return the web address of a cited place, or "" if it has none."""
    if citation.link:
        return citation.link
    if not (sources and citation.path) or citation.is_attached:
        return ""
    url = sources.link(citation.path)
    if url and citation.page and citation.path.lower().endswith(".pdf"):
        return f"{url}#page={citation.page}"
    return url


def _lines(answer: Answer) -> list[list[_Words]]:
    """Write a line for each file. Its numbers stand in the same order as its pages."""
    by_file: dict[object, list[tuple[int, list[Citation]]]] = {}
    for number, source in enumerate(grouped_by_place(answer.citations), 1):
        files = files_of(source)
        by_file.setdefault(tuple(map(_file_of, files)), []).append((number, files))
    lines = []
    for numbered in by_file.values():
        numbered.sort(key=lambda source: source[1][0].page or 0)
        numbers = "".join(f"[{number}]" for number, _ in numbered)
        line = [_Words(f"{numbers} "), *_in_one_file([files[0] for _, files in numbered])]
        for joined in numbered[0][1][1:]:
            line += [_Words(" joined with "), *_in_one_file([joined])]
        lines.append(line)
    return lines


def _file_of(citation: Citation) -> tuple[object, ...]:
    """Return what the sources on one line have in common."""
    has_places = citation.kind in ("passage", "attachment", "picture", "change")
    within = "" if has_places else citation.locator
    return (
        citation.kind,
        citation.path,
        citation.note,
        citation.attachment,
        citation.message,
        within,
    )


def _in_one_file(citations: Sequence[Citation]) -> list[_Words]:
    """Name a file once, and then each of the cited places in it."""
    first, *others = {_locator(citation): citation for citation in citations}.values()
    if others and all(_unit(citation) for citation in (first, *others)):
        opening = f"{first.path}, {_unit(first)}s {first.printed_page or first.page}"
        line = [_Words(one_line(opening), first)]
        for citation in others:
            line += [_Words(", "), _Words(citation.printed_page or str(citation.page), citation)]
    else:
        line = [_Words(place(first), first)]
        for citation in others:
            if name := one_line(_without_shared_headings(_locator(citation), _locator(first))):
                line += [_Words("; "), _Words(name, citation)]
    if facts := details(first, *others):
        line.append(_Words(f" {facts}"))
    return line


def _unit(citation: Citation) -> str:
    """Return `page` or `slide` if the locator is that with its number, and otherwise ""."""
    unit, _, number = citation.locator.partition(" ")
    return unit if citation.page and number == str(citation.page) else ""


def _locator(citation: Citation) -> str:
    # The one table of a CSV file is named after the file.
    if citation.kind == "query" and citation.locator == stem_of(citation.path or ""):
        return ""
    if citation.printed_page and _unit(citation):
        return f"{_unit(citation)} {citation.printed_page}"
    return citation.locator


def _without_shared_headings(locator: str, first: str) -> str:
    headings, said = locator.split(NEXT_HEADING), first.split(NEXT_HEADING)
    while len(headings) > 1 and headings[:1] == said[:1]:
        headings, said = headings[1:], said[1:]
    return NEXT_HEADING.join(headings)


def _as_text(line: Sequence[_Words]) -> str:
    links = [words.cited.link for words in line if words.cited and words.cited.link]
    return " ".join(["".join(words.text for words in line), *links])


def _as_markdown(line: Sequence[_Words], sources: Sources | None) -> str:
    written = []
    for words in line:
        bare = words.text.strip()
        text = escape(bare).replace("[", r"\[").replace("]", r"\]")
        if words.cited and (url := url_of(words.cited, sources)):
            text = f"[{text}]({url})"
        written.append(words.text.replace(bare, text, 1))
    return "".join(written)

"""What the model may cite, and the way back from its citations to document, place and quote."""

import re
from dataclasses import dataclass, replace

from core.figures.sentences import Span, is_row, sentences
from core.figures.support import Source
from core.library.attachments import Attachment
from core.library.documents import Evidence, Hit, Passage
from core.llm.messages import Block, search_result
from core.memory.answers import Citation

HEADER_LINES = 4
YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
NUMBERING = re.compile(r"^\W{0,3}(?:\d+(?:\.\d+)+|\(\w{1,4}\)|\w{1,2}[.)])+(?=\s)", re.M)


@dataclass(frozen=True, slots=True)
class Quote:
    citation: Citation
    sources: tuple[Source, ...]
    """Its own text, then what a reader takes in with it: title, headings and table header."""


@dataclass(frozen=True, slots=True)
class CitableText:
    whole: Citation
    title: str
    spans: list[Span]
    context: str

    def quote(self, first: int, last: int) -> Quote:
        text = self.whole.quote
        if self.whole.kind == "query":
            return Quote(self.whole, (Source(text, computed=True), Source(self.title)))
        start, end = self.spans[first][0], self.spans[last][1]
        words = text[start:end].strip()
        evidence = self.whole.evidence and replace(self.whole.evidence, quote=words)
        around = [self.title, *_table_header(text, start), *NUMBERING.findall(text, 0, start)]
        around += dict.fromkeys(YEAR.findall(f"{self.context}\n{text}"))
        surroundings = f"{self.title}\n{self.context}\n{text}"
        own = Source(words, surroundings, continued=bool(self.whole.page) and is_row(words))
        citation = replace(self.whole, quote=words, evidence=evidence)
        return Quote(citation, (own, Source(";\n".join(around))))


class CitableTexts:
    def __init__(self) -> None:
        self._by_source: dict[str, CitableText] = {}
        self._quotes: dict[tuple[str, int, int], Quote] = {}

    def show(self, whole: Citation, about: str = "", context: str = "") -> Block:
        """A search result of which each sentence or row can be cited by itself.

        `context` is nearby text that may say what the figures are counted in.
        """
        dated = f"dated {whole.date}" if whole.date else ""
        facts = (whole.path, whole.locator, about, dated, whole.label.upper())
        title = "; ".join(filter(None, facts)) or whole.kind
        spans = list(sentences(whole.quote))
        source = f"{whole.path or whole.kind}#{len(self._by_source) + 1}"
        self._by_source[source] = CitableText(whole, title, spans, context)
        starts = [start for start, _ in spans]
        blocks = (whole.quote[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
        return search_result(source, title, blocks)

    def resolve(self, pointer: Block) -> Quote | None:
        """None unless it points at text that was shown, and gives that text as it stands."""
        source = pointer.get("source", "")
        first, end = pointer.get("start_block_index", 0), pointer.get("end_block_index", 0)
        exhibit = self._by_source.get(source)
        if exhibit is None or not 0 <= first < end <= len(exhibit.spans):
            return None
        if (key := (source, first, end)) not in self._quotes:
            self._quotes[key] = self._with_claim(exhibit.quote(first, end - 1))
        quote = self._quotes[key]
        stands = _squeezed(pointer.get("cited_text", "")) in _squeezed(quote.citation.quote)
        return quote if stands else None

    def texts(self) -> list[str]:
        return [text for e in self._by_source.values() for text in (e.title, e.whole.quote)]

    def _with_claim(self, quote: Quote) -> Quote:
        """A claim brought this quote, even if the model cited its twin among the passages."""
        own = quote.citation
        for claimed in (exhibit.whole for exhibit in self._by_source.values()):
            same_place = (claimed.path, claimed.locator) == (own.path, own.locator)
            if claimed.claim and not own.claim and same_place and own.quote in claimed.quote:
                return replace(quote, citation=replace(own, claim=claimed.claim))
        return quote


def as_citation(hit: Hit) -> Citation:
    document, passage = hit.document, hit.passage
    evidence = Evidence(document.id, document.content, passage.ordinal, passage.text)
    place = (document.path, passage.page, passage.locator)
    return Citation("passage", *place, passage.text, document.date, hit.label, evidence)


def attachment_citation(attachment: Attachment, passage: Passage) -> Citation:
    return Citation("attachment", attachment.name, passage.page, passage.locator, passage.text)


def _table_header(text: str, start: int) -> list[str]:
    """For a quote that starts in a table: its lead-in, and the rows above its first figures."""
    *above, own = text[:start].split("\n")
    if not is_row(own + text[start:].partition("\n")[0]):
        return []
    rows = [index for index, line in enumerate(above) if is_row(line)]
    if not rows:
        return above[-1:]
    top = rows[-1]
    while top - 1 in rows or top - 2 in rows:
        top -= 1
    header = above[max(top - 1, 0) : top + 1]
    for line in above[top + 1 : top + HEADER_LINES]:
        if re.search(r"\| \W*\d", YEAR.sub("", line)):
            break
        header.append(line)
    return header


def _squeezed(text: str) -> str:
    return "".join(text.split())

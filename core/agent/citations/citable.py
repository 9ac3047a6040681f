"""What the model may cite, and the way back from its citations to document, place and quote."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from core.agent.citations.table_header import YEAR, repeated_header, table_context
from core.figures.matching import Source
from core.library.attachments import Attachment
from core.library.documents import Evidence, Hit, Passage, describe_date
from core.library.message_numbers import date_of, time_of
from core.library.picture_marks import ends_in_doubt, without_marks
from core.llm.messages import Block, search_result
from core.memory.answers import Citation
from core.sentences import Span, is_row, sentences

NUMBERING = re.compile(r"^\W{0,3}(?:\d+(?:\.\d+)+|\(\w{1,4}\)|\w{1,2}[.)])+(?=\s)", re.M)


@dataclass(frozen=True, slots=True, eq=False)
class Quote:
    """A resolved citation, with the texts in which its figures may stand."""

    citation: Citation
    sources: tuple[Source, ...]
    """Its own text, then what a reader takes in with it: title, headings and table header."""
    heading: str = ""
    """Its document, place and table header, as the sentence check reads them."""
    joined: tuple[Citation, ...] = ()
    """For a query, the same citation for each further file that it read."""


@dataclass(frozen=True, slots=True)
class CitableText:
    """A text that the model was shown, split into the spans that it can cite."""

    whole: Citation
    title: str
    spans: list[Span]
    nearby_text: str
    joined: tuple[Citation, ...] = ()

    def quote(self, first: int, last: int) -> Quote:
        """Quote the spans from `first` to `last`, both included. A query is quoted whole."""
        text = self.whole.quote
        if self.whole.kind == "query":
            sources = (Source(text, computed=True), Source(self.title))
            return Quote(self.whole, sources, self.title, self.joined)
        if self.whole.kind == "picture":
            return Quote(self.whole, (Source(self.title),), self.title)
        start, end = self.spans[first][0], self.spans[last][1]
        words = text[start:end].strip()
        heading = [self.title, *table_context(text, start, end)]
        around = [*heading, *NUMBERING.findall(text, 0, start)]
        around += dict.fromkeys(YEAR.findall(f"{self.nearby_text}\n{text}"))
        if self.whole.kind == "message" and self.nearby_text:
            heading.append(f"It was said after: {self.nearby_text}")  # "5432" alone says nothing.
        surroundings = f"{self.title}\n{self.nearby_text}\n{text}"
        own = Source(words, surroundings, continued=bool(self.whole.page) and is_row(words))
        citation = narrowed(self.whole, words)
        return Quote(
            citation, (own, Source(";\n".join(around), is_heading=True)), "\n".join(heading)
        )


class CitableTexts:
    """Every text that the model may cite in one answer."""

    def __init__(self) -> None:
        self._by_source: dict[str, CitableText] = {}
        self._quotes: dict[tuple[str, int, int], Quote] = {}

    def show(
        self, whole: Citation, about: str = "", nearby_text: str = "", hint: str = ""
    ) -> Block:
        """Register a text, as a search result whose sentences and rows can each be cited.

        `nearby_text` may say what the figures are counted in. `hint` is shown in the title, and
        supports nothing.
        """
        dated = describe_date(whole.date, whole.date_is_stated) if whole.date else ""
        facts = (whole.path, whole.locator, about, dated, whole.label.upper())
        title = "; ".join(filter(None, facts)) or whole.kind
        if whole.kind == "message" and whole.evidence:
            said_at = time_of(whole.evidence.ordinal)
            title = f"MESSAGE from {whole.locator}; said {said_at:%A, %Y-%m-%d, %H:%M}"
        spans = list(sentences(whole.quote))
        source = f"{whole.path or whole.kind}#{len(self._by_source) + 1}"
        self._by_source[source] = CitableText(whole, title, spans, nearby_text)
        starts = [start for start, _ in spans]
        blocks = (whole.quote[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
        return search_result(source, f"{title}; {hint}" if hint else title, blocks)

    def show_query(self, citations: Sequence[Citation], about: str = "") -> Block:
        """Register a query's result, given a citation for each file. Citing it cites them all."""
        first, *joined = citations
        others = [f"joined with {citation.path}, {citation.locator}" for citation in joined]
        result = self.show(first, "; ".join(filter(None, (about, *others))))
        source = result["source"]
        self._by_source[source] = replace(self._by_source[source], joined=tuple(joined))
        return result

    def resolve(self, pointer: Block) -> Quote | None:
        """Turn one of the API's citations into a quote.

        Returns None unless it points at text that was shown, and gives that text as it stands.
        """
        source = pointer.get("source", "")
        first, end = pointer.get("start_block_index", 0), pointer.get("end_block_index", 0)
        citable = self._by_source.get(source)
        if citable is None or not 0 <= first < end <= len(citable.spans):
            return None
        if citable.whole.kind == "query":
            first, end = 0, len(citable.spans)  # Whichever rows are cited, it is one quote.
        key = (source, first, end)
        if key not in self._quotes:
            self._quotes[key] = self._with_claim(citable.quote(first, end - 1))
        quote = self._quotes[key]
        stands = _squeezed(pointer.get("cited_text", "")) in _squeezed(quote.citation.quote)
        # A mark says only that there is a picture. What it shows must be looked at.
        return quote if stands and without_marks(quote.citation.quote) else None

    def merged(self, quotes: Collection[Quote]) -> dict[Quote, Quote]:
        """Return for each quote the one that covers it together with all that overlap it."""
        runs: list[tuple[str, int, int, list[Quote]]] = []
        for source, first, end in sorted(k for k, q in list(self._quotes.items()) if q in quotes):
            members = [self._quotes[source, first, end]]
            if runs and runs[-1][0] == source and first < runs[-1][2]:
                _, first, earlier_end, earlier = runs.pop()
                end, members = max(end, earlier_end), earlier + members
            runs.append((source, first, end, members))
        covering: dict[Quote, Quote] = {}
        for source, first, end, members in runs:
            covering |= dict.fromkeys(members, self._by_source[source].quote(first, end - 1))
        return covering

    def abridged(self, result: Block, before: Block, goes_on: bool) -> Block:
        """Shorten a result by the headers that it repeats from the one shown just before it.

        Those are the document's title, date and headings, the top rows of a table that goes on, and
        a doubt about the same page. The checks still read all of them.
        """
        text, earlier = self._by_source[result["source"]], self._by_source[before["source"]]
        whole = text.whole
        said = set(earlier.title.split("; ")) - {whole.path, whole.locator, whole.label.upper()}
        title = "; ".join(fact for fact in result["title"].split("; ") if fact not in said)
        start = repeated_header(whole.quote, earlier.whole.quote) if goes_on else 0
        spans = [span for span in text.spans if span[0] >= start] or text.spans
        content = result["content"][-len(spans) :]
        if len(spans) < len(text.spans):
            title += "; the table above goes on"
        if len(spans) > 1 and _repeats_doubt(whole, earlier.whole, content[-1]["text"]):
            spans, content = spans[:-1], content[:-1]
        self._by_source[result["source"]] = replace(text, spans=spans)
        return {**result, "title": title, "content": content}

    def texts(self) -> list[str]:
        """Return the title and the text of everything that was shown."""
        return [text for e in self._by_source.values() for text in (e.title, e.whole.quote)]

    def titles(self) -> list[str]:
        """Return the title of everything that was shown."""
        return [citable.title for citable in self._by_source.values()]

    def wholes(self) -> list[Citation]:
        """Return everything that was shown, each quoted whole."""
        return [citable.whole for citable in self._by_source.values()]

    def _with_claim(self, quote: Quote) -> Quote:
        """Credit the claim that brought a quote, even if the model cited a passage's copy."""
        own = quote.citation
        for claimed in (citable.whole for citable in self._by_source.values()):
            same_place = (claimed.path, claimed.locator) == (own.path, own.locator)
            if claimed.claim and not own.claim and same_place and own.quote in claimed.quote:
                return replace(quote, citation=replace(own, claim=claimed.claim))
        return quote


def as_citation(hit: Hit) -> Citation:
    """Cite the whole of a hit's passage."""
    document, passage = hit.document, hit.passage
    evidence = Evidence(document.id, document.content, passage.ordinal, passage.text)
    if document.is_history:
        return Citation(
            kind="message",
            path=document.path,
            page=None,
            locator=passage.locator,
            quote=passage.text,
            date=date_of(hit),
            evidence=evidence,
            author=passage.headings[0],
            channel=document.title,
            link=passage.link,
        )
    return Citation(
        kind="passage",
        path=document.path,
        page=passage.page,
        locator=passage.locator,
        quote=passage.text,
        date=document.date,
        date_is_stated=document.date_is_stated,
        label=hit.label,
        evidence=evidence,
    )


def narrowed(whole: Citation, quote: str) -> Citation:
    """Cite only `quote`, which is a part of what `whole` quotes."""
    evidence = replace(whole.evidence, quote=quote) if whole.evidence else None
    return replace(whole, quote=quote, evidence=evidence)


def attachment_citation(attachment: Attachment, passage: Passage) -> Citation:
    """Cite the whole of an attachment's passage."""
    return Citation("attachment", attachment.name, passage.page, passage.locator, passage.text)


def _repeats_doubt(passage: Citation, before: Citation, ending: str) -> bool:
    """Whether a passage ends in the same doubt as the one before it on its page."""
    is_same_page = bool(passage.page) and passage.page == before.page
    return is_same_page and ends_in_doubt(ending) and before.quote.endswith(ending)


def _squeezed(text: str) -> str:
    return "".join(text.split())

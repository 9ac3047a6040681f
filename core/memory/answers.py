"""An answer, what it cites and how it came about."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, with_config

from core.library.documents import Evidence
from core.library.message_numbers import number_of
from core.llm.prices import Usage

Route = Literal["repeat", "reworded", "wiki", "sources", "quotes", "none"]
Outcome = Literal["answered", "partial", "not_found", "asked_back", "cannot", "chat"]
LACKING = ("not_found", "partial")
"""The outcomes of a question that the documents did not wholly answer."""
FROM_MEMORY = ("repeat", "reworded")
"""The routes that take no call of the answering model."""
Dependency = Literal["history", "asker", "attachment", "today", "files", "folder"]
"""`folder` is for an answer about all documents, which any change can make wrong."""
FORMER_TEXT = "former text"


@dataclass(frozen=True, slots=True)
class Citation:
    """A quote, with the document and page, the message or the note that it comes from."""

    kind: Literal["passage", "query", "note", "attachment", "picture", "change", "message"]
    path: str | None
    page: int | None
    locator: str
    quote: str
    date: datetime.date | None = None
    label: str = ""
    evidence: Evidence | None = None
    """For a passage, a query or a picture in the folder."""
    claim: int | None = None
    """The wiki claim that brought this quote."""
    note: int | None = None
    date_is_stated: bool = True
    """False if `date` is only the time of the document's file."""
    picture: int | None = None
    """The number of a cited picture in an Office file."""
    attachment: int | None = None
    """The attachment behind a picture or a query. Pasted screenshots all have the same name."""
    change: int | None = None
    """For former text, the entry in the record of changes that holds it."""
    document: int | None = None
    """For former text, the document that it stood in."""
    is_joined: bool = False
    """For a query, whether this is a further file that it read, and not its first."""
    printed_page: str = ""
    """The number that is printed on the page, where that is not `page`."""
    author: str = ""
    """For a message, the name of whoever said it."""
    channel: str = ""
    """For a message, where it was said: `#ops`."""
    link: str = ""
    """For a message, its web address."""

    @property
    def message(self) -> int | None:
        """For a message, its number in channel history."""
        is_message = self.kind == "message"
        return number_of(self.evidence.ordinal) if self.evidence and is_message else None

    @property
    def is_attached(self) -> bool:
        """Whether it comes from a file that was attached to a message."""
        return self.kind == "attachment" or self.attachment is not None


@dataclass(frozen=True, slots=True)
class AnswerFile:
    """A file that goes with an answer: a document, or a query's result as a table or a chart."""

    name: str
    title: str
    path: str = ""
    """For a document, where it lies in the folder."""
    evidence: Evidence | None = None
    """For a document, the content that was sent."""
    query: tuple[Citation, ...] = ()
    """For a result, the query's citation for each file that it read."""
    why_not_sent: str = ""
    """Why the reply gives only the document's path."""
    data: Annotated[bytes, Field(exclude=True)] = field(default=b"", repr=False)
    """It is never stored with the answer, so an answer with files is never repeated."""

    @property
    def rests_on(self) -> list[Evidence]:
        """The contents in the folder that it was made of."""
        return list(filter(None, (self.evidence, *(citation.evidence for citation in self.query))))


@dataclass(frozen=True, slots=True)
class SearchQuery:
    """One search that was run for an answer. The cache runs it again to look for new hits."""

    text: str
    within: tuple[str, ...] = ()


@dataclass(slots=True)
class Tokens:
    """The tokens that an answer's model calls used."""

    input: int = 0
    cached: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.cached + self.output

    def add(self, usage: Usage) -> None:
        self.input += usage.input + usage.cache_written
        self.cached += usage.cached
        self.output += usage.output


@dataclass(slots=True)
class Judgement:
    """One call of the cheap model on a question's way."""

    purpose: str
    tokens: Tokens
    cost_usd: float = 0


@dataclass(slots=True)
class Trace:
    """How an answer came about: searches, files read, calls and cost."""

    revision: int = 0
    """The folder's revision before the first search."""
    searches: list[SearchQuery] = field(default_factory=list)
    files_read: list[str] = field(default_factory=list)
    """The paths that the model opened with a tool."""
    documents_seen: set[int] = field(default_factory=set)
    """Every document whose name or text went to the model."""
    depends_on: set[Dependency] = field(default_factory=set)
    model_calls: int = 0
    """Calls of the answering model."""
    judgements: list[Judgement] = field(default_factory=list)
    """Calls of the cheap model. `tokens` and `cost_usd` include them."""
    tool_calls: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    memory_tokens: int = 0
    """An estimate of how many of them were wiki claims and saved answers."""
    cost_usd: float = 0
    seconds: float = 0
    failed_checks: list[str] = field(default_factory=list)
    """Figures that did not stand in their quotes, repaired or not."""
    repairs: list[str] = field(default_factory=list)
    """What the model was asked to mend, if it had a repair turn."""
    marks: int = 0
    """How many statements are marked as unsupported."""
    rested_on: dict[int, set[int]] | None = None
    """Checksums of the sentences behind it, by document. The first release noted none."""
    covered: set[int] = field(default_factory=set)
    """The documents that were read whole. Any change to one ends the answer, even an addition."""
    flawed: bool = False
    """Cut short, not fully checked, or marked as unsupported. Never remembered."""
    small_talk: bool = False
    """A greeting or the like: it cites nothing, and nothing was missing."""
    is_late: bool = False
    """Given unasked, once an earlier question was settled. It counts as no further question."""

    def add_cost(self, usage: Usage, usd: float) -> None:
        """Count what a call used."""
        self.tokens.add(usage)
        self.cost_usd += usd

    def add_judgement(self, purpose: str, usage: Usage, usd: float) -> None:
        """Count what a call of the cheap model used, and note what it was for."""
        judgement = Judgement(purpose, Tokens(), usd)
        judgement.tokens.add(usage)
        self.judgements.append(judgement)
        self.add_cost(usage, usd)


@with_config(defer_build=True)
@dataclass(frozen=True, slots=True)
class Answer:
    """What the bot says to a question, with its citations and its trace."""

    text: str
    """Markdown, where `[1]` points at the first of `sources(citations)`."""
    route: Route
    citations: tuple[Citation, ...] = ()
    trace: Trace = field(default_factory=Trace)
    remembered_from: datetime.date | None = None
    """For a repeat, the day on which it was first written."""
    declared: Outcome | None = None
    """The outcome that the answering model declared, if it did."""
    first_question: Annotated[str, Field(exclude=True)] = ""
    """For a reworded answer, what it first answered, if this audience may see that. It is another
    person's, so it is not stored with this answer."""
    files: tuple[AnswerFile, ...] = ()
    choices: tuple[str, ...] = ()
    """What its question back offers as replies. `text` lists them too."""

    @property
    def outcome(self) -> Outcome:
        """How the question fared. Where the model declared nothing, the citations decide."""
        if self.declared:
            return self.declared
        if self.trace.small_talk:
            return "chat"
        return "answered" if self.citations or self.files else "not_found"

    @property
    def is_from_memory(self) -> bool:
        """Whether it is an earlier answer, given again."""
        return self.route in FROM_MEMORY

    @property
    def is_memorable(self) -> bool:
        """Whether it is a whole answer that has passed every check, so that memory may keep it."""
        return self.outcome == "answered" and bool(self.citations) and not self.trace.flawed


def sources(citations: tuple[Citation, ...] | list[Citation]) -> list[list[Citation]]:
    """Group citations by place, in order of first use. Each group is one numbered source.

    A query is one source, with a citation for each file that it read.
    """
    places: dict[tuple[object, ...], list[Citation]] = {}
    queries: dict[str, tuple[object, ...]] = {}
    for citation in citations:
        sql = citation.quote if citation.kind == "query" else ""
        place: tuple[object, ...] = (
            citation.kind,
            citation.path,
            citation.locator,
            citation.note,
            citation.attachment,
            citation.message,
            sql,
        )
        if citation.is_joined:
            place = queries.get(sql, place)
        elif sql:
            queries[sql] = place
        places.setdefault(place, []).append(citation)
    return list(places.values())


def files_of(source: Sequence[Citation]) -> list[Citation]:
    """Return a citation for each file of one numbered source. Only a join has several."""
    first, *others = source
    return [first, *(citation for citation in others if citation.is_joined)]


def day_of(at: float) -> datetime.date:
    """Return the date of a moment in the machine's time zone."""
    return datetime.datetime.fromtimestamp(at, datetime.UTC).astimezone().date()

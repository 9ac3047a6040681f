"""The state of the work on one question: what the model has been shown, and the trace of it."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from core.agent.citations import pictures
from core.agent.citations.citable import CitableTexts, as_citation, attachment_citation
from core.agent.options import AgentOptions
from core.agent.question import Question
from core.agent.whole.coverage import Coverage
from core.chat.progress import OnProgress, Progress
from core.figures.matching import Source
from core.library.attachments import Attachment
from core.library.documents import Document, Hit, Passage
from core.library.library import Library
from core.library.search.question_analysis import QuestionAnalysis
from core.llm.claude import Claude
from core.llm.messages import Block
from core.memory.answers import AnswerFile, SearchQuery, Trace
from core.sentences import is_row

PROVISIONAL = "rough layout"


@dataclass
class AnswerContext:
    """What the loop and the tools share during one attempt at an answer."""

    library: Library
    question: Question
    options: AgentOptions
    deadline: float
    """When research must end, on the monotonic clock. A second attempt does not move it."""
    trace: Trace
    attachments: Sequence[Attachment]
    on_progress: OnProgress | None = None
    citable: CitableTexts = field(default_factory=CitableTexts)
    hits: list[Hit] = field(default_factory=list)
    """Every passage that the model has been shown."""
    attached: set[tuple[int, int]] = field(default_factory=set)
    """The same for attachments, by id and ordinal."""
    given: list[Source] = field(default_factory=list)
    """Where a figure may come from without a quote: the asker's words, and calculations."""
    told: list[str] = field(default_factory=list)
    """What else the model has read and cannot cite, such as a list of files."""
    earlier_posts: list[str] = field(default_factory=list)
    """The thread's earlier answers and other bots' posts, which support nothing by themselves."""
    outlines: dict[str, list[str]] = field(default_factory=dict)
    """The lines of the outlines that came with the question, by path."""
    analysis: QuestionAnalysis = field(default_factory=QuestionAnalysis)
    """What the first search made of the question."""
    unreadable: list[Document] = field(default_factory=list)
    """Documents that were asked about, and whose text is missing."""
    images: list[pictures.ShownPicture] = field(default_factory=list)
    """The images that the model has been shown."""
    looks: int = 0
    """How many pictures the model has asked for."""
    free_tokens: float = math.inf
    """How much room the request has left for the results of this turn's tools."""
    coverage: Coverage = field(default_factory=Coverage)
    claude: Claude | None = None
    """For a tool that has the cheap model read."""
    files: dict[str, AnswerFile] = field(default_factory=dict)
    """The files that will go with the answer, by path or name."""

    def report(self, progress: Progress) -> None:
        """Tell whoever follows the answer's progress."""
        if self.on_progress:
            self.on_progress(progress)

    def see(self, documents: Iterable[Document]) -> None:
        """Note in the trace that the model has learned of these documents."""
        self.trace.documents_seen.update(document.id for document in documents)

    def open(self, document: Document) -> None:
        """Note in the trace that the model has read this document."""
        self.see([document])
        if document.path not in self.trace.files_read:
            self.trace.files_read.append(document.path)

    def searched(self, search: SearchQuery) -> None:
        """Note a search in the trace, once."""
        if search not in self.trace.searches:
            self.trace.searches.append(search)

    def show(self, hits: Sequence[Hit]) -> list[Block]:
        """Turn hits into search results that the model can cite, less those that it has seen."""
        self.see(hit.document for hit in hits)
        hits = list({_key(hit): hit for hit in hits if not self.has_shown(hit)}.values())
        self.hits += hits
        blocks = []
        for at, hit in enumerate(hits):
            passage = hit.passage
            if hit.document.is_history:
                goes_on = at and hits[at - 1].document == hit.document
                hint = "the conversation above goes on" if goes_on else f"in {hit.document.path}"
                blocks.append(self.citable.show(as_citation(hit), "", passage.description, hint))
                continue
            headings = " > ".join(passage.headings) if passage.page else ""
            doubt = PROVISIONAL if passage.is_provisional and is_row(passage.text) else ""
            about = "; ".join(filter(None, (hit.document.title, headings, doubt)))
            # A long table says "in millions" only once, at the top of its page.
            page = [h.passage.text for h in self.hits if _shares_page(h, hit)]
            hint = pictures.hint(passage.description)
            blocks.append(self.citable.show(as_citation(hit), about, "\n".join(page), hint))
        for at, (before, hit) in enumerate(pairwise(hits), 1):
            if before.document == hit.document and not hit.document.is_history:
                goes_on = hit.passage.ordinal == before.passage.ordinal + 1
                blocks[at] = self.citable.abridged(blocks[at], blocks[at - 1], goes_on)
        return blocks

    def has_shown(self, hit: Hit) -> bool:
        """Whether the model has been shown this passage."""
        return _key(hit) in map(_key, self.hits)

    def show_attached(self, pairs: Iterable[tuple[Attachment, Passage]]) -> list[Block]:
        """Turn passages of attachments into search results, less those already shown."""
        new = [(file, p) for file, p in pairs if (file.id, p.ordinal) not in self.attached]
        self.attached.update((file.id, passage.ordinal) for file, passage in new)
        return [self.citable.show(attachment_citation(*pair), "attached") for pair in new]

    def show_picture(self, picture: pictures.ShownPicture) -> list[Block]:
        """Note that the model is shown an image, and return the search results that it can cite."""
        self.images.append(picture)
        return [self.citable.show(citation, pictures.ABOUT) for citation in picture.citations]

    def tell_date(self) -> str:
        """Return a sentence that gives the date, and mark the answer as depending on it.

        The model learns the date only here, so an answer depends on it only if this ran.
        """
        now = datetime.datetime.now(datetime.UTC).astimezone()
        text = f"It is {now:%A, %Y-%m-%d, %H:%M %Z}."
        self.trace.depends_on.add("today")
        self.given.append(Source(text))
        return text


def _key(hit: Hit) -> tuple[int, str, int, str]:
    return hit.document.id, hit.document.content, hit.passage.ordinal, hit.passage.text


def _shares_page(one: Hit, other: Hit) -> bool:
    same = (one.document.id, one.passage.page) == (other.document.id, other.passage.page)
    return same and bool(one.passage.page) and one is not other

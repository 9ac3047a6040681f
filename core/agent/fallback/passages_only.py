"""The reply when Claude cannot be asked: the best passages, and why there is no more."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from core.agent.citations.citable import as_citation, attachment_citation
from core.agent.fallback.excerpts import excerpt
from core.agent.fallback.question_words import QuestionWords
from core.agent.question import Question
from core.chat.rendering.markdown import escape
from core.library.attachments import Attachment
from core.library.documents import Hit, Passage
from core.library.library import Library
from core.library.search.indexed_text import in_context
from core.library.search.keyword.languages import ENGLISH, language_of
from core.library.search.keyword.terms import words
from core.memory.answers import Citation, sources

MOST = 3
CLOSE = 0.45
"""From this cosine, a passage is about the question even if it shares no word with it."""
NAMED = 0.25
"""What it adds to a passage's strength that the question names its heading."""
FIRST = 0.2
"""What the search's first place adds. The second adds half of that, and so on."""
MARGIN = 0.25
"""A passage that is weaker than the best by more than this is left out."""
INTRODUCTION = (
    "I answer questions from the team's shared folder, and show the file and the page. "
    "Ask me about anything that is written there."
)


@dataclass(frozen=True, slots=True)
class Match:
    hit: Hit
    found: set[str]
    strength: float
    """The share of the question that it holds, plus its cosine, NAMED and FIRST."""
    by_words: bool
    by_meaning: bool

    @property
    def is_real(self) -> bool:
        return self.by_words or self.by_meaning


async def best_quotes(library: Library, question: Question, hits: Sequence[Hit]) -> list[Citation]:
    """A search always finds something, and no model is there to judge it. So this does."""
    attached = await library.attachments.best(question.scope, question.text, 1)
    cosines = [0.0] * len(hits)
    is_known = library.options.search.multilingual_model or (
        language_of(words(question.text)) == ENGLISH
    )
    if hits and is_known:
        vectors = await library.search.embed([question.text, *map(_text, hits)])
        cosines = cosines if vectors is None else (vectors[1:] @ vectors[0]).tolist()
    return await asyncio.to_thread(_choose, question, attached, hits, cosines)


def passages_reply(citations: Sequence[Citation], cause: str) -> str:
    why = f"I can't write an answer, because {escape(cause)}."
    if not citations:
        return f"{why} I also found no passage that clearly matches the question."
    groups = sources(list(citations))
    parts = [f"{why} {'These passages match' if groups[1:] else 'This passage matches'} best:"]
    for number, group in enumerate(groups, 1):
        lines = [line for citation in group for line in escape(citation.quote).splitlines()]
        parts.append("  \n".join(f"> {line}" for line in lines) + f" [{number}]")
    return "\n\n".join(parts)


def _choose(
    question: Question,
    attached: Sequence[tuple[Attachment, Passage]],
    hits: Sequence[Hit],
    cosines: Sequence[float],
) -> list[Citation]:
    named = [f"{hit.document.path}\n{_text(hit)}" for hit in hits]
    others = [*(n.quote for n in question.briefing.notes), *(p.text for _, p in attached)]
    asked = QuestionWords(question.text, named + others)
    if not asked.words:
        earlier = [turn.text for turn in question.history if turn.role == "user"][-1:]
        asked = QuestionWords(" ".join(earlier), named + others)
    matches = []
    for place, (hit, text, cosine) in enumerate(zip(hits, named, cosines, strict=True), 1):
        found, is_named = asked.found_in(text), any(map(asked.names, hit.passage.headings[-1:]))
        strength = asked.share(found) + cosine + NAMED * is_named + FIRST / place
        by_words = _is_enough(asked, found) or is_named
        matches.append(Match(hit, found, strength, by_words, cosine >= CLOSE))
    real = [
        m for at, m in enumerate(matches) if m.is_real and not _is_unwanted(m, matches[:at], asked)
    ]
    least = max((match.strength for match in real), default=0) - MARGIN
    best = [match for match in real if match.strength >= least][:MOST]
    # A note may correct the passages, so beside them one shared word is enough.
    notes = [
        note
        for note in question.briefing.notes
        if (found := asked.found_in(note.quote)) and (best or _is_enough(asked, found))
    ]
    own = [
        excerpt(attachment_citation(file, passage), passage.headings, asked)
        for file, passage in attached
        if not best or _is_enough(asked, asked.found_in(f"{file.name}\n{passage.text}"))
    ]
    # Where only the meaning matched, a word that happens to be shared is not the point.
    shown = [
        excerpt(
            as_citation(m.hit),
            m.hit.passage.headings,
            asked if m.by_words else QuestionWords("", []),
        )
        for m in best
    ]
    return list(dict.fromkeys([*notes, *(quote for quotes in own + shown for quote in quotes)]))


def _is_enough(asked: QuestionWords, found: set[str]) -> bool:
    """One word of several is chance, and so are two of many."""
    return len(found) >= min(len(asked.words) or 1, 2 if len(asked.words) <= 6 else 3)


def _is_unwanted(match: Match, above: Sequence[Match], asked: QuestionWords) -> bool:
    """An old edition below a current one, unless a word of the question tells it from that."""
    document = match.hit.document
    own = asked.found_in(f"{document.path}\n{match.hit.label}")
    return bool(match.hit.label) and any(
        (other.is_real or other.hit.document.title == document.title) and own <= other.found
        for other in above
        if not other.hit.label
    )


def _text(hit: Hit) -> str:
    return in_context(hit.document.title, "\n".join(hit.passage.headings), hit.passage.text)

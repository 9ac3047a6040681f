"""The reply when Claude cannot be asked: the best passages, and why there is no more."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from core.agent.citations.citable import as_citation, attachment_citation
from core.agent.fallback.question_words import QuestionWords
from core.agent.fallback.quote_trimming import excerpt
from core.agent.question import Question
from core.chat.rendering.markdown import escape
from core.library.attachments import Attachment, Attachments
from core.library.documents import Hit, Passage
from core.library.search.engine import SearchEngine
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
    """How well a hit matches the question, by its words and by its meaning."""

    hit: Hit
    found: set[str]
    strength: float
    """The share of the question that it holds, plus its cosine, NAMED and FIRST."""
    by_words: bool
    by_meaning: bool

    @property
    def is_real(self) -> bool:
        return self.by_words or self.by_meaning


async def best_quotes(
    search: SearchEngine,
    attachments: Attachments,
    question: Question,
    hits: Sequence[Hit],
    multilingual: bool,
) -> list[Citation]:
    """Choose the notes and excerpts that really match the question.

    A search always finds something, and no model is there to judge it. `multilingual` says whether
    the embedding model can be trusted outside English.
    """
    attached = await attachments.best(question.scope, question.text, 1)
    cosines = [0.0] * len(hits)
    can_embed = multilingual or language_of(words(question.text)) == ENGLISH
    if hits and can_embed:
        vectors = await search.embed([question.text, *map(_text, hits)])
        if vectors is not None:
            cosines = (vectors[1:] @ vectors[0]).tolist()
    return await asyncio.to_thread(_choose, question, attached, hits, cosines)


def passages_reply(citations: Sequence[Citation], cause: str) -> str:
    """Write the reply: why there is no answer, then the quotes with their numbers."""
    why = f"I can't write an answer, because {escape(cause)}."
    if not citations:
        return f"{why} I also found no passage that clearly matches the question."
    groups = sources(list(citations))
    lead_in = "These passages match" if len(groups) > 1 else "This passage matches"
    parts = [f"{why} {lead_in} best:"]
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
    texts = [_text_with_path(hit) for hit in hits]
    texts += [note.quote for note in question.briefing.notes]
    texts += [passage.text for _, passage in attached]
    asked = QuestionWords(question.text, texts)
    if not asked.words:
        earlier = [turn.text for turn in question.history if turn.role == "user"]
        asked = QuestionWords(earlier[-1] if earlier else "", texts)
    best = _best_matches(asked, hits, cosines)

    quotes = []
    for note in question.briefing.notes:
        found = asked.found_in(note.quote)
        # A note may correct the passages, so beside them one shared word is enough.
        if found and (best or _is_enough(asked, found)):
            quotes.append(note)
    for file, passage in attached:
        if not best or _is_enough(asked, asked.found_in(f"{file.name}\n{passage.text}")):
            quotes += excerpt(attachment_citation(file, passage), passage.headings, asked)
    for match in best:
        # Where only the meaning matched, a word that happens to be shared is not the point.
        wanted = asked if match.by_words else QuestionWords("", [])
        quotes += excerpt(as_citation(match.hit), match.hit.passage.headings, wanted)
    return list(dict.fromkeys(quotes))


def _best_matches(
    asked: QuestionWords, hits: Sequence[Hit], cosines: Sequence[float]
) -> list[Match]:
    """Keep the few hits that really match and are nearly as strong as the strongest."""
    matches: list[Match] = []
    real = []
    for rank, (hit, cosine) in enumerate(zip(hits, cosines, strict=True), 1):
        found = asked.found_in(_text_with_path(hit))
        headings = hit.passage.headings
        is_named = bool(headings) and not hit.document.is_history and asked.names(headings[-1])
        strength = asked.share(found) + cosine
        if is_named:
            strength += NAMED
        strength += FIRST / rank
        by_words = _is_enough(asked, found) or is_named
        match = Match(hit, found, strength, by_words, by_meaning=cosine >= CLOSE)
        if match.is_real and not _is_superseded(match, matches, asked):
            real.append(match)
        matches.append(match)
    least = max((match.strength for match in real), default=0) - MARGIN
    return [match for match in real if match.strength >= least][:MOST]


def _is_enough(asked: QuestionWords, found: set[str]) -> bool:
    """Whether enough words were found. One of several is chance, and so are two of many."""
    total = len(asked.words)
    needed = 2 if total <= 6 else 3
    return len(found) >= min(max(total, 1), needed)


def _is_superseded(match: Match, above: Sequence[Match], asked: QuestionWords) -> bool:
    """Whether a hit is an old version below a current one.

    It still counts if a word of the question tells it from the current one.
    """
    document = match.hit.document
    own = asked.found_in(f"{document.path}\n{match.hit.label}")
    return bool(match.hit.label) and any(
        (other.is_real or other.hit.document.title == document.title) and own <= other.found
        for other in above
        if not other.hit.label
    )


def _text_with_path(hit: Hit) -> str:
    if hit.document.is_history:
        return _text(hit)
    place = hit.passage.locator if hit.passage.page else ""
    return f"{hit.document.path}\n{place}\n{_text(hit)}"


def _text(hit: Hit) -> str:
    passage = hit.passage
    answered = passage.description if hit.document.is_history else None
    return in_context(hit.document.title, "\n".join(passage.headings), passage.text, answered)

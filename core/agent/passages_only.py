"""The reply when Claude cannot be asked: the best passages, and why there is no more."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice

from core.agent.exhibits import as_citation, attachment_citation
from core.agent.question import Question
from core.agent.sentences import sentences
from core.chat.markdown import escape
from core.library.attachments import Attachment
from core.library.documents import Hit, Passage
from core.library.search.finder import keywords, terms
from core.memory.answers import Citation, sources

MOST = 3
EXCERPT = 500
INTRODUCTION = (
    "I answer questions from the team's shared folder, and show the file and the page. "
    "Ask me about anything that is written there."
)


def best_quotes(
    question: Question, attached: Sequence[tuple[Attachment, Passage]], hits: Sequence[Hit]
) -> list[Citation]:
    """A search by meaning always finds something, so a passage must also share words."""
    earlier = [turn.text for turn in question.history if turn.role == "user"][-1:]
    asked = set(keywords(question.text) or keywords(" ".join(earlier)))
    notes = [note for note in question.briefing.notes if _shared(asked, note.quote)]
    counts = [
        _shared(asked, f"{h.document.path} {h.document.title} {h.passage.text}") for h in hits
    ]
    related = (
        _excerpt(as_citation(hit), asked)
        for hit, count in zip(hits, counts, strict=True)
        if count and (hit is hits[0] or count > max(counts) / 2)
    )
    own = [_excerpt(attachment_citation(*pair), asked) for pair in attached]
    return [*notes, *own, *islice(related, MOST)]


def quoted(citations: Sequence[Citation], cause: str) -> str:
    why = f"I can't write an answer, because {escape(cause)}."
    if not citations:
        return f"{why} I also found no passage that matches the question."
    parts = [f"{why} These passages match best:"]
    for number, group in enumerate(sources(list(citations)), 1):
        for citation in group:
            lines = escape(citation.quote).splitlines()
            parts.append("\n".join(f"> {line}" for line in lines) + f" [{number}]")
    return "\n\n".join(parts)


def _shared(asked: set[str], text: str) -> int:
    words = set(terms(text))
    mistyped = (word for word in asked - words if len(word) > 4 and word.isalpha())
    return len(asked & words) or any(get_close_matches(word, words, 1, 0.8) for word in mistyped)


def _excerpt(whole: Citation, asked: set[str]) -> Citation:
    """The run of sentences that holds most of the question's words."""
    text = whole.quote
    spans = list(sentences(text))
    found = [asked.intersection(terms(text[start:end])) for start, end in spans]

    def run_from(first: int) -> range:
        fitting = sum(end - spans[first][0] <= EXCERPT for _, end in spans[first:])
        return range(first, first + max(fitting, 1))

    def score(run: range) -> tuple[int, bool]:
        return len(set().union(*(found[index] for index in run))), bool(found[run[0]])

    best = max(map(run_from, range(len(spans) if len(text) > EXCERPT else 1)), key=score)
    quote = text[spans[best[0]][0] : spans[best[-1]][1]].strip()
    evidence = whole.evidence and replace(whole.evidence, quote=quote)
    return replace(whole, quote=quote, evidence=evidence)

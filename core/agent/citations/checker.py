"""Splits the model's text into sentences, and checks the citations and figures of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.agent.citations.citable import Quote
from core.agent.context import AnswerContext
from core.agent.prompt import SMALL_TALK
from core.chat.rendering.markdown import escape
from core.figures.check import Grounds, unsupported
from core.figures.matching import stated_powers
from core.figures.sentences import FENCED, Span, markdown_sentences
from core.llm.messages import Block
from core.memory.answers import Citation, sources

OWN_MARKER = re.compile(r"(`[^`\n]*`)|(?: |(?<![A-Za-z_]))\[\d{1,2}\](?![(\w])")
ENDED = re.compile(r"[.!?。！？][\"'”’»)*_]*$")

CitedPart = tuple[Span, list[Quote]]
"""A part of the text that carries citations, with the quotes of those that resolve."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of an answer, with its citations and what the check found in it."""

    gap: str
    """The white space before it."""
    text: str
    citations: tuple[Citation, ...]
    figures: tuple[str, ...]
    """The figures in it that nothing supports."""
    miscited: bool
    """Whether it has citations, and none of them resolves."""

    @property
    def passed(self) -> bool:
        return not (self.figures or self.miscited)


@dataclass(frozen=True, slots=True)
class CheckedAnswer:
    """The model's answer as checked sentences."""

    sentences: Sequence[Sentence]
    small_talk: bool = False

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(c for sentence in self.sentences for c in sentence.citations))

    @property
    def faults(self) -> list[Sentence]:
        """The sentences that did not pass the check."""
        return [sentence for sentence in self.sentences if not sentence.passed]

    def markdown(self) -> str:
        """Write the answer with source numbers, and a warning after each sentence that failed."""
        groups = enumerate(sources(self.citations), 1)
        numbers = {citation: number for number, group in groups for citation in group}
        cited = [sorted({numbers[c] for c in sentence.citations}) for sentence in self.sentences]
        parts = []
        for index, sentence in enumerate(self.sentences):
            following = index + 1
            # A run of sentences from one source is marked once, at its end.
            runs_on = (
                following < len(self.sentences)
                and cited[following] == cited[index]
                and "\n" not in self.sentences[following].gap
            )
            marker = "" if runs_on else "".join(f"[{number}]" for number in cited[index])
            tail = " ".join(filter(None, (marker, _warning(sentence))))
            parts += [sentence.gap, _ending_with(sentence.text, tail)]
        return "".join(parts).strip()


class Checker:
    """Checks a reply's citations and figures against what the model was shown.

    It remembers which sentences passed, because a streamed reply is checked again with each block.
    """

    def __init__(self, context: AnswerContext, checks_figures: bool) -> None:
        self._context = context
        self._checks_figures = checks_figures
        self._passed: set[tuple[str, tuple[Citation, ...]]] = set()

    def check(self, blocks: Sequence[Block], complete: bool = True) -> CheckedAnswer:
        """Check each sentence of a reply.

        Unless the reply is `complete`, a last sentence that has not ended is left out.
        """
        context = self._context
        text, cited = self._join(blocks)
        spans = list(markdown_sentences(text))
        if spans and not complete and not _has_ended(text[spans[-1][0] :]):
            spans.pop()
        everywhere = [s for _, quotes in cited for quote in quotes for s in quote.sources]
        sentences, previous = [], 0
        for start, end in spans:
            words = text[start:end]
            own = _cited_within(cited, start, end) if re.search(r"\w", words) else []
            quotes = [quote for _, part_quotes in own for quote in part_quotes]
            citations = tuple(dict.fromkeys(quote.citation for quote in quotes))
            figures: list[str] = []
            # Code cannot read a picture.
            is_seen = any(citation.kind == "picture" for citation in citations)
            if self._checks_figures and not is_seen and (words, citations) not in self._passed:
                grounds = Grounds(
                    cited=[span for span, part_quotes in own if part_quotes],
                    own=[*(s for quote in quotes for s in quote.sources), *context.given],
                    others=everywhere,
                    shown=context.told if quotes else context.told + context.citable.texts(),
                    powers=stated_powers(text[:end]),
                    has_pictures=any(file.picture for file in context.attachments),
                )
                figures = unsupported(words, grounds)
            if not figures:
                self._passed.add((words, citations))
            miscited = bool(own) and not quotes
            gap = text[previous:start]
            previous = end
            sentences.append(Sentence(gap, words, citations, tuple(figures), miscited))
        small_talk = any(SMALL_TALK in block["text"] for block in blocks)
        return CheckedAnswer(sentences, small_talk)

    def _join(self, blocks: Sequence[Block]) -> tuple[str, list[CitedPart]]:
        """Join the blocks into one text, and find the parts of it that carry citations."""
        text, cited = "", []
        for block in blocks:
            words = block["text"].replace(SMALL_TALK, "")
            if not (FENCED.search(words) or text.count("```") % 2):
                # A number that the model wrote itself would pass for one of ours.
                words = OWN_MARKER.sub(lambda match: match[1] or "", words)
            if pointers := block.get("citations"):
                quotes = filter(None, map(self._context.citable.resolve, pointers))
                start = len(text) + len(words) - len(words.lstrip())
                cited.append(((start, len(text) + len(words.rstrip())), list(quotes)))
            text += words
        return text, cited


def _cited_within(cited: Sequence[CitedPart], start: int, end: int) -> list[CitedPart]:
    """Find the cited parts that overlap a sentence, with positions counted from its start."""
    return [
        ((first - start, last - start), quotes)
        for (first, last), quotes in cited
        if first < end and last > start
    ]


def _has_ended(rest: str) -> bool:
    if FENCED.match(rest):
        return len(re.findall(r"^[ \t>]*(?:```|~~~)", rest, re.M)) > 1
    return "\n" in rest or bool(ENDED.search(rest.rstrip()))


def _warning(sentence: Sentence) -> str:
    if sentence.miscited:
        return "*(⚠ unsupported: no source holds this)*"
    figures = ", ".join(escape(figure) for figure in sentence.figures)
    return f"*(⚠ unsupported by the sources: {figures})*" if figures else ""


def _ending_with(sentence: str, tail: str) -> str:
    if not tail:
        return sentence
    if FENCED.match(sentence):
        return f"{sentence}\n{tail}"
    if sentence.endswith("|"):
        return f"{sentence[:-1].rstrip()} {tail} |"
    return f"{sentence} {tail}"

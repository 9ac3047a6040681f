"""The model's text as sentences, each with its quotes and whatever the check found in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.agent.citations.citable import Quote
from core.agent.context import AnswerContext
from core.agent.prompt import SMALL_TALK
from core.chat.rendering.markdown import escape
from core.figures.check import Grounds, unsupported
from core.figures.sentences import FENCED, Span, markdown_sentences
from core.figures.support import stated_powers
from core.llm.messages import Block
from core.memory.answers import Citation, sources

OWN_MARKER = re.compile(r"(`[^`\n]*`)|(?: |(?<![A-Za-z_]))\[\d{1,2}\](?![(\w])")
ENDED = re.compile(r"[.!?。！？][\"'”’»)*_]*$")


@dataclass(frozen=True, slots=True)
class Sentence:
    gap: str
    """The white space before it."""
    text: str
    citations: tuple[Citation, ...]
    figures: tuple[str, ...]
    """Those that nothing supports."""
    miscited: bool
    """It has citations, and none of them resolves."""

    @property
    def passed(self) -> bool:
        return not (self.figures or self.miscited)


@dataclass(frozen=True, slots=True)
class CheckedAnswer:
    sentences: Sequence[Sentence]
    small_talk: bool = False

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(c for sentence in self.sentences for c in sentence.citations))

    @property
    def faults(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if not sentence.passed]

    def markdown(self) -> str:
        groups = enumerate(sources(self.citations), 1)
        numbers = {citation: number for number, group in groups for citation in group}
        marks = [sorted({numbers[c] for c in sentence.citations}) for sentence in self.sentences]
        parts = []
        for index, sentence in enumerate(self.sentences):
            # A run of sentences from one source is marked once, at its end.
            runs_on = marks[index + 1 : index + 2] == [marks[index]]
            runs_on = runs_on and "\n" not in self.sentences[index + 1].gap
            mark = "" if runs_on else "".join(f"[{number}]" for number in marks[index])
            tail = " ".join(filter(None, (mark, _warning(sentence))))
            parts += [sentence.gap, _ending_with(sentence.text, tail)]
        return "".join(parts).strip()


class Checker:
    """Remembers its verdicts, because a streamed reply is drafted again with each block."""

    def __init__(self, context: AnswerContext, checks_figures: bool) -> None:
        self._context, self._checks_figures = context, checks_figures
        self._passed: set[tuple[str, tuple[Citation, ...]]] = set()

    def draft(self, blocks: Sequence[Block], complete: bool = True) -> CheckedAnswer:
        """Unless the reply is `complete`, a last sentence that has not ended is left out."""
        context = self._context
        text, cited = self._join(blocks)
        spans = list(markdown_sentences(text))
        if spans and not complete and not _has_ended(text[spans[-1][0] :]):
            spans.pop()
        everywhere = [s for _, quotes in cited for quote in quotes for s in quote.sources]
        sentences, previous = [], 0
        for start, end in spans:
            words = text[start:end]
            own = [(a - start, b - start, qs) for (a, b), qs in cited if a < end and b > start]
            own = own if re.search(r"\w", words) else []
            quotes = [quote for *_, some in own for quote in some]
            citations = tuple(dict.fromkeys(quote.citation for quote in quotes))
            figures: list[str] = []
            if self._checks_figures and (words, citations) not in self._passed:
                grounds = Grounds(
                    cited=[(a, b) for a, b, some in own if some],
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
            gap, previous = text[previous:start], end
            sentences.append(Sentence(gap, words, citations, tuple(figures), miscited))
        small_talk = any(SMALL_TALK in block["text"] for block in blocks)
        return CheckedAnswer(sentences, small_talk)

    def _join(self, blocks: Sequence[Block]) -> tuple[str, list[tuple[Span, list[Quote]]]]:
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

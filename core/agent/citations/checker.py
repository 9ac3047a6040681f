"""Splits the model's text into sentences, and checks the citations and figures of each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from core.agent.citations.checked_answer import CheckedAnswer, Sentence
from core.agent.citations.citable import Quote
from core.agent.citations.markup import (
    with_recovered_citations,
    without_choices,
    without_declaration,
    without_paste_tags,
)
from core.agent.citations.pictures import pictures_behind
from core.agent.context import AnswerContext
from core.agent.sent_blocks import nested_blocks, tool_texts
from core.figures.check import FigureFindings, Grounds, check_figures
from core.figures.derived import Derivations
from core.figures.matching import Source, stated_powers
from core.llm.messages import Block
from core.sentences import FENCED, Span, markdown_sentences

OWN_MARKER = re.compile(r"(`[^`\n]*`)|(?: |(?<![A-Za-z_]))\[\d{1,2}\](?![(\w])")
ENDED = re.compile(r"[.!?。！？][\"'”’»)*_]*$")
MOST_STEPS = 6

CitedPart = tuple[Span, list[Quote]]
"""A part of the text that carries citations, with the quotes of those that resolve."""


class Checker:
    """Checks a reply's citations and figures against what the model was shown.

    It remembers which sentences passed, because a streamed reply is checked again with each block.
    Its time grows with the text, so call it off the event loop.
    """

    def __init__(self, context: AnswerContext, checks_figures: bool) -> None:
        self._context = context
        self._checks_figures = checks_figures
        self._passed: dict[tuple[object, ...], FigureFindings] = {}

    def check(
        self, blocks: Sequence[Block], complete: bool = True, messages: Sequence[Block] = ()
    ) -> CheckedAnswer:
        """Check each sentence of a reply to `messages`.

        Unless the reply is `complete`, a last sentence that has not ended is left out.
        """
        blocks, declared = without_declaration(blocks)
        blocks, choices = without_choices(blocks)
        results = nested_blocks(messages, "search_result")
        text, cited = self._join(with_recovered_citations(blocks, results))
        text, to_paste = without_paste_tags(text)
        spans = list(markdown_sentences(text))
        if spans and not complete and not _has_ended(text[spans[-1][0] :]):
            spans.pop()
        sentences, cited_spans, previous = [], [], 0
        for start, end in spans:
            words = text[start:end]
            own = _cited_within(cited, start, end) if re.search(r"\w", words) else []
            quotes = tuple(dict.fromkeys(quote for _, found in own for quote in found))
            citations = tuple(dict.fromkeys(c for q in quotes for c in (q.citation, *q.joined)))
            miscited = bool(own) and not quotes
            gap = text[previous:start]
            pasted = next((part for part in to_paste if part[0] <= start < part[1]), None)
            sentences.append(
                Sentence(gap, words, citations, (), miscited, quotes=quotes, pasted=pasted)
            )
            cited_spans.append([span for span, found in own if found])
            previous = end
        answer = CheckedAnswer(sentences, declared, choices=choices if complete else ())
        if not self._checks_figures:
            return answer
        has_pictures = bool(pictures_behind(self._context.images, answer.citations))
        answer = replace(answer, sentences=self._with_figures(sentences, cited_spans, has_pictures))
        if answer.citations or declared not in ("answered", "partial"):
            return answer
        # A list of files or the date can answer a question, and cannot be cited.
        listed = tool_texts(messages, apart_from=("search", "read"))
        is_excused = listed or self._context.files or "today" in self._context.trace.depends_on
        return replace(answer, is_uncited=not is_excused)

    def _with_figures(
        self, sentences: Sequence[Sentence], cited: Sequence[list[Span]], has_pictures: bool
    ) -> list[Sentence]:
        """Return the sentences with what the figure check finds in them."""
        grounds = self._grounds(sentences, cited, has_pictures)
        findings = [self._findings(*pair) for pair in zip(sentences, grounds, strict=True)]
        # A step uses the result of an earlier one, and an answer leads with that of the last.
        known: list[str] = []
        for _ in range(MOST_STEPS):
            results = sorted({result for found in findings for result in found.results})
            if results == known:
                break
            known = results
            worked_out = Source(";\n".join(results), computed=True)
            for index, own in enumerate(grounds):
                if findings[index].unsupported:
                    widened = replace(own, own=[*own.own, worked_out])
                    findings[index] = check_figures(sentences[index].text, widened)
        return [
            replace(sentence, figures=found.unsupported, miscalculated=found.miscalculated)
            for sentence, found in zip(sentences, findings, strict=True)
        ]

    def _grounds(
        self, sentences: Sequence[Sentence], cited: Sequence[list[Span]], has_pictures: bool
    ) -> list[Grounds]:
        """Say for each sentence where its figures may come from."""
        context = self._context
        quotes = list(dict.fromkeys(quote for sentence in sentences for quote in sentence.quotes))
        everywhere = [source for quote in quotes for source in quote.sources]
        told = [*context.told, *map("\n".join, context.outlines.values())]
        if quotes:
            told += context.earlier_posts
            shown_uncited = told + context.citable.texts()
        else:
            # With no quote at all, a figure that merely stands somewhere proves nothing.
            shown_uncited = told + context.citable.titles()
        asked = [Source(context.question.text), *(s for s in context.given if s.computed)]
        from_all = Derivations([*(quote.sources[0] for quote in quotes), *asked])
        grounds, powers = [], frozenset[int]()
        for sentence, spans in zip(sentences, cited, strict=True):
            own = sentence.quotes
            powers |= stated_powers(sentence.text)
            from_own = Derivations([*(quote.sources[0] for quote in own), *asked])
            grounds.append(
                Grounds(
                    cited=spans,
                    own=[*(source for quote in own for source in quote.sources), *context.given],
                    others=everywhere,
                    shown=told if own else shown_uncited,
                    powers=powers,
                    has_pictures=has_pictures,
                    derivations=from_own if own else from_all,
                )
            )
        return grounds

    def _findings(self, sentence: Sentence, grounds: Grounds) -> FigureFindings:
        if any(citation.kind == "picture" for citation in sentence.citations):
            return FigureFindings()  # Code cannot read a picture. The sentence check does.
        key = (sentence.text, sentence.citations)
        found = self._passed.get(key) or check_figures(sentence.text, grounds)
        # What an uncited sentence may rest on depends on the rest of the answer.
        if sentence.citations and not (found.unsupported or found.miscalculated):
            self._passed[key] = found
        return found

    def _join(self, blocks: Sequence[Block]) -> tuple[str, list[CitedPart]]:
        """Join the blocks into one text, and find the parts of it that carry citations."""
        parts, cited = [], []
        length = fences = 0
        for block in blocks:
            words = block["text"]
            if not (FENCED.search(words) or fences % 2):
                # A number that the model wrote itself would pass for one of ours.
                words = OWN_MARKER.sub(lambda match: match[1] or "", words)
            if (pointers := block.get("citations")) and words.strip():
                quotes = filter(None, map(self._context.citable.resolve, pointers))
                start = length + len(words) - len(words.lstrip())
                cited.append(((start, length + len(words.rstrip())), list(quotes)))
            parts.append(words)
            length += len(words)
            fences += words.count("```")
        return "".join(parts), cited


def _cited_within(cited: Sequence[CitedPart], start: int, end: int) -> list[CitedPart]:
    """Find the cited parts that overlap a sentence, with positions counted from its start."""
    low = bisect_right(cited, start, key=lambda part: part[0][1])
    high = bisect_left(cited, end, key=lambda part: part[0][0])
    return [((first - start, last - start), quotes) for (first, last), quotes in cited[low:high]]


def _has_ended(rest: str) -> bool:
    if FENCED.match(rest):
        return len(re.findall(r"^[ \t>]*(?:```|~~~)", rest, re.M)) > 1
    return "\n" in rest or bool(ENDED.search(rest.rstrip()))

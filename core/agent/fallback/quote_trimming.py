"""Cuts a passage down to the part that a question is about."""

import re
from collections.abc import Sequence
from itertools import takewhile

from core.agent.citations.citable import narrowed
from core.agent.fallback.question_words import QuestionWords
from core.memory.answers import Citation
from core.sentences import is_row, sentences

LONGEST = 500
MOST_ROWS = 6
STOPS = (".", "!", "?", "。")
STEP = re.compile(r"^\d\d?[.)] ", re.M)
REFERS_BACK = re.compile(r"(?:It|Its|They|Their|This|That|These|Those|Then|Otherwise)\b")


def excerpt(whole: Citation, headings: Sequence[str], asked: QuestionWords) -> list[Citation]:
    """Quote the sentences or rows of a passage that best match the question.

    Each quote is unbroken text, so a table's header and a row further down are two.
    """
    passage = _Passage(whole.quote, headings, asked)
    runs: list[list[int]] = []
    for index in passage.choose():
        if runs and runs[-1][-1] == index - 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    return [narrowed(whole, passage.between(run[0], run[-1])) for run in runs]


class _Passage:
    """A passage split into parts, which are sentences and rows, known by their positions."""

    def __init__(self, text: str, headings: Sequence[str], asked: QuestionWords) -> None:
        self._text, self._headings, self._asked = text, headings, asked
        self._spans = list(sentences(text))
        self._parts = [text[start:end].strip() for start, end in self._spans]
        self._found = [asked.found_in(part) for part in self._parts]
        self._subject = asked.found_in("\n".join(headings))

    def between(self, first: int, last: int) -> str:
        return self._text[self._spans[first][0] : self._spans[last][1]].strip()

    def choose(self) -> list[int]:
        """Return the positions of the best part, and of those needed to understand it."""
        scores = [self._score(index) for index in range(len(self._parts))]
        best = scores.index(max(scores))
        if not scores[best][0]:
            # The headings hold all that matched, so the question is about the whole section.
            part = self._parts[best]
            return self._onward(0 if is_row(part) or part.endswith(STOPS) else best)
        header = self._header(best)
        if header is not None:
            table = range(header + 1, len(self._parts))
            rows = [i for i in table if self._header(i) == header and scores[i] == scores[best]]
            return [header, *rows[:MOST_ROWS]]
        if len(self._text) <= LONGEST and STEP.search(self._text):
            return self._onward(0)
        start = best
        while self._needs_previous(start) and len(self.between(start - 1, best)) <= LONGEST:
            start -= 1
        return [i for i in self._onward(start) if i <= best or self._goes_on(best, i)]

    def _score(self, index: int) -> tuple[float, float]:
        """Score a part, first by what it adds to the headings. A row is read with its header."""
        found, header = self._found[index], self._header(index)
        if header == index:
            return 0, 0
        if header is not None:
            found = found | self._found[header]
        return self._asked.share(found - self._subject), self._asked.share(found)

    def _header(self, index: int) -> int | None:
        """Find the header of the table that a part is in, if it is in one."""
        rows = list(takewhile(lambda i: is_row(self._parts[i]), range(index, -1, -1)))
        is_table = len(rows) > 1 or any(map(is_row, self._parts[index + 1 : index + 2]))
        return rows[-1] if rows and is_table else None

    def _needs_previous(self, index: int) -> bool:
        if not index or "\n" in self.between(index - 1, index):
            return False
        return bool(self._found[index - 1] or REFERS_BACK.match(self._parts[index]))

    def _goes_on(self, best: int, index: int) -> bool:
        """Whether a part is in the best part's paragraph, or a list or table it announces."""
        paragraph, line_break, _ = self.between(best, index).partition("\n")
        return not line_break or not paragraph.endswith(STOPS)

    def _onward(self, start: int) -> list[int]:
        """Take as many parts as fit, up to the next heading. A heading alone says nothing."""
        chosen = [start]
        for index in range(start + 1, len(self._parts)):
            is_full = len(self.between(start, index)) > LONGEST
            has_text = self._parts[index - 1] not in self._headings
            if has_text and (is_full or self._parts[index] in self._headings):
                break
            chosen.append(index)
        return chosen

"""Scores what was cited and said against what a task expects."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.learning.bench.tasks import ExpectedFile
from core.library.readers.grids.numbers import plain_digits

VERDICTS = ((0.9, "EXCELLENT"), (0.7, "GOOD"), (0.5, "MODERATE"), (0.0, "POOR"))
MARKUP = re.compile(r"[*`\\]|\[\d{1,2}\]")
SPELLING = re.compile(r"(?<=\d)(?:,(?=\d{3}(?!\d))|\.00(?!\d))")

Place = tuple[str, int | None]
"""A path and a page."""


@dataclass(frozen=True, slots=True)
class Score:
    """How well the cited files match the expected ones."""

    precision: float
    recall: float
    f1: float
    correct: list[str]
    incorrect: list[str]
    missing: list[str]


def score(expected: Sequence[ExpectedFile], cited: Iterable[Place]) -> Score:
    """Score the cited files. The right file on only wrong pages is incorrect and missing."""
    pages: dict[str, set[int]] = {}
    for path, page in cited:
        pages.setdefault(path, set())
        if page:
            pages[path].add(page)
    correct, incorrect, missing = [], [], list(expected)
    for path, own in pages.items():
        file = next((file for file in missing if file.is_at(path)), None)
        if file and (not file.pages or own.intersection(file.pages)):
            correct.append(path)
            missing.remove(file)
        else:
            incorrect.append(_named(path, own))
    if not (expected or pages):
        return Score(1, 1, 1, [], [], [])
    return Score(
        precision=len(correct) / max(len(pages), 1),
        recall=len(correct) / max(len(expected), 1),
        f1=2 * len(correct) / (len(pages) + len(expected)),
        correct=correct,
        incorrect=incorrect,
        missing=[_named(file.path, file.pages) for file in missing],
    )


def verdict(f1: float) -> str:
    """Return the word for an F1 score, such as GOOD."""
    return next(name for least, name in VERDICTS if f1 >= least)


def holds(text: str, phrase: str) -> bool:
    """Whether a text holds a phrase.

    A word may have an ending, but 28 stands neither in 128 nor in 28.5.
    """
    wanted = _plain(phrase)
    before = r"(?<!\d)(?<!\d[.,])" if wanted[:1].isdigit() else ""
    if wanted[:1].isascii() and wanted[:1].isalpha():
        before = "(?<![a-z])"
    after = r"(?![.,]?\d)" if wanted[-1:].isdigit() else ""
    return bool(wanted and re.search(before + re.escape(wanted) + after, _plain(text)))


def _plain(text: str) -> str:
    text = plain_digits(text).casefold().replace("’", "'")
    return SPELLING.sub("", " ".join(MARKUP.sub("", text).split()))


def _named(path: str, pages: Iterable[int]) -> str:
    numbers = [str(page) for page in sorted(pages)]
    if not numbers:
        return path
    noun = "pages" if len(numbers) > 1 else "page"
    return f"{path} ({noun} {', '.join(numbers)})"

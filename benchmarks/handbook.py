"""Measures whether versions, series and years mislead the search in an ordinary folder."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.evaluation_sets import open_set
from benchmarks.handbook_set import FILES, LABELS, QUESTIONS
from benchmarks.results import Result
from core.access import Scope
from core.library.library import Library

NEAR_THE_TOP = 3


async def measure(data: Path) -> list[Result]:
    with TemporaryDirectory() as scratch:
        evaluation_set = Path(scratch, "handbook")
        for path, text in FILES.items():
            file = evaluation_set / "docs" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        async with open_set(evaluation_set) as library:
            return [*await _rankings(library), await _labels(library)]


async def _rankings(library: Library) -> list[Result]:
    first, near = [], []
    for question in QUESTIONS:
        hits = await library.search.find(Scope(), question.text, limit=NEAR_THE_TOP)
        paths = [hit.document.path for hit in hits]
        first.append(paths[:1] == [question.file])
        if question.current:
            near.append(question.current in paths)
    return [
        _result("file@1", first, 0.9),
        _result(
            f"current version in the first {NEAR_THE_TOP} when an old one is asked for", near, 1
        ),
    ]


async def _labels(library: Library) -> Result:
    right = [
        await library.search.label(Scope(), document) == LABELS.get(document.path, "")
        for document in await library.catalog.documents(Scope())
    ]
    return _result("files with the right label, or rightly none", right, 0.95)


def _result(work: str, right: Sequence[bool], target: float) -> Result:
    return Result(
        work=f"handbook, {work}",
        measured=f"{sum(right)} of {len(right)}",
        baseline="",
        target=f"{target:.2f}",
        met=sum(right) >= target * len(right),
    )

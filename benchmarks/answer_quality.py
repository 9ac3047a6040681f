"""Asks, grades and plants errors with a real model. `benchmarks.answers` runs the steps singly."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.answers.asking import ask, grade
from benchmarks.answers.planting import plant
from benchmarks.answers.report import report
from benchmarks.answers.runs import open_run, sampled_questions
from benchmarks.evaluation_sets import HOMES
from benchmarks.results import Result

SAMPLES = {"filings": None, "help-pages": 40}
ON_PICTURES = 60
PLANTED_IN_EACH = 20
AT_ONCE = 8
NO_KEY = Result("answer quality", "skipped, because ANTHROPIC_API_KEY is not set", "", "", True)


def has_key() -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY", "").strip())


async def measure(data: Path) -> list[Result]:
    if not has_key():
        return [NO_KEY]
    with TemporaryDirectory() as scratch:
        homes = Path(os.environ.get(HOMES) or scratch).resolve()
        outs = [Path(scratch) / name for name in SAMPLES]
        for out, (name, sample) in zip(outs, SAMPLES.items(), strict=True):
            async with open_run(data / name, out, homes / f"{name}-home", AT_ONCE) as run:
                await ask(run, sampled_questions(data / name, sample))
                await grade(run)
                await plant(run, PLANTED_IN_EACH)
        out, home = Path(scratch) / "pictures", homes / "pictures-home"
        async with open_run(data / "pictures", out, home, AT_ONCE, finish=True) as run:
            await ask(run, sampled_questions(data / "pictures", ON_PICTURES))
            await grade(run)
        return [*report(outs), *report([out])]

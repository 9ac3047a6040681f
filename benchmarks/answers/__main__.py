"""Runs one step at a time: `python -m benchmarks.answers ask|grade|plant SET OUT`, or `report`."""

import argparse
import asyncio
import logging
from pathlib import Path

from benchmarks.answer_quality import NO_KEY, has_key
from benchmarks.answers.asking import ask, grade
from benchmarks.answers.planting import plant
from benchmarks.answers.report import report
from benchmarks.answers.runs import open_run, sampled_questions
from bot.logs import start_logs


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.answers")
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("report").add_argument("outs", type=Path, nargs="+")
    for name in ("ask", "grade", "plant"):
        step = steps.add_parser(name)
        step.add_argument("set", type=Path, help="a folder with docs/ and questions.jsonl")
        step.add_argument("out", type=Path, help="where results are saved, and resumed from")
        step.add_argument("--home", type=Path, help="an existing home of the set's docs/")
        step.add_argument("--at-once", type=int, default=8)
        step.add_argument("--patience", type=float, help="seconds, in place of each time limit")
        step.add_argument("--finish", action="store_true", help="do OCR and the second pass first")
    steps.choices["ask"].add_argument("--sample", type=int, help="ask a seeded sample")
    steps.choices["plant"].add_argument("--count", type=int, default=20)
    arguments = parser.parse_args()

    start_logs(logging.WARNING, [])
    if arguments.step == "report":
        results = report(arguments.outs)
    elif has_key():
        asyncio.run(_run_step(arguments))
        results = report([arguments.out])
    else:
        results = [NO_KEY]
    for result in results:
        target = f"target {result.target}" if result.target else ""
        print(
            f"{result.work}:", "; ".join(filter(None, (result.measured, result.baseline, target)))
        )


async def _run_step(arguments: argparse.Namespace) -> None:
    evaluation_set, out = arguments.set.resolve(), arguments.out.resolve()
    home = (arguments.home or out / "home").resolve()
    async with open_run(
        evaluation_set, out, home, arguments.at_once, arguments.patience, arguments.finish
    ) as run:
        if arguments.step == "ask":
            await ask(run, sampled_questions(evaluation_set, arguments.sample))
        elif arguments.step == "grade":
            await grade(run)
        else:
            await plant(run, arguments.count)


if __name__ == "__main__":
    main()

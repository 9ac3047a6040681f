"""Runs the week, or goes on with it: `python -m benchmarks.week ask SET OUT`, or `report OUT`."""

import argparse
import asyncio
import logging
import sys
from pathlib import Path

from benchmarks.answer_quality import NO_KEY, has_key
from benchmarks.answers.runs import open_run
from benchmarks.week import data
from benchmarks.week.asking import ask_week
from benchmarks.week.report import report
from bot.logs import start_logs
from core.llm.errors import ClaudeError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.week")
    steps = parser.add_subparsers(dest="step", required=True)
    ask = steps.add_parser("ask")
    ask.add_argument("set", type=Path, help="the help pages: a folder with docs/")
    ask.add_argument("out", type=Path, help="where results are saved, and resumed from")
    ask.add_argument("--at-once", type=int, default=16)
    ask.add_argument("--patience", type=float, help="seconds, in place of each time limit")
    steps.add_parser("report").add_argument("out", type=Path)
    arguments = parser.parse_args()

    start_logs(logging.WARNING, [])
    if arguments.step == "ask" and has_key():
        asyncio.run(_ask(arguments))
    for result in report(arguments.out) if arguments.step == "report" or has_key() else [NO_KEY]:
        target = f"target {result.target}" if result.target else ""
        facts = filter(None, (result.measured, result.baseline, target))
        print(f"{result.work}:", "; ".join(facts))


async def _ask(arguments: argparse.Namespace) -> None:
    out = arguments.out.resolve()
    data.copy_pages(arguments.set, out / "set" / "docs")
    async with open_run(
        out / "set", out, out / "home", arguments.at_once, arguments.patience
    ) as run:
        try:
            await ask_week(run)
        except ClaudeError as error:
            print(f"Stopped, because {error}. Run it again to go on.", file=sys.stderr)


if __name__ == "__main__":
    main()

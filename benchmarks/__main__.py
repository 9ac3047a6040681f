"""Runs the benchmarks and prints one table: `python -m benchmarks DATA [NAME ...]`."""

import argparse
import asyncio
import importlib
import logging
import sys
from pathlib import Path

from bot.logs import start_logs

HERE = Path(__file__).parent


def main() -> int:
    known = sorted(f.stem for f in HERE.glob("[!_]*.py") if "\nasync def measure(" in f.read_text())
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("data", type=Path, help="the folder that holds the evaluation sets")
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(known)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

    start_logs(logging.WARNING, [])
    print("| Work | Measured | Baseline | Target | Met |\n|---|---|---|---|---|", flush=True)
    missed = 0
    for name in arguments.names or known:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        for result in asyncio.run(benchmark.measure(arguments.data.resolve())):
            met = "yes" if result.met else "no"
            cells = (result.work, result.measured, result.baseline, result.target, met)
            print(f"| {' | '.join(cells)} |", flush=True)
            missed += not result.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

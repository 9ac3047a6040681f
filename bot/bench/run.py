"""One benchmark, from the tasks file to the files that hold its results."""

import datetime
import json
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table

from adapters.terminal.text import harmless
from bot.bench.scratch_home import open_scratch
from bot.bench.variant_runner import VariantRunner
from bot.config.settings import further_folders
from bot.errors import UserError
from bot.service.index_sync import sync_index
from bot.setup import Setup
from bot.wiring import open_desk
from core.access import Scope
from core.learning.bench import report
from core.learning.bench.chart import chart
from core.learning.bench.cost_meter import CostMeter
from core.learning.bench.results import BenchResults, Run
from core.learning.bench.tasks import Task, TaskMistakes, check_files
from core.library.search.engine import SearchEngine
from core.store.home import write_atomically

REPORT, DATA, CHART = "report.md", "results.json", "chart.png"


async def measure(setup: Setup, tasks: Sequence[Task], retrieval_only: bool) -> BenchResults:
    """Sync the index, check the tasks against it, and run them on a scratch home."""
    async with open_desk(setup) as real:
        if not (retrieval_only or real.claude.available):
            raise UserError("Set ANTHROPIC_API_KEY, or pass --retrieval-only, which needs no key.")
        await sync_index(real.library, real.home)
        check_files(tasks, await real.library.catalog.documents(Scope()))
        async with open_scratch(setup) as desk:
            model = None if retrieval_only else desk.claude.query_model
            results = BenchResults(
                await _conditions(desk.library.search, desk.library.folder, model)
            )
            runner = VariantRunner(
                desk, CostMeter(real.db, setup.settings.budget), setup.settings.agent
            )
            if retrieval_only:
                tasks = _searchable(tasks, results)
                await _collect(runner.search(tasks), len(tasks), results)
            else:
                await _collect(runner.answer(tasks, results), 3 * len(tasks), results)
    return results


def destination(setup: Setup, chosen: Path | None) -> Path:
    """Choose the folder for the results.

    A chosen one is tried before the first call, so that no result is paid for and then lost.
    """
    if chosen is None:
        return setup.home.root / "bench" / f"{_now():%Y-%m-%d-%H%M%S}"
    chosen = chosen.expanduser().resolve()
    if any(map(chosen.is_relative_to, (setup.folder, *further_folders(setup.home.settings)))):
        raise UserError(f"{chosen} lies in the shared folder, which is never written to.")
    try:
        chosen.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=chosen).close()
    except OSError as error:
        raise UserError(f"Cannot write results into {chosen}: {error.strerror}.") from None
    return chosen


def save(results: BenchResults, directory: Path) -> None:
    """Write the JSON, the report and the chart."""
    data = json.dumps(results.as_json(), ensure_ascii=False, indent=2)
    write_atomically(directory / DATA, f"{data}\n".encode())
    write_atomically(directory / REPORT, report.markdown(results, CHART).encode())
    write_atomically(directory / CHART, chart(results))


def print_summary(results: BenchResults) -> None:
    rows = report.summary(results)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in rows[0]:
        table.add_column(name, justify="left" if name in report.NAMES else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(harmless, row.values()))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    for remark in report.remarks(results):
        console.print(harmless(remark), soft_wrap=True)


async def _conditions(engine: SearchEngine, folder: Path, model: str | None) -> dict[str, str]:
    conditions = {
        "folder": folder.name.encode(errors="replace").decode(),
        "date": f"{_now():%Y-%m-%d %H:%M}",
    }
    if model is not None:
        conditions["model"] = model
    status = await engine.status()
    search = f"words, and vectors for {status.vectors:,} of {status.passages:,} passages"
    conditions["search"] = search if status.vectors else "words only"
    return conditions


def _searchable(tasks: Sequence[Task], results: BenchResults) -> list[Task]:
    searchable = [task for task in tasks if task.expected_files]
    if not searchable:
        raise TaskMistakes("no task expects a file, so a search alone cannot be scored")
    if others := [task.id for task in tasks if not task.expected_files]:
        results.remarks.append(f"Left out, since they expect no file: {', '.join(others)}.")
    return searchable


async def _collect(runs: AsyncIterator[Run], count: int, results: BenchResults) -> None:
    """Collect the runs, with a line for each on stderr and, in a terminal, a bar below."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    console.print(harmless(" · ".join(f"{k}: {v}" for k, v in results.about.items())))
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        line = bar.add_task("", total=count)
        async for run in runs:
            results.runs.append(run)
            outcome = run.failure or f"F1 {run.score.f1:.2f}"
            console.print(harmless(f"{run.variant:<10} {run.verdict:<9} {run.task.id}: {outcome}"))
            bar.advance(line)


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC).astimezone()

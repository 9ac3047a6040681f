"""`threadlore bench` measures the bot on the operator's own questions."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    AsJson,
    Folder,
    print_json,
    with_setup,
)
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.setup import Setup

app = typer.Typer()


@app.command()
def bench(
    file: Annotated[typer.FileBinaryRead, typer.Argument(metavar="TASKS.yaml")],
    category: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only the tasks of this category. May be repeated."),
    ] = None,
    retrieval_only: Annotated[
        bool, typer.Option("--retrieval-only", help="Score the first search alone. Needs no key.")
    ] = False,
    min_f1: Annotated[
        float, typer.Option(min=0, max=1, help="Exit with 1 if Threadlore's mean F1 is below this.")
    ] = 0,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the results go. Default: bench/ in the home."),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Measure the bot on your own questions, beside the same model without it."""

    async def run(setup: "Setup") -> None:
        from adapters.terminal.text import harmless
        from bot.bench.run import REPORT, destination, measure, print_summary, save
        from core.learning.bench.tasks import TaskMistakes, parse_tasks, select

        try:
            tasks = select(parse_tasks(file.read()), category or ())
            directory = destination(setup, output)
            results = await measure(setup, tasks, retrieval_only)
        except TaskMistakes as error:
            raise UserError(harmless("\n".join(f"{file.name}: {m}" for m in error.args))) from None
        save(results, directory)
        if as_json:
            print_json(results.as_json())
        else:
            print_summary(results)
        print(f"Report: {directory / REPORT}", file=sys.stderr)
        total = results.total("retrieval" if retrieval_only else "threadlore")
        if total.failed == total.tasks:
            raise UserError("Every task failed.")
        if not total.f1 >= min_f1:
            raise UserError(f"The mean F1 is {total.f1:.4g}, which is below {min_f1:g}.")

    with_setup(folder, run)

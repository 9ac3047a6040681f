"""Shows on stderr how far a sync has come. Rich is loaded only once there is something to show."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar(title: str, show: bool) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that draws a progress bar, once there is something to do."""
    with ExitStack() as stack:

        @cache
        def shown() -> "Progress":
            return stack.enter_context(_bar(title))

        def advance(done: int, total: int) -> None:
            if show and total:
                bar = shown()
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance


def spinner(title: str) -> AbstractContextManager[object]:
    """Show that something goes on, for work that cannot be counted."""
    from rich.console import Console

    return Console(stderr=True).status(title)


def _bar(title: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    # While it shows, log lines are printed above it. They stay whole, to be copied or searched.
    console = Console(stderr=True, soft_wrap=True)
    columns = (TextColumn(title), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, redirect_stdout=False)
    bar.add_task(title)
    return bar

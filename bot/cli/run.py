"""`threadlore run` starts the service."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    Folder,
    with_setup,
)

if TYPE_CHECKING:
    import asyncio

    from bot.setup import Setup

app = typer.Typer()


@app.command()
def run(
    path: Annotated[Path | None, typer.Argument(metavar="FOLDER", show_default=False)] = None,
    folder: Folder = None,
) -> None:
    """Index and watch a folder, and answer on every platform that has tokens.

    With no tokens, chat in the terminal.
    """
    with_setup(path or folder, _serve, new_loop=_new_loop)


def _is_terminal_chat(setup: "Setup") -> bool:
    from bot.platforms import with_bot_token

    return not with_bot_token(setup.environment) and sys.stdin.isatty() and sys.stdout.isatty()


def _new_loop(setup: "Setup") -> "asyncio.AbstractEventLoop":
    """Make the faster loop, unless there is a prompt: uvloop leaves a terminal non-blocking."""
    import asyncio

    import uvloop

    return asyncio.new_event_loop() if _is_terminal_chat(setup) else uvloop.new_event_loop()


async def _serve(setup: "Setup") -> None:
    import asyncio
    import logging
    import signal

    import structlog

    from bot.logs import start_logs
    from bot.platforms import NO_TOKENS, with_bot_token
    from bot.service.service import open_service

    environment, log = setup.environment, structlog.get_logger()
    is_terminal_chat = _is_terminal_chat(setup)
    start_logs(logging.ERROR if is_terminal_chat else logging.INFO, environment.secrets)
    if not with_bot_token(environment):
        log.warning("no_platform", fix=NO_TOKENS)
    if not environment.has_claude:
        log.warning("no_api_key", fix="set ANTHROPIC_API_KEY; until then replies are passages")

    # After each query or send, the loop waits this long for a thread that renders or checks text.
    sys.setswitchinterval(0.001)
    stopped = asyncio.Event()
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGTERM, stopped.set)
    if not is_terminal_chat:
        loop.add_signal_handler(signal.SIGINT, stopped.set)
    async with open_service(setup) as service:

        async def converse() -> None:
            from bot import operator

            await service.desk.is_ready.wait()
            await operator.converse(service.desk, "chat", is_watching=True)

        tuning = asyncio.create_task(_spare_the_collector(service.desk.is_ready))
        main = asyncio.create_task(converse() if is_terminal_chat else service.watch_platforms())
        stopping = asyncio.create_task(stopped.wait())
        await asyncio.wait((main, stopping), return_when=asyncio.FIRST_COMPLETED)
        log.info("stopping")
        # A second Ctrl-C does not wait. The inbox keeps what was in flight.
        loop.remove_signal_handler(signal.SIGINT)
        stopping.cancel()
        tuning.cancel()
        if not main.cancel():
            main.result()


async def _spare_the_collector(is_ready: "asyncio.Event") -> None:
    """Keep what the start has loaded out of garbage collection, and collect less often.

    A full collection would otherwise walk every module of the SDKs, and stall all questions.
    Survivors move on after two collections, so that no young generation grows large.
    """
    import gc

    await is_ready.wait()
    gc.freeze()
    gc.set_threshold(50_000, 1)

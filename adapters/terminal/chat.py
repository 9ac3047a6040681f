"""A conversation in the terminal."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory
from rich.console import Console, Group
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner
from rich.text import Text

from adapters.terminal.text import harmless
from core.chat.progress import Checked, OnProgress, Progress, Thinking, ToolCall
from core.chat.turns import Turn

LEAVE = ("exit", "quit", "/exit", "/quit")


@dataclass(frozen=True, slots=True)
class Reply:
    """What the terminal shows for a question: the answer, and dim lines below it."""

    markdown: str
    last_line: str = ""


Ask = Callable[[str, OnProgress], Awaitable[Reply]]


async def chat(ask: Ask, heading: str, earlier: Sequence[Turn], history: Path) -> None:
    """Answer questions until the end of input. Ctrl-C drops the answer that is being written."""
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(harmless(heading), style="bold")
    console.print("Type help for commands, new for a new conversation. Ctrl-D leaves.", style="dim")
    if earlier:
        console.print("\nYour conversation goes on from here:", style="dim")
        for turn in earlier[-2:]:
            said = harmless(turn.text)
            console.print(f"> {said}" if turn.role == "user" else Markdown(said), style="dim")
    async for question in _questions(history):
        if question.lower() in LEAVE:
            return
        if question:
            await _answer(console, ask, question)


async def _questions(history: Path) -> AsyncIterator[str]:
    if not sys.stdin.isatty():
        while line := await asyncio.to_thread(sys.stdin.readline):
            yield line.strip()
        return
    prompt: PromptSession[str] = PromptSession("\n> ", history=FileHistory(history))
    while True:
        try:
            yield (await prompt.prompt_async()).strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


async def _answer(console: Console, ask: Ask, question: str) -> None:
    loop = asyncio.get_running_loop()
    with Live(console=console, transient=True, refresh_per_second=10) as live:
        display = _ProgressDisplay(live)
        asking = asyncio.ensure_future(ask(question, display.follow))
        loop.add_signal_handler(signal.SIGINT, asking.cancel)
        try:
            await asyncio.wait([asking])
        finally:
            loop.remove_signal_handler(signal.SIGINT)
            asking.cancel()
        display.end_thought()
    reply = Reply("Stopped.") if asking.cancelled() else asking.result()
    console.print(Markdown(harmless(reply.markdown)))
    if reply.last_line:
        console.print(f"\n{harmless(reply.last_line)}", style="dim", soft_wrap=True)


class _ProgressDisplay:
    """Shows the work on an answer.

    Thoughts and tool calls stay on the screen. The answer so far gives way to the whole.
    """

    def __init__(self, live: Live) -> None:
        self._live = live
        self._thought = self._checked = ""
        self._spinner = Spinner("dots", style="dim")
        self._show()

    def follow(self, progress: Progress) -> None:
        match progress:
            case Thinking(text=text):
                self._thought += harmless(text)
            case ToolCall():
                self.end_thought()
                call = harmless(f"• {progress.name} {progress.arguments}")
                self._live.console.print(call, style="cyan", overflow="ellipsis", no_wrap=True)
            case Checked(text=text):
                self.end_thought()
                self._checked = harmless(text)
        self._show()

    def end_thought(self) -> None:
        if thought := self._thought.strip():
            self._live.console.print(thought, style="dim italic")
        self._thought = ""

    def _show(self) -> None:
        group = Group(Markdown(self._checked), self._spinner)
        if self._thought:
            group = Group(Text(self._thought.strip(), style="dim italic"), group)
        self._live.update(group)

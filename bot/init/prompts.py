"""Asks the operator for text, and for people and channels by name."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import typer

from bot.access.labels import full_label
from bot.access.name_lookup import Ambiguous, Kinds, NameLookup, open_lookup, split_names
from bot.cli.common import print_text
from bot.errors import UserError
from bot.setup import Setup
from core.chat.names import Named

T = TypeVar("T")


def ask(question: str, required: bool = False, hidden: bool = False) -> str:
    default = None if required else ""
    return str(typer.prompt(question, default, hide_input=hidden, show_default=False)).strip()


@contextmanager
def optional() -> Iterator[None]:
    """Skip the block's questions if a script's input has ended. At a terminal, Ctrl-C stops."""
    try:
        yield
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        print()


def ask_names(setup: Setup, question: str, kinds: Kinds, platform: str = "") -> list[Named]:
    """Ask for names or ids until each means one person or place. Enter gives an empty list."""

    async def find_each(lookup: NameLookup) -> list[Named | Ambiguous]:
        found: list[Named | Ambiguous] = []
        for text in typed:
            try:
                found.append(await lookup.find(text, kinds, platform))
            except Ambiguous as several:
                found.append(several)
        return found

    while typed := split_names(ask(question)):
        try:
            found = look_up(setup, find_each)
        except UserError as error:
            print_text(str(error))
            continue
        chosen = [one if isinstance(one, Named) else _pick(one) for one in found]
        if None not in chosen:
            return list({one.id: one for one in chosen if one}.values())
    return []


def describe(setup: Setup, ids: Sequence[str], kinds: Kinds) -> list[Named]:
    """Look up the names of ids."""

    async def describe_each(lookup: NameLookup) -> list[Named]:
        return [await lookup.describe(identifier, kinds) for identifier in ids]

    return look_up(setup, describe_each) if ids else []


def look_up(setup: Setup, work: Callable[[NameLookup], Awaitable[T]]) -> T:
    """Ask the platforms afresh, since the operator may just have invited the bot somewhere."""

    async def run() -> T:
        async with open_lookup(setup.environment) as lookup:
            return await work(lookup)

    return asyncio.run(run())


def _pick(several: Ambiguous) -> Named | None:
    numbered = {str(number): one for number, one in enumerate(several.matches, 1)}
    print_text(f"{several.text} could mean any of these:")
    for number, one in numbered.items():
        print_text(f"{number:>4}  {full_label(one)}, {one.id}")
    return numbered.get(ask("Its number (Enter goes back)"))

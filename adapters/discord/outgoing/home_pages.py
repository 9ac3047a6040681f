"""Lays a dashboard out as the components of a message, on as many pages as the limits need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

import discord
from discord import ui

from adapters.discord.outgoing.markup import DISCORD
from core.chat.dashboard import Button, Dashboard, Item
from core.chat.rendering.splitting import utf16_length

PREFIX = "home"
"""The id of each button is this, the page to show next and the dashboard's own id for it."""
PAGE_TEXT = 3700
PAGE_COMPONENTS = 36
"""Of a message's 4,000 characters and 40 components, some are left for the notice and the pager."""
PART = PAGE_TEXT - 100
HEADING = "### "
STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.success,
    "danger": discord.ButtonStyle.danger,
}


@dataclass(frozen=True, slots=True)
class _Piece:
    """Text that is never divided between pages, with its buttons."""

    heading: str
    text: str
    buttons: Sequence[Button]

    def components(self, page: int) -> list["ui.Item[Any]"]:
        buttons = [_button(button, page) for button in self.buttons]
        if len(buttons) == 1:
            return [ui.Section(self.text, accessory=buttons[0])]
        text: ui.Item[Any] = ui.TextDisplay(self.text)
        return [text, ui.ActionRow(*buttons), ui.Separator()] if buttons else [text]

    @property
    def size(self) -> int:
        """How many components it takes, the nested ones included."""
        return {0: 1, 1: 3}.get(len(self.buttons), 3 + len(self.buttons))


def layout(dashboard: Dashboard, page: int) -> ui.LayoutView:
    """Lay out one page, counted from 0. Past the end, that is the last."""
    pages = _pages(list(_pieces(dashboard)))
    page = min(page, len(pages) - 1)
    view = ui.LayoutView(timeout=None)
    for text in Item(dashboard.notice).parts(DISCORD, PART):
        view.add_item(ui.TextDisplay(text))
    heading = ""
    for piece in pages[page]:
        if piece.heading != heading:
            heading = piece.heading
            view.add_item(ui.TextDisplay(HEADING + heading))
        for component in piece.components(page):
            view.add_item(component)
    if turns := list(_pager(pages, page)):
        view.add_item(ui.ActionRow(*turns))
    view.stop()  # Or the SDK keeps it for ever, to hand it clicks.
    return view


def clicked(custom_id: str) -> tuple[int, str] | None:
    """Return the page and the dashboard's id for a button, or None if it is no dashboard's."""
    match custom_id.split(":", 2):
        case [prefix, page, button] if prefix == PREFIX and page.isdecimal():
            return int(page), button
    return None


def _pieces(dashboard: Dashboard) -> Iterator[_Piece]:
    for section in dashboard.sections:
        for item in section.items:
            *first, last = _parts(item)
            yield from (_Piece(section.heading, text, ()) for text in first)
            yield _Piece(section.heading, last, item.buttons)


def _parts(item: Item) -> list[str]:
    return [f"-# {part}" if item.is_small else part for part in item.parts(DISCORD, PART)]


def _pages(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    """Fill pages in order. A section that fits on one page is not divided."""
    pages: list[list[_Piece]] = [[]]
    for _, group in groupby(pieces, attrgetter("heading")):
        section = list(group)
        for run in [section] if _fits(section) else [[piece] for piece in section]:
            if not _fits([*pages[-1], *run]):
                pages.append([])
            pages[-1] += run
    return pages


def _fits(page: Sequence[_Piece]) -> bool:
    headings = {HEADING + piece.heading for piece in page}
    texts = [*headings, *(piece.text for piece in page)]
    components = len(headings) + sum(piece.size for piece in page)
    return sum(map(utf16_length, texts)) <= PAGE_TEXT and components <= PAGE_COMPONENTS


def _pager(pages: Sequence[Sequence[_Piece]], page: int) -> Iterator["ui.Button[Any]"]:
    if page:
        yield _button(Button("", "Back"), page - 1)
    if page + 1 < len(pages):
        label = f"Page {page + 2} of {len(pages)}: {pages[page + 1][0].heading}"
        yield _button(Button("", label), page + 1)


def _button(button: Button, page: int) -> "ui.Button[Any]":
    custom_id = f"{PREFIX}:{page}:{button.id}"
    return ui.Button(label=button.label, style=STYLES[button.style], custom_id=custom_id)

"""Lays a dashboard out as the components of a message, on as many pages as the limits need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import discord
from discord import ui

from adapters.discord.markup import DISCORD
from core.chat.dashboard import Button, Dashboard, Item
from core.chat.rendering.markdown import render
from core.chat.rendering.splitting import utf16_length

PREFIX = "home"
"""The id of each button is this, the page to show next and the dashboard's own id for it."""
PAGE_TEXT = 3700
PAGE_COMPONENTS = 35
"""Of a message's 4,000 characters and 40 components, some are left for the notice and the pager."""
PART = PAGE_TEXT - 100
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

    @property
    def components(self) -> int:
        return 2 + len(self.buttons) if self.buttons else 1


def layout(dashboard: Dashboard, page: int) -> ui.LayoutView:
    """Lay out one page, counted from 0. Past the end, that is the last."""
    pages = _pages(list(_pieces(dashboard)))
    page = min(page, len(pages) - 1)
    view = ui.LayoutView(timeout=None)
    for text in render(dashboard.notice, DISCORD, PART):
        view.add_item(ui.TextDisplay(text))
    heading = ""
    for piece in pages[page]:
        text = piece.text if piece.heading == heading else f"### {piece.heading}\n{piece.text}"
        heading = piece.heading
        buttons = [_button(button, page) for button in piece.buttons]
        if len(buttons) == 1:
            view.add_item(ui.Section(text, accessory=buttons[0]))
        else:
            view.add_item(ui.TextDisplay(text))
            if buttons:
                view.add_item(ui.ActionRow(*buttons))
    if turns := list(_pager(pages, page)):
        view.add_item(ui.Separator())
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
    return [f"-# {part}" if item.is_small else part for part in render(item.text, DISCORD, PART)]


def _pages(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    pages: list[list[_Piece]] = [[]]
    for piece in pieces:
        if not _fits([*pages[-1], piece]):
            pages.append([])
        pages[-1].append(piece)
    return pages


def _fits(page: Sequence[_Piece]) -> bool:
    texts = [piece.text for piece in page] + list({f"### {piece.heading}\n" for piece in page})
    components = sum(piece.components for piece in page)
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

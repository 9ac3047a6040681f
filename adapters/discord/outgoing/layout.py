"""Lays out a post for Discord: a wide table as a picture, and its sources in small print."""

from dataclasses import replace

from adapters.discord.outgoing.markup import DISCORD
from adapters.discord.outgoing.message_payloads import PART
from core.chat.posts import File, Post
from core.chat.rendering.markdown import render, split_at_tables
from core.chat.rendering.splitting import utf16_length
from core.chat.rendering.tables import Table, aligned

SMALL = "-# "


def lay_out(markdown: str, small_print: str) -> list[Post]:
    """Return a part for each message. Files stand under the text, so a picture ends its message."""
    parts: list[Post] = []
    waiting: list[str] = []
    for stretch in split_at_tables(markdown):
        if isinstance(stretch, str):
            waiting.append(stretch)
        elif files := _as_files(stretch):
            *earlier, last = _render(waiting) or [Post("")]
            parts += [*earlier, replace(last, attachments=files)]
            waiting = []
        else:
            waiting.append(stretch.markdown)
    parts += _render(waiting)
    for text in _in_small_print(small_print):
        joined = f"{parts[-1].text}\n{text}" if parts and not parts[-1].attachments else ""
        if joined and utf16_length(joined) <= PART:
            parts[-1] = replace(parts[-1], text=joined)
        else:
            parts.append(Post(text))
    return parts


def _render(stretches: list[str]) -> list[Post]:
    return [Post(text) for text in render("\n".join(stretches), DISCORD, PART)]


def _in_small_print(markdown: str) -> list[str]:
    # Each line gets longer, though none by as much as half.
    texts = render(markdown, DISCORD, PART * 2 // 3)
    return ["\n".join(SMALL + line for line in text.split("\n") if line) for text in texts]


def _as_files(table: Table) -> tuple[File, ...]:
    """Return a table's pictures and its text, or nothing if it is better shown in the message."""
    if table.fits_columns:
        return ()
    # Imported here, because it loads Pillow and Matplotlib.
    from core.chat.rendering.table_picture import pictures

    drawn = pictures(table)
    if not drawn:
        return ()
    described = f"A table of {', '.join(table.texts[0])}. Its text is in table.txt."
    text = "\n".join([*aligned(table.texts, table.right), ""]).encode()
    images = [File(f"table-{number}.png", png, described) for number, png in enumerate(drawn, 1)]
    return (*images, File("table.txt", text))

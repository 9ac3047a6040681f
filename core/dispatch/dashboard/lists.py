"""Writes a dashboard's lists, each of which is cut short and then says where the rest is."""

from collections.abc import Sequence

from core.chat.dashboard import Item

LISTED = 5
LONGEST_PATH = 100


def bullets(lines: Sequence[str], where_rest: str, most: int = LISTED) -> list[Item]:
    """List the first of some lines of Markdown."""
    text = "\n".join(f"- {line}" for line in lines[:most])
    return [Item(text), *rest(len(lines) - most, where_rest)] if lines else []


def rest(more: int, where_rest: str) -> list[Item]:
    """Say how many entries were left out, if any were."""
    return [Item(f"And {more:,} more. {where_rest}", is_small=True)] if more > 0 else []

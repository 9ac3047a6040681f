"""A dashboard, which is a page that one person alone sees, and the optional ability to show one."""

from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from core.chat.rendering.markdown import Dialect, render


@dataclass(frozen=True, slots=True)
class Button:
    """A click on it comes back as a `DashboardRequest`."""

    id: str
    """At most 64 characters, and unique in its dashboard. The platform does not look into it."""
    label: str
    style: Literal["plain", "primary", "danger"] = "plain"


@dataclass(frozen=True, slots=True)
class Item:
    """Some Markdown, with the buttons that act on it."""

    text: str
    buttons: tuple[Button, ...] = ()
    is_small: bool = False

    def parts(self, dialect: Dialect, limit: int) -> list[str]:
        """Render it without blank lines, which would part an item more than its neighbours."""
        return [part.replace("\n\n", "\n") for part in render(self.text, dialect, limit)]


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    """The bot's own words, as plain text. It may be empty."""
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Dashboard:
    sections: tuple[Section, ...]
    notice: str = ""
    """One line of Markdown that says what the last click did."""


@runtime_checkable
class ShowsDashboards(Protocol):
    """A platform on which a person can open a dashboard."""

    async def show_dashboard(self, person: str, dashboard: Dashboard) -> None:
        """Replace the dashboard that a person has opened. Showing it again is no error."""

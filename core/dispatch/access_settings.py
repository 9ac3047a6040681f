"""The settings that say who may see what, and where."""

from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, NonNegativeFloat, model_validator

from core.options import Options

SLACK_PEOPLE = ("slack:U", "slack:W")


def _id(value: str) -> str:
    platform, _, rest = value.partition(":")
    looks_right = {
        "slack": rest.isalnum() and rest.isupper() and rest[:1].isalpha(),
        "discord": rest.isdigit(),
        "discord-role": rest.isdigit(),
    }
    if not (rest.isascii() and looks_right.get(platform)):
        raise ValueError(
            f'"{value}" is not an id. Use the id, not the name: "slack:U0LEAD", "slack:C0OPS", '
            '"discord:4711" or "discord-role:815"'
        )
    return value


def _place(value: str) -> str:
    """An entry for a person or a role would apply nowhere, and so would narrow nothing."""
    if is_group(value) or value.startswith(SLACK_PEOPLE):
        raise ValueError(f'"{value}" is not a server, workspace or channel')
    return value


def _people(value: str) -> str:
    if platform_of(value) == "slack" and not (is_group(value) or value.startswith(SLACK_PEOPLE)):
        raise ValueError(f'"{value}" is not a person or a user group')
    return value


def _path(value: str) -> str:
    path = PurePosixPath(value.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError(f'"{value}" is not a path inside the folder. Write it like "hr/pay"')
    return path.as_posix()


Id = Annotated[str, AfterValidator(_id)]
Place = Annotated[Id, AfterValidator(_place)]
People = Annotated[Id, AfterValidator(_people)]
FolderPath = Annotated[str, AfterValidator(_path)]


class Served(Options):
    """A Discord server is served only when listed. Slack's workspace always is.

    What a channel's entry leaves out, it takes from its server's or workspace's.
    """

    place: Place
    """A server, workspace or channel."""
    paths: list[FolderPath] | None = None
    """All that is seen there, and in its members' direct messages. Leave it out for everything."""
    guests: bool = False
    """Answer guests and people from other organisations."""
    shared: bool = False
    """Answer in channels that are shared with another organisation."""
    daily_usd: NonNegativeFloat | None = None
    """The most that answers there may cost in a day."""
    owner: People | None = None
    """The person whom "Ask a person" notifies."""
    answer_all: bool = False
    """Answer every question without a mention, and stay silent when there is no evidence."""

    @model_validator(mode="after")
    def _owner_is_there(self) -> Self:
        owner = self.owner
        if owner and (is_group(owner) or platform_of(owner) != platform_of(self.place)):
            raise ValueError(f"the owner must be a person on {platform_of(self.place)}")
        return self


class Restricted(Options):
    """A path that is hidden everywhere except here."""

    path: FolderPath
    """A file or folder, relative to the shared folder."""
    channels: tuple[Place, ...] = ()
    """The channels that see it."""
    people: tuple[People, ...] = ()
    """The people, user groups and roles that see it in their direct messages."""


class AccessOptions(Options):
    approvers: tuple[People, ...] = ()
    """The people, user groups and roles who decide on cards and notes."""
    report_channels: tuple[Place, ...] = ()
    """Where the weekly report and warnings are posted."""
    served: tuple[Served, ...] = ()
    restricted: tuple[Restricted, ...] = ()

    @model_validator(mode="after")
    def _each_place_once(self) -> Self:
        places = [served.place for served in self.served]
        if twice := {place for place in places if places.count(place) > 1}:
            raise ValueError(f"[[served]] lists {min(twice)} twice. Merge the two entries")
        return self


def platform_of(identifier: str) -> str:
    return identifier.partition(":")[0]


def is_group(identifier: str) -> bool:
    return identifier.startswith(("slack:S", "discord-role:"))

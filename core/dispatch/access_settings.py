"""The settings that say who may see what, and where."""

from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, NonNegativeFloat, NonNegativeInt, model_validator

from core.chat.platform_ids import (
    example_forms,
    is_group,
    is_id,
    may_be_person,
    may_be_place,
    platform_of,
)
from core.options import Options


def _id(value: str) -> str:
    if not is_id(value):
        examples = [f'"{example}"' for example in example_forms()]
        raise ValueError(
            f'"{value}" is not an id. Use the id, not the name: '
            f"{', '.join(examples[:-1])} or {examples[-1]}"
        )
    return value


def _place(value: str) -> str:
    """Refuse a person or a role, whose entry would apply nowhere and so would narrow nothing."""
    if not may_be_place(value):
        raise ValueError(f'"{value}" is not a server, workspace or channel')
    return value


def _people(value: str) -> str:
    if not (may_be_person(value) or is_group(value)):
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
    """A place where the bot answers, and on what terms.

    A Discord server is served only when listed. Slack's workspace always is.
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
    send_files: bool = False
    """Send a document's own file to whoever asks. It can hold more than its indexed text."""
    index_history: bool = False
    """Make what people say there searchable."""
    history_days: NonNegativeInt = 90
    """How far back earlier messages are fetched, within `chat.retention_days`."""
    history_from: tuple[Place, ...] = ()
    """Other servers or workspaces whose public channels' history is seen there."""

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
    """Who approves, where reports go, where the bot answers and which paths are restricted."""

    approvers: tuple[People, ...] = ()
    """The people, user groups and roles who decide on cards and notes."""
    report_channels: tuple[Place, ...] = ()
    """Where the weekly report and warnings are posted."""
    served: tuple[Served, ...] = ()
    restricted: tuple[Restricted, ...] = ()

    @property
    def indexes_history(self) -> bool:
        """Whether channel history is turned on anywhere."""
        return any(served.index_history for served in self.served)

    @property
    def grants(self) -> dict[str, set[str]]:
        """For each restricted path, the channels and people that any of its entries names."""
        grants: dict[str, set[str]] = {}
        for entry in self.restricted:
            grants.setdefault(entry.path, set()).update(entry.channels, entry.people)
        return grants

    @model_validator(mode="after")
    def _each_place_once(self) -> Self:
        places = [served.place for served in self.served]
        twice = {place for place in places if places.count(place) > 1}
        if twice:
            raise ValueError(f"[[served]] lists {min(twice)} twice. Merge the two entries")
        return self

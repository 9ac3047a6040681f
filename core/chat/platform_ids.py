"""Describes each chat platform's ids: their form, and which are people, groups and places.

A new platform gets an entry here and one in `bot/platforms.py`. No other module outside its adapter
needs to know its name.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class PlatformIds:
    """How one platform's ids are written, always with a prefix: `slack:U0LEAD`."""

    name: str
    pattern: str
    """A regular expression for any id, prefix included."""
    person_prefixes: tuple[str, ...]
    group_prefixes: tuple[str, ...]
    """How the ids of user groups or roles start."""
    people_look_like_places: bool
    """Whether an id that may be a person's may be a channel's too."""
    workspace_word: str
    """What the platform calls the place that holds its channels."""
    workspace_pattern: str
    """A regular expression for the id of such a place."""
    always_served: bool
    """Whether a workspace is served without a `[[served]]` entry.

    That is safe only where installing the bot takes an administrator of the operator's own team.
    """
    example_person: str
    example_channel: str
    example_forms: tuple[str, ...]
    """The examples for someone who wrote something that is not an id."""


SLACK_PEOPLE = ("slack:U", "slack:W")
SLACK_IDS = PlatformIds(
    name="slack",
    pattern=r"slack:[A-Z][A-Z0-9]*",
    person_prefixes=SLACK_PEOPLE,
    group_prefixes=("slack:S",),
    people_look_like_places=False,
    workspace_word="workspace",
    workspace_pattern=r"slack:T\w+",
    always_served=True,
    example_person="slack:U0LEAD",
    example_channel="slack:C0OPS",
    example_forms=("slack:U0LEAD", "slack:C0OPS"),
)
DISCORD_IDS = PlatformIds(
    name="discord",
    pattern=r"discord(-role)?:[0-9]+",
    person_prefixes=("discord:",),
    group_prefixes=("discord-role:",),
    people_look_like_places=True,
    workspace_word="server",
    workspace_pattern=r"discord:\d+",
    always_served=False,  # Anyone can invite the bot to a server.
    example_person="discord:4711",
    example_channel="discord:3001",
    example_forms=("discord:4711", "discord-role:815"),
)
PLATFORM_IDS = {ids.name: ids for ids in (SLACK_IDS, DISCORD_IDS)}
ALWAYS_SERVED = tuple(name for name, ids in PLATFORM_IDS.items() if ids.always_served)


def is_id(text: str) -> bool:
    """Whether the text has the form of an id on some platform."""
    return any(re.fullmatch(ids.pattern, text) for ids in PLATFORM_IDS.values())


def platform_of(identifier: str) -> str:
    """Return the name of an id's platform: `discord` for `discord:1` and for `discord-role:1`."""
    for ids in PLATFORM_IDS.values():
        if identifier.startswith(ids.group_prefixes):
            return ids.name
    return identifier.partition(":")[0]


def is_group(identifier: str) -> bool:
    """Whether the id is that of a user group or a role."""
    return any(identifier.startswith(ids.group_prefixes) for ids in PLATFORM_IDS.values())


def may_be_person(identifier: str) -> bool:
    """Whether the id has a form that one person's id can have."""
    if not is_id(identifier) or is_group(identifier):
        return False
    return identifier.startswith(PLATFORM_IDS[platform_of(identifier)].person_prefixes)


def may_be_place(identifier: str) -> bool:
    """Whether the id has a form that a workspace's, a server's or a channel's id can have."""
    if not is_id(identifier) or is_group(identifier):
        return False
    ids = PLATFORM_IDS[platform_of(identifier)]
    return ids.people_look_like_places or not may_be_person(identifier)


def with_platform(bare: str) -> str:
    """Prefix an id with the first platform whose form it has. Other text comes back unchanged."""
    for name in PLATFORM_IDS:
        if is_id(f"{name}:{bare}"):
            return f"{name}:{bare}"
    return bare


def workspaces_in(text: str) -> list[str]:
    """Find the ids in a text that have the form of a workspace's or a server's."""
    pattern = "|".join(ids.workspace_pattern for ids in PLATFORM_IDS.values())
    return [match[0] for match in re.finditer(pattern, text)]


def example_person(platform: str) -> str:
    """Return a made-up id of a person on that platform, or an ellipsis if it has no ids."""
    return PLATFORM_IDS[platform].example_person if platform in PLATFORM_IDS else "…"


def example_people() -> list[str]:
    """Return a made-up id of a person on each platform."""
    return [ids.example_person for ids in PLATFORM_IDS.values()]


def example_channels() -> list[str]:
    """Return a made-up id of a channel on each platform."""
    return [ids.example_channel for ids in PLATFORM_IDS.values()]


def example_forms() -> list[str]:
    """Return made-up ids that show the forms that ids take."""
    return [example for ids in PLATFORM_IDS.values() for example in ids.example_forms]

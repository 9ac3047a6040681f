"""Finds out who can read a Slack channel."""

import contextlib
from collections.abc import Sequence

from adapters.slack.api import SlackClient, bare, pages, qualified
from adapters.slack.directory import SlackDirectory
from core.chat.platform import Gone
from core.chat.platform_ids import is_group

MOST_LOOKED_UP = 30


async def among(
    api: SlackClient, directory: SlackDirectory, channel: str, names: Sequence[str]
) -> list[str]:
    """Return those of these people, and of these groups' people, who can read a channel."""
    people = [bare(name) for name in names if not is_group(name)]
    for group in filter(is_group, names):
        people += sorted(await directory.group_members(bare(group)))
    people = list(dict.fromkeys(people))
    if not (await directory.channel(channel)).private:
        return await _full_members(directory, people[:MOST_LOOKED_UP])
    joined: set[object] = set()
    async for page in pages(api.web.conversations_members, "members", channel=channel):
        joined.update(page)
    return [qualified(user) for user in people if user in joined]


async def _full_members(directory: SlackDirectory, users: Sequence[str]) -> list[str]:
    """Leave out guests, who cannot read a public channel that they were not invited to."""
    found = []
    for person in map(qualified, users):
        with contextlib.suppress(Gone):
            if not (await directory.person(person, ())).guest:
                found.append(person)
    return found

"""Checks that the bot can read the history of the channels that have `index_history`."""

from collections import defaultdict
from collections.abc import Sequence

from core.chat.channel_history import JoinedChannel, history_reader_of
from core.chat.platform import Finding, Platform, PlatformError, Unavailable
from core.chat.platform_ids import platform_of
from core.dispatch.access_gate import Gate
from core.dispatch.access_settings import AccessOptions

MOST_NAMED = 10
JOIN = "Invite the bot to the channel, or let its role view the channel."


async def check_history(platform: Platform, access: AccessOptions) -> list[Finding]:
    """Say, for each entry of a platform that has it on, which channels are indexed and why not."""
    places = [
        served.place
        for served in access.served
        if served.index_history and platform_of(served.place) == platform.name
    ]
    if not places:
        return []
    subject = f"{platform.name.title()} history"
    reader = history_reader_of(platform)
    if reader is None:
        return [Finding(subject, "this platform cannot read it", "Remove `index_history`.")]
    try:
        joined = await reader.channels()
    except Unavailable as error:
        return [Finding(subject, str(error), "Try again.")]
    except PlatformError as error:
        return [Finding(subject, "the bot cannot list its channels", str(error))]
    gate = Gate(access)
    return [finding for place in places for finding in _check_place(gate, place, joined)]


def _check_place(gate: Gate, place: str, joined: Sequence[JoinedChannel]) -> list[Finding]:
    subject = f"History of {place}"
    there = [one for one in joined if place in (one.address.channel_id, one.facts.place)]
    if not there:
        return [Finding(subject, "the bot is in no such channel", JOIN)]
    by_problem = defaultdict(list)
    for channel in there:
        if gate.history_terms(channel.address, channel.facts):
            by_problem[channel.problem].append(channel)
    if not by_problem and all(channel.facts.shared for channel in there):
        fix = "Set `shared = true` in its entry, if that organisation may get answers."
        return [Finding(subject, "it is shared with another organisation, so it is left out", fix)]
    return [
        Finding(subject, f"the bot {'cannot' if problem else 'can'} read {_named(some)}", problem)
        for problem, some in by_problem.items()
    ]


def _named(channels: Sequence[JoinedChannel]) -> str:
    names = ", ".join(f"#{channel.name}" for channel in channels[:MOST_NAMED])
    others = len(channels) - MOST_NAMED
    return f"{names} and {others} more" if others > 0 else names

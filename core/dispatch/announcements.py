"""Finds where to post what nobody asked for: the report channels and the approvers."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import structlog

from core.access import Scope
from core.chat.events import Address
from core.chat.platform import BadToken, Platform, Refused, Unavailable
from core.chat.platform_ids import is_group, platform_of
from core.dispatch.access_gate import Denied, Gate
from core.dispatch.access_settings import AccessOptions

log = structlog.get_logger()


def report_addresses(access: AccessOptions, platforms: Collection[str]) -> list[Address]:
    """List the report channels that are on one of these platforms."""
    return [
        Address(platform_of(channel), channel.partition(":")[2])
        for channel in access.report_channels
        if platform_of(channel) in platforms
    ]


async def report_channels(gate: Gate, platform: Platform) -> list[tuple[Address, Scope]]:
    """List a platform's report channels, each with what may be shown there.

    Raises `Unavailable` if the platform cannot say now.
    """
    found = []
    for address in report_addresses(gate.options, [platform.name]):
        try:
            found.append((address, await gate.scope_of(platform, address)))
        except (Denied, Refused) as error:
            log.error("report_channel_closed", channel=address.channel_id, cause=str(error))
    return found


async def approver_directs(gate: Gate, platform: Platform) -> list[tuple[Address, Scope]]:
    """List the approvers' direct conversations, each with its scope. A group has none."""
    found = []
    for approver in gate.options.approvers:
        if platform_of(approver) != platform.name or is_group(approver):
            continue
        try:
            address = await platform.direct_address(approver)
            asker = await gate.authorize(platform, address, approver, direct=True)
            found.append((address, asker.scope))
        except (Denied, Refused) as error:
            log.warning("approver_unreachable", approver=approver, cause=str(error))
    return found


@contextmanager
def unless_down(platform: Platform) -> Iterator[None]:
    """Skip the rest of a block if the platform is down, so that it holds up no other."""
    try:
        yield
    except (BadToken, Unavailable) as error:
        log.warning("platform_passed_over", platform=platform.name, cause=str(error))

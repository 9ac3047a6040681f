"""Posts that nobody asked for: to the report channels, and to approvers directly."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from core.access import Scope
from core.chat.events import Address
from core.chat.platform import BadToken, Platform, Refused, Unavailable
from core.dispatch.access_gate import Denied
from core.dispatch.access_settings import is_group, platform_of
from core.dispatch.desk import Desk

log = structlog.get_logger()


def report_addresses(desk: Desk) -> list[Address]:
    """The report channels on the platforms that this service has joined."""
    return [
        Address(platform_of(channel), channel.partition(":")[2])
        for channel in desk.gate.options.report_channels
        if platform_of(channel) in desk.platforms
    ]


async def report_channels(desk: Desk, platform: Platform) -> list[tuple[Address, Scope]]:
    """Each with what may be shown there. Raises `Unavailable` if the platform cannot say now."""
    found = []
    for address in report_addresses(desk):
        if address.platform != platform.name:
            continue
        try:
            found.append((address, await desk.gate.scope_of(platform, address)))
        except (Denied, Refused) as error:
            log.error("report_channel_closed", channel=address.channel_id, cause=str(error))
    return found


async def approver_directs(desk: Desk, platform: Platform) -> list[tuple[Address, Scope]]:
    """The same for the approvers who are named one by one. A group has no direct messages."""
    found = []
    for approver in desk.gate.options.approvers:
        if platform_of(approver) != platform.name or is_group(approver):
            continue
        try:
            address = await platform.direct_address(approver)
            asker = await desk.gate.authorize(platform, address, approver, direct=True)
            found.append((address, asker.scope))
        except (Denied, Refused) as error:
            log.warning("approver_unreachable", approver=approver, cause=str(error))
    return found


@contextmanager
def unless_down(platform: Platform) -> Iterator[None]:
    """Passes over a platform that is down, so that it holds up no other."""
    try:
        yield
    except (BadToken, Unavailable) as error:
        log.warning("platform_passed_over", platform=platform.name, cause=str(error))

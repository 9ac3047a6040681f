"""Posts that nobody asked for: to the report channels, and to approvers directly."""

import structlog

from core.access import Scope
from core.chat.events import Address
from core.chat.platform import BadToken, Refused
from core.dispatch.desk import Desk
from core.dispatch.gate import Denied
from core.dispatch.places import is_group, platform_of

log = structlog.get_logger()


def report_addresses(desk: Desk) -> list[Address]:
    """The report channels on the platforms that this service has joined."""
    return [
        Address(platform_of(channel), channel.partition(":")[2])
        for channel in desk.gate.options.report_channels
        if platform_of(channel) in desk.platforms
    ]


async def report_channels(desk: Desk) -> list[tuple[Address, Scope]]:
    """Each with what may be shown there. Raises `Unavailable` if a platform cannot say for now."""
    found = []
    for address in report_addresses(desk):
        try:
            found.append(
                (address, await desk.gate.scope_of(desk.platforms[address.platform], address))
            )
        except (BadToken, Denied, Refused) as error:
            log.error("report_channel_closed", channel=address.channel_id, cause=str(error))
    return found


async def approver_directs(desk: Desk) -> list[tuple[Address, Scope]]:
    """The same for the approvers who are named one by one. A group has no direct messages."""
    found = []
    for approver in desk.gate.options.approvers:
        platform = desk.platforms.get(platform_of(approver))
        if platform is None or is_group(approver):
            continue
        try:
            address = await platform.direct_address(approver)
            found.append(
                (address, (await desk.gate.admit(platform, address, approver, True)).scope)
            )
        except (BadToken, Denied, Refused) as error:
            log.warning("approver_unreachable", approver=approver, cause=str(error))
    return found

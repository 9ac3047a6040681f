"""A message that someone puts to the bot from its menu, which a platform offers everywhere."""

from dataclasses import replace

import structlog

from core.chat.events import Message, Referral, derived_id
from core.chat.platform import Platform, Refused
from core.dispatch.access_gate import Denied, Gate
from core.dispatch.platform_chat import PlatformChat

log = structlog.get_logger()


async def on_referral(gate: Gate, chat: PlatformChat, referral: Referral) -> None:
    """Ask about the message in its own thread, or else in the person's direct conversation.

    Either way, nobody reads the message or the answer who could not read the message before.
    """
    asked = referral.message
    if not asked.direct and await _is_answered_there(gate, chat.platform, asked):
        await chat.accept(replace(asked, id=derived_id(asked.quoted[0].original, asked.id)))
        return
    try:
        address = await chat.platform.direct_address(asked.author)
    except Refused as error:
        log.warning("referral_unanswered", cause=str(error))
        return
    forwarded = tuple(replace(quoted, original="") for quoted in asked.quoted)
    await chat.accept(replace(asked, address=address, direct=True, quoted=forwarded))


async def _is_answered_there(gate: Gate, platform: Platform, asked: Message) -> bool:
    try:
        await gate.authorize(platform, asked.address, asked.author, False, asked.outside)
        return (await platform.channel(asked.address)).joined
    except (Denied, Refused):
        return False

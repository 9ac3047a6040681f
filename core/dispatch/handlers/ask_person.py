"""The "Ask a person" button, which calls the place's owner, or else the approvers."""

from contextlib import suppress
from dataclasses import replace

import structlog

from core.chat.events import Address
from core.chat.platform import KnowsMembers, Platform, Refused
from core.chat.platform_ids import is_group, platform_of
from core.chat.posts import Post
from core.chat.rendering.quoting import quoted
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Asker, Gate
from core.memory.history.exchanges import Exchange
from core.store.database import Database

MOST_APPROVERS = 10
IN_PRIVATE = (
    "Nobody else can see this conversation, so I can't pass it on. "
    "Ask me in a channel, where I can call a person for you."
)
NOBODY_SET = (
    "Nobody is set to answer here: no owner and no other approver can see this conversation. "
    "My operator can name an `owner`."
)

log = structlog.get_logger()


async def call_owner(
    db: Database,
    gate: Gate,
    platform: Platform,
    reply: QueuedPost,
    exchange: Exchange,
    caller: Asker,
) -> None:
    """Call a person to an answer's thread, once however many people click, or say why not."""
    key = PostKey(PostKind.ASK_PERSON, exchange.id)
    if await outbox.get(db, key):
        return
    wish = f"{quoted(caller.name)} would like a person to answer"
    if caller.owner and await _can_read(platform, reply.address, caller.owner):
        posts = [(reply.address, Post(f"{wish} this.", ping=caller.owner))]
    elif exchange.is_direct:
        posts = []
    else:
        approvers = await _approvers_who_read(gate, platform, reply.address, caller)
        link = await platform.link(reply.address, (await outbox.messages(db, reply))[0])
        posts = await _calls_to(platform, approvers, reply.address, wish, link)
    if not posts:
        # Under another key, so that the button works once somebody is set.
        notice = Post(IN_PRIVATE if exchange.is_direct else NOBODY_SET)
        await outbox.put(db, replace(key, part="nobody"), reply.address, notice, caller.id)
    async with db.transaction() as tx:
        for number, (address, post) in enumerate(posts):
            await outbox.put(tx, replace(key, part=str(number or "")), address, post, caller.id)


async def _can_read(platform: Platform, thread: Address, owner: str) -> bool:
    """Whether a mention would reach the owner. In doubt, it is tried."""
    channel = replace(thread, thread=None)  # A mention lets them into a private thread.
    with suppress(Refused):
        if isinstance(platform, KnowsMembers) and (await platform.channel(channel)).private:
            return bool(await platform.members_among(channel, [owner]))
    return True


async def _approvers_who_read(
    gate: Gate, platform: Platform, thread: Address, caller: Asker
) -> list[str]:
    """List the approvers, but for the caller, who can read a thread. In doubt, nobody can."""
    named = [one for one in gate.options.approvers if platform_of(one) == platform.name]
    if not named or not isinstance(platform, KnowsMembers):
        return []
    try:
        readers = await platform.members_among(thread, named)
    except Refused as error:
        log.warning("readers_unknown", channel=thread.channel_id, cause=str(error))
        return []
    return [reader for reader in readers if reader != caller.id][:MOST_APPROVERS]


async def _calls_to(
    platform: Platform, approvers: list[str], thread: Address, wish: str, link: str
) -> list[tuple[Address, Post]]:
    """Write to each person, with a link and no word of the conversation. Mention each role."""
    posts, names = [], []
    for approver in approvers:
        if is_group(approver):
            posts.append((thread, Post(f"{wish} this.", ping=approver)))
            continue
        try:
            direct = await platform.direct_address(approver)
            names.append(quoted((await platform.person(approver)).name))
        except Refused as error:
            log.warning("approver_unreachable", approver=approver, cause=str(error))
        else:
            posts.append((direct, Post(f"{wish} [this question]({link}).")))
    if names:
        posts.append((thread, Post(f"I have asked {', '.join(names)} to look at this.")))
    return posts

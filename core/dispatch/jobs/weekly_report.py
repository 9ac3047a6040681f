"""Runs a review, keeps its report, and posts to each report channel what may be shown there."""

from dataclasses import replace
from functools import partial

import structlog

from core.access import Scope
from core.cards import cards
from core.cards.cards import Card
from core.chat.events import Address, Sign
from core.chat.platform import BadToken, Refused, Unavailable
from core.chat.posts import File, Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind, reply_key
from core.dispatch import announcements
from core.dispatch.access_gate import Denied
from core.dispatch.desk import Desk
from core.learning.options import ReviewOptions
from core.learning.period import Period
from core.learning.proposals import card_post
from core.learning.report import chart, report_files, report_text
from core.learning.report.report import Report, report_for
from core.learning.review import Findings, Review
from core.library.reading import Unreadable
from core.memory.evidence import open_scope
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

ASK = "An approver can confirm it with ✅ or reject it with ❌."
NO_APPROVERS = (
    "No approver is named yet, so ✅ and ❌ do nothing. Add a line such as "
    '`approvers = ["{example}"]` to `threadlore.toml` and restart me, or run '
    "`threadlore cards approve {card}`."
)
NOT_EVERYWHERE = "It will not apply in places that are served fewer paths than it came from."
EXAMPLES = {"slack": "slack:U0LEAD", "discord": "discord:4711"}

log = structlog.get_logger()


def review_of(desk: Desk, options: ReviewOptions, confirm_at: int) -> Review:
    return Review(desk.library, desk.claude, desk.agent, desk.memory, options, confirm_at)


async def run(desk: Desk, review: Review, period: Period, readers: list[Scope]) -> Findings:
    everyone = open_scope(desk.library)
    found = await review.run(period, [everyone, *readers])
    report = await report_in(desk, everyone, found, review.options)
    await report_files.keep(desk.db, desk.home, report, await _picture(desk, report))
    return found


async def run_and_post(desk: Desk, review: Review, period: Period) -> bool:
    """False if a platform is down and still owed its post. A channel gets a period's post once."""
    channels, is_done = {}, True
    for address in announcements.report_addresses(desk):
        try:
            if not await outbox.get(desk.db, _key(period, address.channel_id)):
                channels[address] = await desk.gate.scope_of(
                    desk.platforms[address.platform], address
                )
        except Unavailable as error:
            log.warning("report_waits", channel=address.channel_id, cause=str(error))
            is_done = False
        except (BadToken, Denied, Refused) as error:
            log.error("report_channel_closed", channel=address.channel_id, cause=str(error))
    if channels or is_done:
        found = await run(desk, review, period, list(channels.values()))
        for address, scope in channels.items():
            await _post(desk, address, scope, await report_in(desk, scope, found, review.options))
    return is_done


async def was_posted(desk: Desk, period: Period) -> bool:
    return bool(await outbox.about(desk.db, PostKind.REPORT, _key(period).subject))


async def report_in(desk: Desk, scope: Scope, found: Findings, options: ReviewOptions) -> Report:
    return await report_for(desk.library, scope, found, options, partial(link, desk))


async def link(desk: Desk, exchange: Exchange) -> str:
    entry = await outbox.get(desk.db, reply_key(exchange.message))
    if entry and (platform := desk.platforms.get(entry.address.platform)):
        for message in await outbox.messages(desk.db, entry):
            return await platform.link(entry.address, message)
    return ""


async def _post(desk: Desk, address: Address, scope: Scope, report: Report) -> None:
    """In one transaction, so that a crash leaves a channel with all of it or none."""
    key = _key(report.found.period, address.channel_id)
    posts = {key: Post(report_text.text_of(report_text.summary(report)))}
    if picture := await _picture(desk, report):
        described = "Questions by day and how they were answered, and topics in no document"
        posts[replace(key, part=f"{key.part}:chart")] = Post(
            "", file=File(report_files.CHART, picture, described)
        )
    if report.found.asked:
        page = report_text.text_of(report_text.full(report)).encode()
        posts[replace(key, part=f"{key.part}:report")] = Post(
            "", file=File(report_files.REPORT, page, report_text.title(report))
        )
    offered = await _offers(desk, address, scope, report)
    async with desk.db.transaction() as tx:
        for name, post in posts.items():
            await outbox.put(tx, name, address, post)
        for card, name, post in offered:
            # It may have been decided since its text was written.
            if name == await _card_key(tx, card, address):
                await outbox.put(tx, name, address, post)
                await cards.mark_posted(tx, card)


async def _offers(
    desk: Desk, address: Address, scope: Scope, report: Report
) -> list[tuple[int, PostKey, Post]]:
    """A card is posted once in a channel. While it waits, each review updates that post."""
    offered, room = [], report.options.cards_per_post
    for card in await cards.waiting(desk.db):
        key = await _card_key(desk.db, card.id, address)
        if not (key and card.reach.includes(scope)):
            continue
        if not (card.is_by_hand or await outbox.get(desk.db, key)) and (room := room - 1) < 0:
            continue
        ask = _ask(desk, address, card)
        why_not = report.found.not_previewed.get(card.id, "")
        text = await card_post.offer(desk.db, scope, card, partial(link, desk), ask, why_not)
        offered.append((card.id, key, Post(text, reactions=(Sign.APPROVE, Sign.REJECT))))
    return offered


def _ask(desk: Desk, address: Address, card: Card) -> str:
    options, ask = desk.gate.options, ASK
    if not options.approvers:
        ask = NO_APPROVERS.format(example=EXAMPLES.get(address.platform, "…"), card=card.id)
    served = (tuple(place.paths) for place in options.served if place.paths is not None)
    is_obeyed = all(card.reach.includes(Scope("", card.reach.audience, only)) for only in served)
    return ask if is_obeyed else f"{NOT_EVERYWHERE} {ask}"


async def _card_key(db: Queries, card: int, address: Address) -> PostKey | None:
    """For a candidate. One that was reopened gets a new post, free of the old one's emoji."""
    for change in (await cards.status_changes(db, card))[-1:]:
        if change.status == "candidate":
            return PostKey(PostKind.CARD, card, f"{change.id}:{address.channel_id}")
    return None


async def _picture(desk: Desk, report: Report) -> bytes | None:
    if not report.found.asked:
        return None
    try:
        return await desk.library.workers.run(chart.draw, chart.chart_of(report))
    except Unreadable as error:
        log.error("chart_failed", cause=str(error))
        return None


def _key(period: Period, channel: str = "") -> PostKey:
    return PostKey(PostKind.REPORT, f"{period.until:.3f}", channel)

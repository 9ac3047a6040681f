"""Runs a review, saves its report, and posts to each report channel what may be shown there."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import structlog

from core.access import Scope
from core.chat.events import Address
from core.chat.platform import BadToken, Platform, Refused, Unavailable
from core.chat.posts import File, Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind, reply_key
from core.dispatch import announcements
from core.dispatch.access_gate import Denied, Gate
from core.dispatch.approvals import card_offers, retraction_offers
from core.dispatch.desk import Desk
from core.learning.options import ReviewOptions
from core.learning.period import Period
from core.learning.report import chart, report_files, report_text
from core.learning.report.report import Report, report_for
from core.learning.review import Findings, Review
from core.library.reading import Unreadable
from core.library.workers import Workers
from core.memory.evidence import open_scope
from core.memory.history.exchanges import Exchange
from core.store.database import Queries
from core.store.home import Home

CHART_DESCRIPTION = "Questions by day and how they were answered, and topics in no document"

log = structlog.get_logger()


def review_of(desk: Desk, options: ReviewOptions, confirm_at: int) -> Review:
    """Put a review together from the parts of a desk."""
    return Review(desk.library, desk.claude, desk.agent, desk.memory, options, confirm_at)


async def run(
    review: Review,
    home: Home,
    platforms: Mapping[str, Platform],
    period: Period,
    readers: list[Scope],
) -> Findings:
    """Review a period, and save the report for the open scope in the home.

    `readers` are the further scopes in which the findings will be shown.
    """
    library = review.library
    everyone = open_scope(library)
    found = await review.run(period, [everyone, *readers])
    report = await report_in(review, platforms, everyone, found)
    await report_files.keep(library.db, home, report, await _chart(library.workers, report))
    return found


async def run_and_post(
    review: Review, home: Home, gate: Gate, platforms: Mapping[str, Platform], period: Period
) -> bool:
    """Review a period, and post it in each report channel that does not have it yet.

    Returns False if a platform is down, so that a channel is still owed its post.
    """
    channels, is_done = {}, True
    for address in announcements.report_addresses(gate.options, platforms):
        if await outbox.get(review.library.db, _key(period, address.channel_id)):
            continue
        try:
            channels[address] = await gate.scope_of(platforms[address.platform], address)
        except Unavailable as error:
            log.warning("report_waits", channel=address.channel_id, cause=str(error))
            is_done = False
        except (BadToken, Denied, Refused) as error:
            log.error("report_channel_closed", channel=address.channel_id, cause=str(error))
    if channels or is_done:
        found = await run(review, home, platforms, period, list(channels.values()))
        for address, scope in channels.items():
            await _post(review, gate, platforms, address, scope, found)
    return is_done


async def was_posted(db: Queries, period: Period) -> bool:
    """Whether the report on a period went to any channel."""
    return bool(await outbox.about(db, PostKind.REPORT, _key(period).subject))


async def report_in(
    review: Review, platforms: Mapping[str, Platform], scope: Scope, found: Findings
) -> Report:
    """Cut a review's findings down to the report that one scope may see."""
    link_to = partial(link, review.library.db, platforms)
    return await report_for(review.library, scope, found, review.options, link_to)


async def link(db: Queries, platforms: Mapping[str, Platform], exchange: Exchange) -> str:
    """Return the web address of an exchange's reply, or nothing if it has none."""
    reply = await outbox.get(db, reply_key(exchange.message))
    if reply is None or reply.address.platform not in platforms:
        return ""
    messages = await outbox.messages(db, reply)
    if not messages:
        return ""
    return await platforms[reply.address.platform].link(reply.address, messages[0])


async def _post(
    review: Review,
    gate: Gate,
    platforms: Mapping[str, Platform],
    address: Address,
    scope: Scope,
    found: Findings,
) -> None:
    """Post the summary, the chart, the full report, wrong answers and cards in one channel."""
    db = review.library.db
    report = await report_in(review, platforms, scope, found)
    key = _key(found.period, address.channel_id)
    summary, full = report_text.summary(report), report_text.full(report)
    posts = {key: Post(report_text.text_of(summary), quotes=_quotes(summary))}
    if picture := await _chart(review.library.workers, report):
        charted = tuple({trace for line in full for trace in line.traces})
        file = File(report_files.CHART, picture, CHART_DESCRIPTION)
        posts[replace(key, part=f"{key.part}:chart")] = Post("", file=file, quotes={"": charted})
    if found.asked:
        page = report_text.text_of(full).encode()
        file = File(report_files.REPORT, page, report_text.title(report))
        posts[replace(key, part=f"{key.part}:report")] = Post("", file=file, quotes=_quotes(full))
    link_to = partial(link, db, platforms)
    offers = await card_offers.write_offers(db, gate.options, address, scope, report, link_to)
    # One transaction, so that a crash leaves the channel with all of it or none.
    async with db.transaction() as tx:
        for post_key, post in posts.items():
            await outbox.put(tx, post_key, address, replace(post, scope=scope))
        await retraction_offers.post_offers(tx, address, scope, report)
        for offer in offers:
            await card_offers.post_offer(tx, offer)


def _quotes(page: report_text.Page) -> dict[str, tuple[int, ...]]:
    quotes: dict[str, tuple[int, ...]] = {}
    for line in page:
        if line.traces:
            quotes[line.text] = (*quotes.get(line.text, ()), *line.traces)
    return quotes


async def _chart(workers: Workers, report: Report) -> bytes | None:
    if not report.found.asked:
        return None
    try:
        return await workers.run(chart.draw, chart.chart_of(report))
    except Unreadable as error:
        log.error("chart_failed", cause=str(error))
        return None


def _key(period: Period, channel: str = "") -> PostKey:
    return PostKey(PostKind.REPORT, f"{period.until:.3f}", channel)

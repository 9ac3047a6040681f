"""Tells the report channels once, after an upgrade, what now costs more or is newly sent."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import structlog

from bot.config.settings import Settings
from core.chat.events import Address
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.announcements import report_addresses
from core.dispatch.desk import Desk
from core.learning.period import DAY
from core.store.migrate import current_format
from core.store.state import get_state, set_state

TOLD_FORMAT = "upgrade.told_format"
"""The format of the last release whose costs the home's people have been told, or began with."""
POLL_SECONDS = 2
RETRY_SECONDS = 600
"""Each refusal adds this to the pause before the next try."""
BEFORE_HISTORY_AND_MCP = 16
UPGRADED = "**Threadlore was upgraded.**"
MORE = "I now also send these to Anthropic's Claude, which costs money:"
NO_MORE = "With the present settings nothing costs more, and nothing more is sent to Anthropic."
NO_KEY = "No key for Claude is set, so none of this happens yet."
HISTORY_OFF = "I search no channel's history unless you set `index_history`."
EDITORS = "An editor connected with `threadlore mcp` can read documents and ask at your cost."
WHERE = "The settings are in `threadlore.toml`, and `threadlore usage` shows what is spent."

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Novelty:
    """Something that a release began to spend money on, or to send to the model."""

    last_without: int
    """The last format that a release without it wrote."""
    text: str
    """Markdown, with the setting that governs it if it has one of its own."""
    is_on: bool = True


def _novelties(settings: Settings) -> Iterator[tuple[str, str, list[Novelty]]]:
    """Yield each kind of occasion, with the budget that caps it and what is new there."""
    agent, memory, chat = settings.agent, settings.memory, settings.chat
    always = [
        Novelty(
            12,
            "the answer, to check each sentence (`agent.check_sentences`)",
            agent.check_sentences,
        ),
        Novelty(14, "earlier answers, to find one that fits (`memory.reworded`)", memory.reworded),
        Novelty(12, "the question again, to reword a search or choose notes and rules"),
    ]
    yield "With a question", "daily_usd", always
    when_needed = [
        Novelty(12, "pages as pictures"),
        Novelty(16, "many pages at once as small pictures, to find a chart"),
        Novelty(12, "forwards and a thread's earlier files"),
        Novelty(12, "text from archives and other newly readable files (`.threadloreignore`)"),
        Novelty(16, "text from scans in mail and archives (`ocr.enabled`)", settings.ocr.enabled),
        Novelty(15, "whole documents, for a summary (`agent.max_summary_usd`)"),
        Novelty(15, "colleagues' replies, to offer them as notes", bool(settings.approvers)),
        Novelty(16, "what people said in channels (`index_history`)", settings.indexes_history),
        Novelty(16, "questions from MCP clients over HTTP (`mcp.http`)", settings.mcp.http),
    ]
    yield "When needed", "daily_usd", when_needed
    unasked = [
        Novelty(
            12,
            "unrestricted Office pictures and the start of newly readable files, to describe them "
            "(`memory.summaries`)",
            memory.summaries,
        ),
        Novelty(
            16,
            "the start of each unrestricted document in `[[folders]]` (`memory.summaries`)",
            memory.summaries and bool(settings.folders),
        ),
        Novelty(
            15,
            "open questions with new text, to answer them late (`chat.late_answers_per_day`)",
            chat.late_answers_per_day > 0,
        ),
    ]
    yield "Unasked", "background_usd", unasked
    review = "every message in my threads, for the review (`review.enabled`)"
    yield "Each week", "learning_usd", [Novelty(12, review, settings.review.enabled)]


def notice(settings: Settings, earlier: int, has_key: bool) -> str:
    """Write, in Markdown, what is new to a home of an earlier format and on in these settings."""
    lines = []
    for occasion, budget, novelties in _novelties(settings):
        cap = getattr(settings.budget, budget)
        new = [one.text for one in novelties if one.is_on and earlier <= one.last_without]
        if new and cap:
            lines.append(
                f"- **{occasion}**, within `budget.{budget}` (${cap:g}): {'; '.join(new)}."
            )
    closing = [NO_KEY] if lines and not has_key else []
    if earlier <= BEFORE_HISTORY_AND_MCP:
        closing += [EDITORS] if settings.indexes_history else [HISTORY_OFF, EDITORS]
    parts = [
        f"{UPGRADED} {MORE if lines else NO_MORE}",
        "\n".join(lines),
        " ".join([*closing, WHERE]),
    ]
    return "\n\n".join(filter(None, parts))


class UpgradeNotice:
    """Logs the notice at each start, and keeps offering it, until a report channel has it."""

    def __init__(self, desk: Desk, in_force: Callable[[], Settings]) -> None:
        self._desk, self._in_force = desk, in_force
        self._started_at = time.time()
        self._is_told = self._is_logged = False

    async def tell(self) -> None:
        """Look once whether the notice is owed, and post it where it is not on its way."""
        if self._is_told:
            return
        db, current = self._desk.db, current_format()
        earlier = await get_state(db, TOLD_FORMAT, current)
        posts = await outbox.about(db, PostKind.UPGRADE, earlier)
        if earlier == current or any(post.is_whole for post in posts):
            await set_state(db, TOLD_FORMAT, current)
            self._is_told = True
            return
        if not self._is_logged:
            log.warning("upgraded", notice=self._text(earlier))
            self._is_logged = True
        owed = [
            address
            for address in report_addresses(self._desk.gate.options, self._desk.platforms)
            if self._is_owed([post for post in posts if post.address == address])
        ]
        if owed:
            await self._post(set(owed), earlier)

    def _text(self, earlier: int) -> str:
        return notice(self._in_force(), earlier, self._desk.claude.available)

    async def _post(self, channels: set[Address], earlier: int) -> None:
        post = Post(self._text(earlier))
        async with self._desk.db.transaction() as tx:
            for address in channels:
                key = PostKey(PostKind.UPGRADE, earlier, f"{time.time()}:{address.channel_id}")
                await outbox.put(tx, key, address, post)

    def _is_owed(self, tries: Sequence[QueuedPost]) -> bool:
        """Whether a channel has no post on its way, and has not refused one lately in this run."""
        pause = min(RETRY_SECONDS * len(tries), DAY)
        lately = max(self._started_at, time.time() - pause)
        return all(post.is_settled and post.created_at < lately for post in tries)

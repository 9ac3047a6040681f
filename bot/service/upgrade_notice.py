"""Tells the report channels once, after an upgrade, what now costs more or is newly sent."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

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
BEFORE_MCP = 16
UPGRADED = "**Threadlore was upgraded.**"
MORE = "These are new. Each costs money, and sends what it needs to Anthropic's Claude:"
NO_MORE = "With the present settings nothing costs more, and nothing more is sent to Anthropic."
NO_KEY = "No key for Claude is set, so none of this happens yet."
WHERE = "The settings are in `threadlore.toml`, and `threadlore usage` shows what is spent."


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
        Novelty(12, "a check of each sentence (`agent.check_sentences`)", agent.check_sentences),
        Novelty(14, "a match with earlier answers (`memory.reworded`)", memory.reworded),
        Novelty(12, "short calls that rewrite a search or choose what bears on it"),
    ]
    yield "With a question", "daily_usd", always
    when_needed = [
        Novelty(12, "pictures of pages, forwards and a thread's earlier files"),
        Novelty(16, "many pages at once as small pictures, to find a chart"),
        Novelty(15, "whole documents for a summary (`agent.max_summary_usd`)"),
        Novelty(15, "colleagues' replies, to offer them as notes", bool(settings.approvers)),
        Novelty(16, "what people said in channels (`index_history`)", settings.indexes_history),
        Novelty(16, "questions from MCP clients over HTTP (`mcp.http`)", settings.mcp.http),
    ]
    yield "When needed", "daily_usd", when_needed
    unasked = [
        Novelty(
            12,
            "descriptions of unrestricted Office pictures and of new file types "
            "(`memory.summaries`)",
            memory.summaries,
        ),
        Novelty(
            16,
            "one-line summaries of the documents in `[[folders]]` (`memory.summaries`)",
            memory.summaries and bool(settings.folders),
        ),
        Novelty(15, "late answers (`chat.late_answers_per_day`)", chat.late_answers_per_day > 0),
    ]
    yield "Unasked", "background_usd", unasked
    review = "the review reads every message in my threads (`review.enabled`)"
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
    if earlier <= BEFORE_MCP:
        closing.append(_only_if_chosen(settings))
    parts = [
        f"{UPGRADED} {MORE if lines else NO_MORE}",
        "\n".join(lines),
        " ".join([*closing, WHERE]),
    ]
    return "\n\n".join(filter(None, parts))


def _only_if_chosen(settings: Settings) -> str:
    editors = "An editor that is given `threadlore mcp` can read documents and ask at your cost."
    return editors if settings.indexes_history else f"`index_history` is off. {editors}"


class UpgradeNotice:
    """Keeps offering the notice until a report channel has it."""

    def __init__(self, desk: Desk, in_force: Callable[[], Settings]) -> None:
        self._desk, self._in_force = desk, in_force
        self._started_at = time.time()
        self._is_told = False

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
        owed = [
            address
            for address in report_addresses(self._desk.gate.options, self._desk.platforms)
            if self._is_owed([post for post in posts if post.address == address])
        ]
        if owed:
            await self._post(set(owed), earlier)

    async def _post(self, channels: set[Address], earlier: int) -> None:
        post = Post(notice(self._in_force(), earlier, self._desk.claude.available))
        async with self._desk.db.transaction() as tx:
            for address in channels:
                key = PostKey(PostKind.UPGRADE, earlier, f"{time.time()}:{address.channel_id}")
                await outbox.put(tx, key, address, post)

    def _is_owed(self, tries: Sequence[QueuedPost]) -> bool:
        """Whether a channel has no post on its way, and has not refused one lately in this run."""
        pause = min(RETRY_SECONDS * len(tries), DAY)
        lately = max(self._started_at, time.time() - pause)
        return all(post.is_settled and post.created_at < lately for post in tries)

"""The one object through which questions use memory: the cache, the wiki, notes and rules."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from core.access import Scope
from core.chat.turns import Turn
from core.library.documents import Hit
from core.library.library import Library
from core.llm.claude import Claude
from core.memory import deletion, savings
from core.memory.answers import Answer
from core.memory.briefer import Briefer
from core.memory.briefing import Briefing
from core.memory.cache import cached_answers, freshness, reworded
from core.memory.cache.cached_answers import Repeat
from core.memory.cache.in_progress import AnswersInProgress
from core.memory.history import cited_messages, exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.memory.judge import Judge
from core.memory.maintenance import Maintenance
from core.memory.options import MemoryOptions
from core.memory.status import MemoryStatus, memory_status
from core.memory.wiki import claim_extraction
from core.memory.wiki.files.sync import WikiFiles
from core.store.database import Queries
from core.store.home import Home

__all__ = ["Basis", "Memory", "MemoryOptions", "MemoryStatus", "Recall"]


@dataclass(frozen=True, slots=True)
class Basis:
    """How an answer came about, as far as `Memory.keep` needs to know."""

    stamp: str = ""
    """The question's stamp from before it was briefed. Without one the answer is not cached."""
    revision: int = freshness.NEVER
    """The folder's revision that search had taken in before the answer was begun."""
    repeat: Repeat | None = None
    """Set if the answer was not written for this question."""


@dataclass(slots=True)
class Recall:
    """What `Memory.recall` found for a question."""

    basis: Basis
    """Pass this to `Memory.keep` with the answer."""
    answer: Answer | None = None
    """A repeat. If there is none, the caller writes an answer and puts it here."""


class Memory:
    """All that is remembered. A question calls `stamp`, `recall`, `brief` and `keep` in turn."""

    def __init__(
        self, library: Library, claude: Claude, home: Home, options: MemoryOptions
    ) -> None:
        self._library = library
        self._db = library.db
        self._options = options
        self._briefer = Briefer(library, home, options)
        self._in_progress = AnswersInProgress()
        self._wiki_files = WikiFiles(library, home)
        self._maintenance = Maintenance(library, claude, self._wiki_files, options)

    async def brief(self, scope: Scope, question: str, history: Sequence[Turn] = ()) -> Briefing:
        """Gather what the agent is told before a question.

        It writes nothing, so a preview or a benchmark can use it too.
        """
        return await self._briefer.brief(scope, question, history)

    async def stamp(self, scope: Scope, question: str) -> str:
        """Return a record of the guidelines, rules and notes that would steer an answer.

        It equals the stamp of the question's briefing, without the work of finding claims and
        leads. Under another stamp, a cached answer is repeated only if no change bears on it.
        """
        return await self._briefer.stamp(scope, question)

    @asynccontextmanager
    async def recall(
        self,
        message: str,
        scope: Scope,
        question: str,
        stamp: str,
        reuse: bool = True,
        judge: Judge | None = None,
    ) -> AsyncIterator[Recall]:
        """Look for a cached answer, or wait for one that is being written for someone else.

        If there is neither, the caller writes an answer inside the block and sets `answer`.
        Whoever asks the same meanwhile waits until the block ends. `message` is the question's
        key. With `reuse` off, nothing is looked up and nobody waits. Without a `judge`, any new
        note or card ends a cached answer.
        """
        while reuse:
            if repeat := await cached_answers.recall(self._library, scope, question, stamp, judge):
                yield Recall(Basis(repeat=repeat), repeat.answer)
                return
            other = self._in_progress.find(scope, question, stamp)
            if other is None:
                with self._in_progress.mark(scope, question, stamp, message) as own:
                    recall = Recall(await self._basis(stamp))
                    yield recall
                    own.answer = recall.answer
                return
            await other.finished.wait()
            if other.answer is None:
                # It failed or was stopped. One of those who waited takes over.
                continue
            if repeat := await self._as_repeat(other.answer, other.origin):
                yield Recall(Basis(repeat=repeat), repeat.answer)
                return
            # The next answer may be no more reusable, so all who waited go on side by side.
            break
        yield Recall(await self._basis(stamp))

    async def recall_reworded(
        self, judge: Judge, scope: Scope, question: str, stamp: str, hits: Sequence[Hit]
    ) -> Repeat | None:
        """Look for a cached answer to the same need in other words, given the first search."""
        if not (self._options.reworded and hits):
            return None
        return await reworded.recall(self._library, judge, scope, question, stamp, hits)

    async def brief_after_search(
        self,
        judge: Judge,
        scope: Scope,
        question: str,
        history: Sequence[Turn],
        hits: Sequence[Hit],
    ) -> Briefing:
        """Return the briefing with only the claims that add something useful to these hits."""
        return await self._briefer.after_search(judge, scope, question, history, hits)

    async def afresh(
        self, stamp: str, write: Callable[[], Awaitable[Answer]]
    ) -> tuple[Answer, Basis]:
        """Return the answer that `write` gives, without looking in the cache.

        This and `recall_or` are part of the public interface. Threadlore itself uses `recall`.
        """
        basis = await self._basis(stamp)
        return await write(), basis

    async def recall_or(
        self,
        write: Callable[[], Awaitable[Answer]],
        message: str,
        scope: Scope,
        question: str,
        stamp: str,
    ) -> tuple[Answer, Basis]:
        """Return the answer that `recall` finds, or else the one that `write` gives."""
        async with self.recall(message, scope, question, stamp) as recall:
            if recall.answer is None:
                recall.answer = await write()
            return recall.answer, recall.basis

    async def keep(self, tx: Queries, exchange: Exchange, basis: Basis) -> None:
        """Remember an answer: follow its quotes, cache it, and queue it for the wiki.

        Call this in the transaction that stores the exchange.
        """
        answer = exchange.answer
        origin = basis.repeat.origin if basis.repeat else exchange.message
        tokens_saved = savings.of_answer(answer, basis.repeat.tokens if basis.repeat else None)
        await outdated_replies.add(tx, exchange, origin, tokens_saved)
        await cited_messages.add(tx, exchange)
        if basis.stamp:
            await cached_answers.store(tx, exchange, basis.stamp, basis.revision)
        is_news = any(c.kind == "passage" and not c.claim for c in answer.citations)
        if answer.route == "sources" and is_news and answer.is_memorable:
            await claim_extraction.queue(tx, exchange.id)

    async def drop(self, trace: int) -> None:
        """Delete all that came from an answer that was found wrong. Other answers' claims stay."""
        async with self._db.transaction() as tx:
            if exchange := await exchanges.get(tx, trace):
                await deletion.own(tx, exchange)

    async def erase(self, person: str) -> None:
        """Delete what came from a person. The files follow with `maintain` or `show`."""
        async with self._db.transaction() as tx:
            await deletion.person(tx, person)

    async def prune(self, before: float) -> None:
        """Delete what has passed the retention period. Call this before old exchanges go."""
        async with self._db.transaction() as tx:
            await deletion.older(tx, before)

    async def status(self, scope: Scope) -> MemoryStatus:
        return await memory_status(self._db, scope)

    async def maintain(self) -> None:
        """Keep claims, summaries, remarks and wiki files up to date until cancelled.

        The caller must hold the index lock.
        """
        await self._maintenance.maintain()

    async def maintain_once(self, thorough: bool = False) -> None:
        """Do one pass of `maintain`. Unless `thorough`, file few answers and make no summary."""
        await self._maintenance.maintain_once(thorough)

    async def show(self) -> None:
        """Update only the wiki's files, with no model call. The caller must hold the index lock."""
        await self._wiki_files.settle(source_seconds=0)

    async def _basis(self, stamp: str) -> Basis:
        """Note what a new answer will rest on. Call this before its first search."""
        return Basis(stamp, await freshness.searchable_revision(self._db))

    async def _as_repeat(self, answer: Answer, origin: str) -> Repeat | None:
        """Turn an answer that was just written for someone else into a repeat, if it may be one."""
        revision = await self._library.catalog.revision()
        if cached_answers.is_reusable(answer) and answer.trace.revision == revision:
            return cached_answers.again(answer, origin, time.time(), revision)
        return None

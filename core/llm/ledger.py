"""The one account of every model call, and the caps on it."""

import asyncio
import contextlib
import datetime
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeFloat

from core.llm import hourly_limit
from core.llm.errors import OverBudget
from core.llm.prices import Price, Usage
from core.options import Options
from core.store.database import Database, Queries

Budget = Literal["answers", "background", "learning"]
Purpose = Literal[
    "answer",
    "save",
    "bench",
    "doctor",
    "summary",
    "wiki",
    "judge",
    "miner",
    "trial",
    "note",
    "late",
]
BUDGETS: dict[Purpose, Budget] = {
    "answer": "answers",
    "save": "answers",
    "bench": "answers",
    "doctor": "answers",
    "note": "answers",
    "late": "background",
    "summary": "background",
    "wiki": "background",
    "judge": "learning",
    "miner": "learning",
    "trial": "learning",
}
RECHECK_SECONDS = 1
"""How often a waiting call looks again unasked, since other processes settle calls too."""


class LedgerOptions(Options):
    daily_usd: NonNegativeFloat = 20
    """The most that answers may cost in a day. Past it the bot replies with passages only."""
    background_usd: NonNegativeFloat = 2
    """The most that one-line summaries, descriptions, the wiki and late answers may cost a day."""
    learning_usd: NonNegativeFloat = 5
    """The most that the weekly review may cost in a day, apart from answers."""
    prices: tuple[Price, ...] = ()
    """Prices of models that the built-in table lacks, or that cost you something else."""


@dataclass(frozen=True, slots=True)
class Charge:
    """What a model call is for, and whom it is booked to."""

    purpose: Purpose
    person: str = ""
    place: str = ""
    """The served place, which may have a cap of its own."""
    question: str = ""
    """The id of the question, never its text."""


@dataclass(frozen=True, slots=True)
class Spend:
    """The calls, tokens and dollars that were spent on one purpose."""

    purpose: str
    calls: int
    input: int
    cached: int
    output: int
    usd: float


async def tokens_spent(db: Queries, purpose: Purpose, since: float, until: float) -> int:
    """Total the tokens of one purpose's calls in a time span."""
    sql = (
        "SELECT total(input_tokens + cached_tokens + output_tokens) FROM calls "
        "WHERE purpose = ? AND at >= ? AND at < ?"
    )
    return int(await db.value(sql, purpose, since, until))


class Ledger:
    """Books every model call, and enforces the daily budgets and the hourly question limit.

    Days are the machine's own. Processes that share the database share the caps.
    """

    def __init__(
        self,
        db: Database,
        options: LedgerOptions,
        questions_per_hour: int = 0,
        place_caps: Mapping[str, float] | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._db = db
        self._clock = clock
        self._in_progress: dict[int, tuple[Charge, float]] = {}
        self._reserving = asyncio.Lock()
        self._settled = asyncio.Event()
        self.set_limits(options, questions_per_hour, place_caps)

    def set_limits(
        self,
        options: LedgerOptions,
        questions_per_hour: int = 0,
        place_caps: Mapping[str, float] | None = None,
    ) -> None:
        """Replace the caps, the prices and the hourly limit. They hold from the next call on."""
        self._questions_per_hour = questions_per_hour
        self.prices = options.prices
        self._place_caps = place_caps or {}
        self.caps: dict[Budget, float] = {
            "answers": options.daily_usd,
            "background": options.background_usd,
            "learning": options.learning_usd,
        }

    def hourly_limit(self, own: int | None = None) -> int:
        """Return an asker's `own` limit of questions, or else the usual one. 0 means none."""
        return self._questions_per_hour if own is None else own

    async def count_question(
        self, person: str, question: str = "", own_limit: int | None = None
    ) -> None:
        """Count a question against the hourly limit, if there is one. Raises OverRate past it."""
        if limit := self.hourly_limit(own_limit):
            await hourly_limit.count_question(self._db, limit, person, question, self._clock())

    async def reserve(self, charge: Charge, model: str, usd: float) -> int:
        """Book a call's estimate and return the call's id, or raise OverBudget.

        The estimate counts at once, so that calls in progress cannot pass a cap together.
        """
        budget = BUDGETS[charge.purpose]
        reserved = await self._db.execute(
            "INSERT INTO calls (day, budget, place, at, purpose, person, question, model, usd) "
            "SELECT ?, ?, ?, ?, ?, ?, ?, ?, ? "
            "WHERE (SELECT total(usd) FROM spend WHERE day = ?1 AND budget = ?2) < ? "
            "AND (SELECT total(usd) FROM spend WHERE day = ?1 AND budget = ?2 AND place = ?3) < ? "
            "RETURNING id",
            self._day(),
            budget,
            charge.place,
            self._clock(),
            charge.purpose,
            charge.person,
            charge.question,
            model,
            usd,
            self.caps[budget],
            self._place_caps.get(charge.place, math.inf),
        )
        if reserved:
            return int(reserved[0]["id"])
        if charge.place in self._place_caps and await self.left(budget) > 0:
            raise OverBudget(f"today's budget for {charge.place} is spent")
        raise OverBudget(f"today's {budget} budget is spent")

    async def reserve_in_turn(self, charge: Charge, model: str, usd: float) -> int:
        """Reserve as `reserve` does, but wait while only calls in progress fill the cap.

        Estimates are on the high side, so there is usually room again once they are settled.
        """
        while True:
            async with self._reserving:
                settled = self._settled
                try:
                    call = await self.reserve(charge, model, usd)
                except OverBudget:
                    if not (await self._may_have_room(charge) or settled.is_set()):
                        raise
                else:
                    self._in_progress[call] = (charge, usd)
                    return call
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_SECONDS):
                    await settled.wait()

    async def settle(self, call: int, outcome: str, usage: Usage, usd: float) -> None:
        """Replace a call's estimate with what it really used."""
        try:
            await self._db.execute(
                "UPDATE calls SET outcome = ?, input_tokens = ?, cached_tokens = ?, "
                "output_tokens = ?, usd = ? WHERE id = ?",
                outcome,
                usage.input + usage.cache_written,
                usage.cached,
                usage.output,
                usd,
                call,
            )
        finally:
            self._in_progress.pop(call, None)
            self._settled.set()
            self._settled = asyncio.Event()

    async def left(self, budget: Budget) -> float:
        """Return the dollars that remain of a budget today."""
        sql = "SELECT total(usd) FROM spend WHERE day = ? AND budget = ?"
        spent: float = await self._db.value(sql, self._day(), budget)
        return max(self.caps[budget] - spent, 0)

    async def spend(self, days: int = 1) -> list[Spend]:
        """Total the last `days` days, today included, by purpose and dearest first."""
        rows = await self._db.rows(
            "SELECT purpose, count(*), sum(input_tokens), sum(cached_tokens), sum(output_tokens), "
            "total(usd) AS cost FROM calls WHERE day >= ? GROUP BY purpose ORDER BY cost DESC",
            self._day(back=days - 1),
        )
        return [Spend(*row) for row in rows]

    async def forget(self, person: str) -> None:
        """Remove a person from the ledger. The money stays in it, under nobody's name."""
        async with self._db.transaction() as tx:
            await tx.execute("UPDATE calls SET person = '', question = '' WHERE person = ?", person)
            await hourly_limit.erase(tx, person)

    async def _may_have_room(self, charge: Charge) -> bool:
        """Whether settling this process's calls in progress could bring a charge under its caps."""
        budget = BUDGETS[charge.purpose]
        held = [
            (c.place, usd) for c, usd in self._in_progress.values() if BUDGETS[c.purpose] == budget
        ]
        if not held:
            return False
        sql = "SELECT place, usd FROM spend WHERE day = ? AND budget = ?"
        spent = {row["place"]: row["usd"] for row in await self._db.rows(sql, self._day(), budget)}
        for place, usd in held:
            spent[place] = spent.get(place, 0) - usd
        place_cap = self._place_caps.get(charge.place, math.inf)
        return sum(spent.values()) < self.caps[budget] and spent.get(charge.place, 0) < place_cap

    def _day(self, back: int = 0) -> str:
        now = datetime.datetime.fromtimestamp(self._clock(), datetime.UTC).astimezone()
        return (now.date() - datetime.timedelta(days=back)).isoformat()

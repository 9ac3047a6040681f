"""The metrics for Prometheus. Nothing in them names a person, a place or a document."""

from collections.abc import Sequence
from typing import get_args

import prometheus_client as prometheus

from bot.service.health.checks import Problems
from bot.service.platform_connection import PlatformConnection
from core.chat import inbox
from core.chat.sending import outbox
from core.library.folder.sync.indexer import Indexer
from core.llm.errors import ClaudeError
from core.llm.ledger import BUDGETS, Ledger
from core.memory.answers import Answer, Route
from core.store.database import Queries

SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160)


class Metrics:
    def __init__(
        self,
        db: Queries,
        ledger: Ledger,
        indexer: Indexer,
        connections: Sequence[PlatformConnection],
        problems: Problems,
    ) -> None:
        self._db, self._ledger, self._indexer = db, ledger, indexer
        self._connections, self._problems = connections, problems
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)

        def gauge(name: str, about: str, *labels: str) -> prometheus.Gauge:
            return prometheus.Gauge(name, about, labels, "threadlore", registry=registry)

        self._seconds = prometheus.Histogram(
            "threadlore_answer_seconds",
            "From the start of work on a question to its answer.",
            ["route"],
            buckets=SECONDS,
            registry=registry,
        )
        self._troubles = prometheus.Counter(
            "threadlore_claude_troubles",
            "Model calls that failed or were over budget.",
            ["kind"],
            registry=registry,
        )
        self._depth = gauge("queue_depth", "Events to handle, and posts to deliver.", "queue")
        self._spend = gauge("spend_today_usd", "The cost of today's model calls.", "purpose")
        self._left = gauge("budget_left_usd", "What may still be spent today.", "budget")
        self._lag = gauge("index_lag_seconds", "How long the oldest changed file has waited.")
        self._present = gauge("folder_present", "Whether every folder can be read.")
        self._connected = gauge("connected", "Whether a platform is connected.", "platform")
        self._healthy = gauge("healthy", "Whether /healthz finds no problem.")
        for route in get_args(Route):
            self._seconds.labels(route)

    def on_answer(self, answer: Answer) -> None:
        self._seconds.labels(answer.route).observe(answer.trace.seconds)

    def on_trouble(self, error: ClaudeError) -> None:
        self._troubles.labels(error.kind).inc()

    async def render(self) -> bytes:
        """Read the present values, and write all metrics in Prometheus's text format."""
        ledger = self._ledger
        self._depth.labels("inbox").set(await inbox.depth(self._db))
        self._depth.labels("outbox").set(await outbox.depth(self._db))
        spent = {spend.purpose: spend.usd for spend in await ledger.spend()}
        for purpose in BUDGETS:
            self._spend.labels(purpose).set(spent.get(purpose, 0))
        for budget in ledger.caps:
            self._left.labels(budget).set(await ledger.left(budget))
        for connection in self._connections:
            self._connected.labels(connection.platform.name).set(connection.platform.connected)
        self._lag.set(self._indexer.lag)
        self._present.set(self._problems.folder_present)
        self._healthy.set(not self._problems.current)
        return prometheus.generate_latest(self._registry)

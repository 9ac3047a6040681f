"""Watches over a running service, and answers /healthz and /metrics on loopback."""

import asyncio
from collections.abc import Sequence

import structlog
from aiohttp import web

from bot.service.background_tasks import BackgroundTasks
from bot.service.health.alerts import Alerts
from bot.service.health.checks import Problems
from bot.service.health.metrics import Metrics
from bot.service.health.options import HealthOptions
from bot.service.platform_connection import PlatformConnection
from core.dispatch.desk import Desk
from core.llm.errors import ClaudeError
from core.store.home import write_atomically
from core.supervision import Supervisor

LOOPBACK = "127.0.0.1"
ADDRESS_NOTE = "health.url"
LOOK_SECONDS = 5
TELL_SECONDS = 0.5
HOUR = 3600

log = structlog.get_logger()


class Monitor:
    """Puts the health checks, the alerts and the metrics together, and runs them."""

    def __init__(
        self,
        desk: Desk,
        connections: Sequence[PlatformConnection],
        options: HealthOptions,
        supervisor: Supervisor | None = None,
    ) -> None:
        self._desk, self._connections, self._options = desk, connections, options
        self._problems = Problems(
            desk.db, desk.home, desk.library, connections, options.grace_seconds, supervisor
        )
        self._alerts = Alerts(desk.db, desk.claude, desk.gate, desk.platforms, self._problems)
        self._metrics = Metrics(
            desk.db, desk.claude.ledger, desk.library.indexer, connections, self._problems
        )

    def start(self, tasks: BackgroundTasks) -> None:
        self._desk.on_answer.append(self._metrics.on_answer)
        self._desk.claude.on_trouble = self._on_trouble
        tasks.repeat(self._problems.look, every=LOOK_SECONDS, name="checking health")
        tasks.repeat(self._alerts.tell, every=TELL_SECONDS, name="posting alerts")
        tasks.repeat(self._alerts.check_models, every=HOUR)
        tasks.repeat(self._alerts.check_approvers, every=HOUR)
        if self._options.enabled:
            tasks.repeat(self._serve)

    def _on_trouble(self, error: ClaudeError) -> None:
        self._metrics.on_trouble(error)
        self._alerts.on_trouble(error)

    async def _serve(self) -> None:
        app, url_file = web.Application(), self._desk.home.root / ADDRESS_NOTE
        app.add_routes(
            [web.get("/healthz", self._serve_health), web.get("/metrics", self._serve_metrics)]
        )
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, LOOPBACK, self._options.port).start()
            except OSError:
                log.warning("health_port_taken", port=self._options.port, fix="set health.port")
                await web.TCPSite(runner, LOOPBACK, 0).start()
            url = f"http://{LOOPBACK}:{runner.addresses[0][1]}/healthz"
            log.info("health_served", url=url)
            write_atomically(url_file, f"{url}\n".encode())
            await asyncio.Event().wait()
        finally:
            url_file.unlink(missing_ok=True)
            await runner.cleanup()

    async def _serve_health(self, _: web.Request) -> web.Response:
        problems = self._problems.current
        status = "ok" if self._desk.is_ready.is_set() else "starting"
        if problems:
            status = "failing"
        platforms = {connection.platform.name: connection.state for connection in self._connections}
        return web.json_response(
            {"status": status, "problems": problems, "platforms": platforms},
            status=503 if problems else 200,
        )

    async def _serve_metrics(self, _: web.Request) -> web.Response:
        kind = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=await self._metrics.render(), headers=kind)

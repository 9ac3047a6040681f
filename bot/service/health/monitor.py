"""Watches over a running service, and answers /healthz and /metrics on loopback."""

import asyncio
from collections.abc import Sequence

import structlog
from aiohttp import web

from bot.service.background_tasks import BackgroundTasks
from bot.service.health.alerts import Alerts
from bot.service.health.metrics import Metrics
from bot.service.health.options import HealthOptions
from bot.service.health.problems import Problems
from bot.service.platform_connection import PlatformConnection
from core.dispatch.desk import Desk
from core.llm.errors import ClaudeError
from core.store.home import write_atomically

LOOPBACK = "127.0.0.1"
ADDRESS_NOTE = "health.url"
LOOK_SECONDS = 5
TELL_SECONDS = 0.5
HOUR = 3600

log = structlog.get_logger()


class Monitor:
    def __init__(
        self, desk: Desk, links: Sequence[PlatformConnection], options: HealthOptions
    ) -> None:
        self._desk, self._links, self._options = desk, links, options
        self._problems = Problems(desk, links, options.grace_seconds)
        self._alerts = Alerts(desk, self._problems)
        self._metrics = Metrics(desk, links, self._problems)

    def start(self, tasks: BackgroundTasks) -> None:
        self._desk.on_answer.append(self._metrics.on_answer)
        self._desk.claude.on_trouble = self._on_trouble
        tasks.keep(self._problems.look, every=LOOK_SECONDS)
        tasks.keep(self._alerts.tell, every=TELL_SECONDS)
        tasks.keep(self._alerts.check_models, every=HOUR)
        tasks.keep(self._alerts.check_approvers, every=HOUR)
        if self._options.enabled:
            tasks.keep(self._serve)

    def _on_trouble(self, error: ClaudeError) -> None:
        self._metrics.on_trouble(error)
        self._alerts.on_trouble(error)

    async def _serve(self) -> None:
        app, note = web.Application(), self._desk.home.root / ADDRESS_NOTE
        app.add_routes([web.get("/healthz", self._health), web.get("/metrics", self._figures)])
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
            write_atomically(note, f"{url}\n".encode())
            await asyncio.Event().wait()
        finally:
            note.unlink(missing_ok=True)
            await runner.cleanup()

    async def _health(self, _: web.Request) -> web.Response:
        problems = self._problems.current
        status = "failing" if problems else "ok" if self._desk.is_ready.is_set() else "starting"
        platforms = {link.platform.name: link.state for link in self._links}
        return web.json_response(
            {"status": status, "problems": problems, "platforms": platforms},
            status=503 if problems else 200,
        )

    async def _figures(self, _: web.Request) -> web.Response:
        kind = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=await self._metrics.render(), headers=kind)

"""Who is told of a recorded change."""

from collections.abc import Callable

import structlog

log = structlog.get_logger()


class Listeners(list[Callable[[], object]]):
    def announce(self) -> None:
        for listener in self:
            try:
                listener()
            except Exception:
                log.exception("folder_listener_failed")

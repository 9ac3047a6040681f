"""Tells the functions in `Indexer.on_change` that the catalog has changed."""

from collections.abc import Callable

import structlog

log = structlog.get_logger()


class Listeners(list[Callable[[], object]]):
    """Functions of no arguments that a program using the library has registered."""

    def announce(self) -> None:
        """Calls each listener. One that fails is logged, and stops no other."""
        for listener in self:
            try:
                listener()
            except Exception:
                log.exception("folder_listener_failed")

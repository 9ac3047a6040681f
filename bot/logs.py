"""Logs go to stderr: readable on a terminal, and otherwise one JSON object a line."""

import logging
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import structlog
from structlog.typing import EventDict, Processor


class _Stderr:
    """Writes log lines to stderr, and drops those that cannot be written.

    A full disk must not end the work that a line tells of.
    """

    def info(self, line: str) -> None:
        with suppress(OSError):
            structlog.WriteLogger(sys.stderr).msg(line)

    debug = warning = error = critical = exception = info


def start_logs(level: int, secrets: Sequence[str]) -> None:
    """Send our logs and libraries' errors to stderr, with each of `secrets` blanked out."""

    def without_secrets(_: object, __: str, event: EventDict) -> EventDict:
        for key, value in event.items():
            if isinstance(value, str):
                for secret in secrets:
                    event[key] = event[key].replace(secret, "[secret]")
        return event

    render: Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        render = structlog.dev.ConsoleRenderer(pad_event_to=24)
    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _stack_without_message,
        without_secrets,
    ]
    structlog.configure(
        [*steps, render],
        structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Stderr(),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=[_gist, *steps])
    )
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)


def _gist(_: object, __: str, event: EventDict) -> EventDict:
    """Cut a library's message before its first value, since libraries quote payloads."""
    record: logging.LogRecord = event["_record"]
    gist = str(record.msg).partition(":")[0].partition("(")[0].partition("{")[0]
    return {**event, "event": gist.strip()[:80], "library": record.name}


def _stack_without_message(_: object, __: str, event: EventDict) -> EventDict:
    """Log an exception's type and stack only. Its message may quote a question or a document."""
    error = _exception_of(event.pop("exc_info", None))
    if error is not None:
        frames = traceback.extract_tb(error.__traceback__)
        event["error"] = type(error).__name__
        event["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event


def _exception_of(exc_info: object) -> BaseException | None:
    """Resolve `exc_info`, which may be an exception, a `sys.exc_info()` tuple or a flag."""
    if not exc_info:
        return None
    given = exc_info[1] if isinstance(exc_info, tuple) else exc_info
    return given if isinstance(given, BaseException) else sys.exception()

"""Logs go to stderr: readable on a terminal, and otherwise one JSON object a line."""

import logging
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import structlog
from structlog.typing import EventDict, Processor


class _Stderr:
    """A line that cannot be written, as on a full disk, must not end the work that it tells of."""

    def info(self, line: str) -> None:
        with suppress(OSError):
            structlog.WriteLogger(sys.stderr).msg(line)

    debug = warning = error = critical = exception = info


def start_logs(level: int, secrets: Sequence[str]) -> None:
    def without_secrets(_: object, __: str, event: EventDict) -> EventDict:
        for key, value in event.items():
            for secret in secrets if isinstance(value, str) else ():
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
    """Libraries quote payloads in their logs, so only the words before the first value are kept."""
    record: logging.LogRecord = event["_record"]
    gist = str(record.msg).partition(":")[0].partition("(")[0].partition("{")[0]
    return {**event, "event": gist.strip()[:80], "library": record.name}


def _stack_without_message(_: object, __: str, event: EventDict) -> EventDict:
    """An exception's message may quote a question or a document. Its type and stack cannot."""
    info = event.pop("exc_info", None)
    error = (
        info[1] if isinstance(info, tuple) else info if isinstance(info, BaseException) else None
    )
    if info and (error := error or sys.exception()):
        frames = traceback.extract_tb(error.__traceback__)
        event["error"] = type(error).__name__
        event["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event

"""Makes the review's structured calls to the model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import structlog
from pydantic import BaseModel

from core.llm.claude import Claude
from core.llm.errors import ClaudeUnavailable, UnusableOutput
from core.llm.ledger import Charge, Purpose
from core.llm.messages import CALL_SECONDS

Shape = TypeVar("Shape", bound=BaseModel)
log = structlog.get_logger()
_seconds = ContextVar[float]("review_call_seconds", default=CALL_SECONDS)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Give each call that `ask` makes inside the block this long."""
    token = _seconds.set(seconds)
    try:
        yield
    finally:
        _seconds.reset(token)


async def ask(
    claude: Claude,
    purpose: Purpose,
    shape: type[Shape],
    prompt: str,
    data: object,
    strong: bool = False,
) -> Shape | None:
    """Send data as JSON and return the model's output, or None if this request came to nothing.

    A cap or an outage, which stops all requests, is raised.
    """
    try:
        text = json.dumps(data, ensure_ascii=False)
        return await claude.extract(
            shape, prompt, text, Charge(purpose), strong, seconds=_seconds.get()
        )
    except (UnusableOutput, ClaudeUnavailable) as error:
        if error.kind not in ("unusable", "too_long", "rejected"):
            raise
        log.warning("review_output_unusable", purpose=purpose, cause=str(error))
        return None

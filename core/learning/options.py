"""The settings under `[review]`."""

import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from core.llm.messages import CALL_SECONDS
from core.options import Options

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class ReviewOptions(Options):
    enabled: bool = True
    """Run the review every week. `threadlore eval` works either way."""
    weekday: Weekday = "monday"
    """The day of the weekly review."""
    time: str = "09:00"
    """Its time of day."""
    timezone: str = ""
    """Such as "Europe/Berlin". Empty for the machine's own."""
    sample: NonNegativeInt = 30
    """How many answers are judged besides those that were disliked or followed up."""
    often: PositiveInt = 3
    """How many questions on a topic make it a gap in the wiki."""
    previews: NonNegativeInt = 5
    """How many new cards get a preview. Each costs as much as an answer."""
    cards_per_post: PositiveInt = 10
    """The most mined cards that one review posts in a channel. The rest wait for the next."""
    candidate_days: PositiveInt = 30
    """A candidate that is neither decided nor observed again for this long is retired."""
    dormant_days: PositiveInt = 90
    """An approved card that has not been observed for this long is pointed out."""
    call_seconds: PositiveFloat = CALL_SECONDS
    """How long the review waits for each call of the cheap model."""

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    @field_validator("weekday", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("time", mode="before")
    @classmethod
    def _is_a_time(cls, value: object) -> str:
        try:
            parsed = datetime.time.fromisoformat(str(value))
        except ValueError:
            parsed = None
        if parsed is None or parsed.tzinfo:
            raise ValueError(f'"{value}" is not a time of day. Write it like "09:00" or "17:30"')
        return str(value)

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, value: str) -> str:
        if not value:
            return value
        try:
            return ZoneInfo(value).key
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f'"{value}" is not a time zone. Write it like "Europe/Berlin" or "UTC"'
            ) from None

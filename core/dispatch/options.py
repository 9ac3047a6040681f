"""The settings under `[chat]`."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from core.options import Options

MAX_QUESTION = 20_000
"""The most characters in a question."""


class ChatOptions(Options):
    base_url: str = Field(default="", pattern=r"^(https?://\S+)?$")
    """The web address of the shared folder. With it, sources become links."""
    answers_at_once: PositiveInt = 200
    """Further questions wait, and after 5 seconds are told that they are queued."""
    catch_up_hours: NonNegativeFloat = Field(default=24, le=144)
    """How far back the bot looks for questions that were asked while it was away."""
    retention_days: PositiveInt = 90
    """Transcripts, traces and attachments are deleted after this long."""
    max_attachment_mb: PositiveInt = 50
    """Larger attachments are not downloaded, and larger files are not sent."""
    late_answers_per_day: NonNegativeInt = 10
    """How many unanswered questions are answered late in 24 hours, at most. 0 turns that off."""
    reading_seconds: PositiveFloat = 20
    """How long the cheap model may take to word a note, or to see whether a question is settled."""

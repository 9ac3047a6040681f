"""The settings under `[memory]`."""

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from core.options import Options


class MemoryOptions(Options):
    reworded: bool = True
    """Give a cached answer to a question that asks the same in other words."""
    claims: NonNegativeInt = 6
    """The most wiki claims that come with a question."""
    rule_tokens: PositiveInt = 2000
    """The most that approved cards add to a request. The agent looks up the rest on demand."""
    summaries: bool = True
    """Have the cheap model describe each document, and each Office picture, in one line."""
    description_seconds: PositiveFloat = 180
    """How long the cheap model may take to describe one picture, before it is tried again later."""
    filing_seconds: PositiveFloat = 180
    """How long the cheap model may take to file an answer in the wiki, or to apply a note to it."""
    remark_days: NonNegativeInt = 30
    """Replies up to this old get a line when the text that they quote changes. 0 turns it off."""
    remarks_per_minute: PositiveInt = 20
    """The most replies that get such a line in a minute."""

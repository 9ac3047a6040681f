"""The settings for the record of changes."""

from pydantic import NonNegativeFloat, NonNegativeInt

from core.options import Options

NEW_HOME_KEEP_DAYS = 30


class ChangeOptions(Options):
    keep_days: NonNegativeInt = 0
    """How long an edited document's former text is kept. With 0, edits are only listed. A new
    home's settings say 30."""
    watch_minutes: NonNegativeFloat = 60
    """The least time between two messages for one `watch`."""

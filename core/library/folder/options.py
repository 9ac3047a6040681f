"""The settings for watching the folder."""

from pydantic import Field

from core.options import Options


class FolderOptions(Options):
    polling: bool = False
    """Look for changes on a timer, as a network share needs, and not through file events."""
    poll_seconds: float = Field(default=1.5, gt=0)
    """The pause between two looks when polling."""
    rescan_seconds: float = Field(default=300, gt=0)
    """The pause between two looks at the whole folder otherwise, in case an event was lost."""

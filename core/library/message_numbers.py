"""Relates a message of channel history to the ordinals of its passages.

A message's number is the millisecond in which it was sent, or the next that no other has. So its
passages keep their ordinals while others come and go, and when it moves from a run into a thread.
"""

import datetime

from core.library.documents import Hit

PIECES = 100
"""The most passages of one message. Their ordinals start at its number times this."""


def number_of(ordinal: int) -> int:
    """Returns the number of the message that a passage comes from."""
    return ordinal // PIECES


def time_of(ordinal: int) -> datetime.datetime:
    """Returns when the message of a passage was sent, in the machine's time zone."""
    return datetime.datetime.fromtimestamp(number_of(ordinal) / 1000, datetime.UTC).astimezone()


def date_of(hit: Hit) -> datetime.date:
    """Returns the day on which a hit's message was sent, or else the date of its document."""
    return time_of(hit.passage.ordinal).date() if hit.document.is_history else hit.document.date

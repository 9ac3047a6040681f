"""Says which passages one search may return."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np


class PassageSelection:
    """The passages of some contents, as ranges of ids.

    A content's passages are written together, so their ids form one range.
    """

    def __init__(self, ranges: Mapping[str, range], others: Sequence[str] | None = None) -> None:
        """Takes each content's range of passages.

        `others` are the folder's remaining contents, for when they are quicker to name.
        """
        starts = np.fromiter(map(attrgetter("start"), ranges.values()), np.int64)
        stops = np.fromiter(map(attrgetter("stop"), ranges.values()), np.int64)
        order = np.argsort(starts, kind="stable")
        order = order[stops[order] > starts[order]]
        self.contents: list[str] = np.array(list(ranges), object)[order].tolist()
        self.starts, self.stops, self.others = starts[order], stops[order], others

    def contents_of(self, passages: Sequence[int]) -> list[str | None]:
        """Returns each passage's content, or None if it is not selected or is gone."""
        ids = np.array(passages, np.int64)
        # An id lies inside a range if more ranges have begun by then than have ended.
        begun = self.starts.searchsorted(ids, "right").tolist()
        ended = self.stops.searchsorted(ids, "right").tolist()
        return [
            self.contents[closed] if opened > closed else None
            for opened, closed in zip(begun, ended, strict=True)
        ]

"""Says which passages one search may return."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import partial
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

    def count(self) -> int:
        """Counts the passages."""
        return sum(self.stops.data) - sum(self.starts.data)

    def contents_of(self, passages: Sequence[int]) -> list[str | None]:
        """Returns each passage's content, or None if it is not selected or is gone."""
        starts, stops = self.starts.data, self.stops.data
        # Of the ranges that have not ended before an id, only the first can hold it.
        return [
            self.contents[at] if at < len(starts) and starts[at] <= passage else None
            for passage, at in zip(passages, map(partial(bisect, stops), passages), strict=True)
        ]

"""The passages that one search may return."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np


class Selection:
    """A content's passages are written together, so their ids form one range."""

    def __init__(self, ranges: Mapping[str, range], others: Sequence[str] | None = None) -> None:
        """`others` are the folder's remaining contents, for when they are quicker to name."""
        starts = np.fromiter(map(attrgetter("start"), ranges.values()), np.int64)
        stops = np.fromiter(map(attrgetter("stop"), ranges.values()), np.int64)
        order = np.argsort(starts, kind="stable")
        order = order[stops[order] > starts[order]]
        self.contents: list[str] = np.array(list(ranges), object)[order].tolist()
        self.starts, self.stops, self.others = starts[order], stops[order], others

    def contents_of(self, passages: Sequence[int]) -> list[str | None]:
        """None stands for a passage that is not selected, or is there no more."""
        ids = np.array(passages, np.int64)
        begun = self.starts.searchsorted(ids, "right").tolist()
        ended = self.stops.searchsorted(ids, "right").tolist()
        return [self.contents[e] if b > e else None for b, e in zip(begun, ended, strict=True)]

"""The passages that one search may return."""

from collections.abc import Mapping, Sequence

import numpy as np


class Selection:
    """A content's passages are written together, so their ids form one range."""

    def __init__(self, ranges: Mapping[str, range], others: Sequence[str] | None = None) -> None:
        """`others` are the folder's remaining contents, for when they are quicker to name."""
        self.contents = sorted(filter(ranges.__getitem__, ranges), key=lambda c: ranges[c].start)
        self.others = others
        self.starts = np.array([ranges[content].start for content in self.contents], np.int64)
        self.stops = np.array([ranges[content].stop for content in self.contents], np.int64)

    def contents_of(self, passages: Sequence[int]) -> list[str | None]:
        """None stands for a passage that is not selected, or is there no more."""
        ids = np.array(passages, np.int64)
        begun = self.starts.searchsorted(ids, "right").tolist()
        ended = self.stops.searchsorted(ids, "right").tolist()
        return [self.contents[e] if b > e else None for b, e in zip(begun, ended, strict=True)]

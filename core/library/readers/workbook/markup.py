"""Holds what calamine leaves out of a sheet."""

from dataclasses import dataclass, field


@dataclass
class Markup:
    """A sheet's number formats, special texts, merged cells, notes, and what it hides.

    Rows and columns count from 0.
    """

    formats: dict[int, dict[int, str]] = field(default_factory=dict)
    """Excel's number formats, by row and then column."""
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    """What to show in place of a value: errors, uncalculated formulas and raised digits."""
    merges: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)

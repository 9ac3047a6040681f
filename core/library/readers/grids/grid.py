"""A sheet as rows of text, whatever file it came from."""

from dataclasses import dataclass, field

from core.library.reading import ReadingOptions, Unreadable

NOT_CALCULATED = "#NOT CALCULATED"
HIDDEN_LABEL = "(hidden sheet)"
"""Follows the name of a hidden sheet in its heading."""
HIDDEN_ROW, HIDDEN_COLUMN = "(hidden row)", "(hidden column)"


class StoredNumber(str):
    """A number that the file holds as a number, so its dot is known to be a decimal point."""

    __slots__ = ()


class FormattedNumber(StoredNumber):
    """A number whose text is what the sheet shows. Sums use `exact`, which the sheet holds."""

    exact: str


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a sheet, with the number that the sheet gives it."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True, slots=True)
class Grid:
    """One sheet of a workbook, or a whole CSV file."""

    name: str
    """Empty for a CSV file."""
    rows: list[Row]
    """All of one width, and none of them blank."""
    left: int = 0
    """How many columns of the sheet lie before the first cell of each row."""
    hidden: bool = False
    spans: dict[tuple[int, int], str] = field(default_factory=dict)
    """By row number and cell index, the text that a merged cell spreads to its right."""
    notes: list[str] = field(default_factory=list)
    """Comments, text boxes and other text outside the cells."""
    hidden_rows: frozenset[int] = frozenset()
    """By their numbers. Rows that a filter hides are among them."""
    hidden_columns: frozenset[int] = frozenset()
    """By the index of their cells."""

    def letter(self, index: int) -> str:
        """Returns the sheet's name for the column of the cell at this index."""
        return letters(self.left + index)


def letters(column: int) -> str:
    """Names a column that is counted from 0: A, B, … AA."""
    last = chr(ord("A") + column % 26)
    if column < 26:
        return last
    return letters(column // 26 - 1) + last


def check_cells(count: int, options: ReadingOptions) -> None:
    """Raises `Unreadable` if a file has more cells than the settings allow."""
    if count > options.max_cells:
        raise Unreadable(f"too large: spans more than {options.max_cells:,} cells (max_cells)")

"""A sheet as rows of text, whatever file it came from."""

from dataclasses import dataclass, field

from core.library.reading import ReadingOptions, Unreadable

NOT_CALCULATED = "#NOT CALCULATED"


class Stored(str):
    """A number that the file holds as a number, so its dot is known to be a decimal point."""

    __slots__ = ()


class Formatted(Stored):
    """Reads as the sheet shows it, and adds up as the sheet holds it."""

    exact: str


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True, slots=True)
class Grid:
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

    def letter(self, index: int) -> str:
        return letters(self.left + index)


def letters(column: int) -> str:
    """The name of a column that is counted from 0: A, B, … AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def check_cells(count: int, options: ReadingOptions) -> None:
    if count > options.max_cells:
        raise Unreadable(f"too large: spans more than {options.max_cells:,} cells (max_cells)")

"""Tells a table's records from the totals, notes and repeated headers among them."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from core.library.readers.grids.dates import parse_duration
from core.library.readers.grids.grid import NOT_CALCULATED, Row
from core.library.readers.grids.numbers import COMMA, POINT, Number, parse_number
from core.library.readers.grids.table_regions import PLACEHOLDER, SAMPLE, UNIT, Region, is_figure
from core.library.reading import as_row

TOTAL = (
    r"(?:grand |sub[- ]?|sous[- ]|overall )?tota(?:ls?|le|al|ux)(?: g[eé]n[eé]ral)?|sum|suma|soma|"
    r"(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt(?:ergebnis|betrag)?|razem|итого|всего|"
    r"合計|合计|小計|小计|総計|总计|합계"
)
TOTAL_ALONE = re.compile(rf"\W*(?:{TOTAL})\W*(?:\(.*\))?:?", re.IGNORECASE)
TOTAL_OF = re.compile(rf"(?:{TOTAL})\W+(?:for )?(.+?):?|(.+?)\W+(?:{TOTAL}):?", re.IGNORECASE)
STATISTIC = re.compile(r"(?:average|avg|mean|median|count|min(?:imum)?|max(?:imum)?):?", re.I)
NOTE = re.compile(
    r"[*†‡#¹²³]|\(?\d\) |\[\d\]|\(\d+ rows|(?:notes?|sources?|generated|exported|end of)\b|\w+: ",
    re.IGNORECASE,
)
BALANCE = re.compile(r"\b(?:net|balance|result|profit|all|overall|saldo|ergebnis)\b", re.IGNORECASE)
RULE = re.compile(r"[-=_+ ]{3,}")
ROUNDING = Decimal("0.011")


@dataclass
class Records:
    """A table's rows of data, the rows that were left out, and doubts about either."""

    rows: list[Row] = field(default_factory=list)
    left_out: list[tuple[Row, str]] = field(default_factory=list)
    """Each with the reason."""
    doubts: list[str] = field(default_factory=list)


def records(region: Region) -> Records:
    """Sorts a region's rows into records and rows to leave out."""
    found, totals = Records(), _Totals(region)
    header = [cell.casefold() for cell in region.header]
    for index, row in enumerate(region.rows):
        if header and all(a.casefold() == b for a, b in zip(row.cells, header, strict=True)):
            reason = "repeated header"
        elif index == 0 and header and all(map(UNIT.fullmatch, row.filled)):
            reason = "units"
        elif totals.is_total(row, found):
            reason = "total"
        elif _is_note(region, index, totals):
            reason = "note"
        else:
            found.rows.append(row)
            continue
        found.left_out.append((row, reason))
        totals.starts.append(len(found.rows))
    return found


def _is_note(region: Region, index: int, totals: "_Totals") -> bool:
    row = region.rows[index]
    filled = row.filled
    if all(map(RULE.fullmatch, filled)):
        return True
    if len(filled) > 2 or len(region.columns) < 2 or is_figure(filled[0]):
        return False
    if len(filled) == 2:
        return len(region.columns) > 2 and filled[0].endswith(":")
    apart = index > 0 and row.number > region.rows[index - 1].number + 1
    return bool(
        NOTE.match(filled[0]) or len(totals.usual) > 2 or (apart and index == len(region.rows) - 1)
    )


class _Totals:
    """Recognises the rows that are totals.

    A word such as "Total" is not enough, since a vendor can be called that.
    """

    def __init__(self, region: Region) -> None:
        sample = [row for row in region.rows[:SAMPLE] if len(row.filled) > 1]
        self.usual = [
            i for i in region.columns if sum(1 for r in sample if r.cells[i]) * 2 > len(sample)
        ]
        self.starts = [0]
        """Where, among the records, a group that a total covers may begin."""
        self._labels = [
            i for i in self.usual if sum(1 for r in sample if _amount(r.cells[i])) * 2 < len(sample)
        ]
        self._last = [row for row in region.rows[-10:] if len(row.filled) > 1][-1:]
        self._last += region.rows[-1:]
        self._sums: dict[tuple[int, str], list[Decimal]] = {}

    def is_total(self, row: Row, found: Records) -> bool:
        sparse = not all(row.cells[index] for index in self._labels)
        if not sparse and not any(
            TOTAL_ALONE.search(row.cells[index]) for index in self._labels or self.usual[:1]
        ):
            if row in self._last and BALANCE.search(row.filled[0]) and self._adds_up(row, found, 2):
                _doubt(found, row, "though the rows above it add up to it")
            return False
        words = [cell for cell in row.filled if not _is_amount(cell)]
        if not words:
            return self._adds_up(row, found, least=2)
        if any(map(TOTAL_ALONE.fullmatch, words)):
            if len(words) == 1 or self._adds_up(row, found, least=1 if sparse else 2):
                return True
            if sparse or row in self._last:
                _doubt(found, row)
            return False
        if named := next(filter(None, map(TOTAL_OF.fullmatch, words)), None):
            return self._is_named_total(row, found, named, alone=sparse and len(words) == 1)
        return len(words) == 1 and (
            bool(STATISTIC.fullmatch(words[0]))
            or (row in self._last and self._adds_up(row, found, least=2))
        )

    def _is_named_total(self, row: Row, found: Records, name: re.Match[str], alone: bool) -> bool:
        if self._adds_up(row, found, least=1 if alone else 2):
            return True
        if not alone:
            return False
        group = name[1] or name[2]
        follows_its_group = bool(found.rows) and group in found.rows[-1].cells
        if follows_its_group or not any(map(_amount, row.filled)):
            return True
        _doubt(found, row)
        return False

    def _adds_up(self, row: Row, found: Records, least: int) -> bool:
        """Tells whether a number in the row is the sum of at least `least` records above it."""
        end = len(found.rows)
        starts = [start for start in (0, *self.starts[-50:]) if end - start >= least]
        for index, cell in enumerate(row.cells):
            number = _amount(cell)
            if number is None:
                continue
            for convention, value in number.readings.items():
                sums = self._running(index, convention, found.rows)
                if value and any(abs(sums[end] - sums[s] - value) < ROUNDING for s in starts):
                    return True
        return False

    def _running(self, index: int, convention: str, rows: list[Row]) -> list[Decimal]:
        sums = self._sums.setdefault((index, convention), [Decimal()])
        for row in rows[len(sums) - 1 :]:
            number = _amount(row.cells[index])
            readings = number.readings if number else {}
            other = readings.get(POINT) or readings.get(COMMA) or 0
            sums.append(sums[-1] + readings.get(convention, other))
        return sums


def _doubt(found: Records, row: Row, why: str = "as the rows above do not add up to it") -> None:
    shown = as_row(row.filled)[:120]
    found.doubts.append(f"Row {row.number} ({shown}) may be a total. It counts as a record, {why}.")


def _is_amount(cell: str) -> bool:
    return bool(_amount(cell) or PLACEHOLDER.fullmatch(cell) or cell.startswith(NOT_CALCULATED))


def _amount(cell: str) -> Number | None:
    """Parses a cell that can be added up: a number, or a duration as its hours."""
    hours = parse_duration(cell)
    return parse_number(cell) if hours is None else Number({POINT: hours}, "")

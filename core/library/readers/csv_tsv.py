"""Reads CSV and TSV files, with whichever separator they were saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from core.library.readers.common.decoding import decode
from core.library.readers.grids.blocks import as_blocks
from core.library.readers.grids.grid import Grid, Row, check_cells
from core.library.readers.grids.numbers import parse_number
from core.library.reading import Reading, ReadingOptions, Unreadable

# On a tie the comma loses, because it also turns up inside numbers and sentences.
SEPARATORS = "\t;|,"
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
KEPT_AS_TEXT = re.compile(r'="(.*)"')
SAMPLE = 100_000
csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, options: ReadingOptions) -> Reading:
    return Reading(list(as_blocks(delimited_grid(path, options))))


def delimited_grid(path: Path, options: ReadingOptions) -> Grid:
    """Parses a CSV or TSV file into a grid."""
    text = decode(path.read_bytes(), options).rstrip("\x1a")
    if declared := DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:SAMPLE])
    if len(text) > options.max_cells:
        check_cells(re.sub(r'"[^"]*"', "", text).count(separator), options)
    rows, width = [], 0
    for number, record in enumerate(_records(text, separator), 1):
        cells = [_plain(cell) for cell in record]
        if any(cells):
            rows.append(Row(number, cells))
            width = max(width, len(cells))
            check_cells(len(rows) * width, options)
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return Grid("", rows)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    # A quote that is never closed would swallow every later line, so a last line is planted.
    end = "\0end"
    records = csv.reader(_lines(f"{text}\n{end}"), delimiter=separator, skipinitialspace=True)
    line = 1
    for record in records:
        if record == [end]:
            return
        if record and record[-1].endswith(end):
            raise Unreadable(f"damaged: a quote on line {line} is never closed")
        yield record
        line = records.line_num + 1


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline=None)


def _plain(cell: str) -> str:
    cell = cell.strip()
    if not cell.startswith("="):
        return cell
    kept = KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell


def _separator(sample: str) -> str:
    """Picks the separator that splits the most lines alike.

    `csv.Sniffer` is misled by titles and by 1,5.
    """

    def agreement(separator: str) -> tuple[int, int]:
        reader = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
        records = list(islice(reader, 200))
        widths = Counter(len(record) for record in records if len(record) > 1)
        # The right one also leaves fewest quotes standing.
        return max(widths.values(), default=0), -sum("".join(r).count('"') for r in records)

    first, *rest = sample.splitlines()[:200] or [""]
    if "," not in first and all(parse_number(line) for line in rest if line):
        return "\t" if ";" not in first else ";"  # One column, whose commas are in its numbers.
    scores = {separator: agreement(separator) for separator in SEPARATORS}
    return max(scores, key=scores.__getitem__)

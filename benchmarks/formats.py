"""Reads each sample file as `threadlore read` does, and compares it with what is expected.

A case may also give words that must find the file, or the sum of one of its columns.
`python -m benchmarks.formats DATA/misreads [PART OF A NAME]...` checks only some files of one set.
"""

import asyncio
import json
import re
import shutil
import sys
import tempfile
import unicodedata
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchmarks.results import Result
from core.access import Scope
from core.library.library import Library, LibraryOptions, open_library
from core.library.reading import Unreadable
from core.store.database import open_database
from core.store.home import Home

SETS = {
    "formats": ("Sample files read as expected", 2),
    "misreads": ("Files of kinds that are often misread, read as expected", 0),
}
"""What each set measures, and how many misses it allows."""
NUMBER_COLUMN = re.compile(r'^- ("(?:[^"]|"")+") (?:BIGINT|HUGEINT|DECIMAL|DOUBLE)', re.MULTILINE)
Case = dict[str, Any]


async def measure(data: Path) -> list[Result]:
    results = []
    for name, (work, misses_allowed) in SETS.items():
        cases = _cases(data / name)
        right, target = await _count_right(data / name, cases), len(cases) - misses_allowed
        measured = f"{right} of {len(cases)}"
        results.append(Result(work, measured, "none", f"at least {target}", right >= target))
    return results


def _cases(samples: Path) -> list[Case]:
    lines = (samples / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


async def _count_right(samples: Path, cases: list[Case]) -> int:
    """Prints what is wrong with each case, and returns how many have nothing wrong."""
    right = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "docs"), Home(Path(scratch))
        for case in cases:
            (folder / case["file"]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(samples / "docs" / case["file"], folder / case["file"])
        async with (
            open_database(home.database) as db,
            open_library(folder, home, db, LibraryOptions()) as library,
        ):
            if any("search" in case or "sum" in case for case in cases):
                await library.indexer.sync()
            for case in cases:
                faults = await _text_faults(library, case)
                if "search" in case:
                    faults += await _search_faults(library, case)
                if "sum" in case:
                    faults += await _sum_faults(library, case)
                right += not faults
                for fault in faults:
                    print(f"{case['file']}: {fault}", file=sys.stderr)
    return right


async def _text_faults(library: Library, case: Case) -> list[str]:
    refusal = case.get("expect", "").removeprefix("refused: ")
    try:
        text = _folded((await library.read_file(case["file"])).text)
    except Unreadable as cause:
        return [] if refusal and refusal in str(cause) else [f"refused: {cause}"]
    if refusal:
        return ["was not refused"]
    return [
        *(f"lacks {p!r}" for p in case.get("must_contain", ()) if _folded(p) not in text),
        *(f"holds {p!r}" for p in case.get("must_not_contain", ()) if _folded(p) in text),
    ]


async def _search_faults(library: Library, case: Case) -> list[str]:
    hits = await library.search.find(Scope(), case["search"], limit=3)
    if any(hit.document.path == case["file"] for hit in hits):
        return []
    return [f"is not found by {case['search']!r}"]


async def _sum_faults(library: Library, case: Case) -> list[str]:
    """Looks for a column that adds up to the value, and whose name is all words of the request."""
    hits = await library.search.find(Scope(), case["file"], within=[case["file"]])
    asked = set(re.findall(r"\w+", case["sum"].casefold()))
    for document in {hit.document for hit in hits}:
        for column in NUMBER_COLUMN.findall(await library.describe_sheets(Scope(), document)):
            if set(re.findall(r"\w+", column.casefold())) <= asked:
                sql = f"SELECT sum({column}) FROM sheet"
                result = await library.query_sheet(Scope(), document, "", sql)
                if Decimal(result.text.splitlines()[1]) == Decimal(str(case["value"])):
                    return []
    return [f"has no column that gives {case['value']} as the {case['sum']}"]


def _folded(text: str) -> str:
    return re.sub(r"\s|(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text))


if __name__ == "__main__":
    samples, parts = Path(sys.argv[1]), sys.argv[2:] or [""]
    chosen = [case for case in _cases(samples) if any(part in case["file"] for part in parts)]
    print(f"{asyncio.run(_count_right(samples, chosen))} of {len(chosen)} read as expected")

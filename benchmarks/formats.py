"""Reads each sample file as `threadlore read` does, and compares it with what is expected."""

import json
import re
import sys
import tempfile
import unicodedata
from pathlib import Path
from typing import Any

from benchmarks.results import Result
from core.library.library import Library, LibraryOptions, open_library
from core.library.reading import Unreadable
from core.store.database import open_database
from core.store.home import Home

MISSES_ALLOWED = 2


async def measure(data: Path) -> list[Result]:
    lines = (data / "formats/expected.jsonl").read_text(encoding="utf-8").splitlines()
    cases, right = [json.loads(line) for line in lines], 0
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch))
        async with (
            open_database(home.database) as db,
            open_library(data / "formats/docs", home, db, LibraryOptions()) as library,
        ):
            for case in cases:
                faults = await _faults(library, case)
                right += not faults
                for fault in faults:
                    print(f"{case['file']}: {fault}", file=sys.stderr)
    target = len(cases) - MISSES_ALLOWED
    work, measured = "Sample files read as expected", f"{right} of {len(cases)}"
    return [Result(work, measured, "none", f"at least {target}", right >= target)]


async def _faults(library: Library, case: dict[str, Any]) -> list[str]:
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


def _folded(text: str) -> str:
    return re.sub(r"\s|(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text))

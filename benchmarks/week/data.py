"""Reads the week's questions, which are model-written, and gathers the pages they are about."""

import json
import shutil
from pathlib import Path

from benchmarks.answers.runs import Row


def week() -> dict[str, Row]:
    """Return the questions by id. `repeats` names an earlier one, and `gap` has no answer."""
    return _rows("week.jsonl")


def near_misses() -> dict[str, Row]:
    """Return the questions that only look like the one of the week that `near` names."""
    return _rows("near_misses.jsonl")


def copy_pages(help_pages: Path, folder: Path) -> None:
    """Copy the pages that the week names into a folder, unless they are there."""
    for name in {name for row in week().values() for name in row["files"]}:
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(help_pages / "docs" / name, folder / name)


def _rows(name: str) -> dict[str, Row]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return {row["id"]: row for row in map(json.loads, lines)}

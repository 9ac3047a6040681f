"""Reads JSON and YAML. Keys become headings, so that a deep value can be found again."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from core.library.readers.common.decoding import decode
from core.library.readers.grids.grid import check_cells
from core.library.reading import Block, Heading, Paragraph, Reading, ReadingOptions, Table, as_row

SECTION = 600
"""Characters from which the value of a key is a section of its own."""
MAX_COLUMNS = 30
MAX_DEPTH = 500
SPACE = re.compile(r"\s*")
# Numbers stay as they were written: 1.10 is not 1.1.
JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
ESCAPED = re.compile(r'"(?:[^"\\\n]|\\.)*\\[xuU](?:[^"\\\n]|\\.)*"')
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_json(path: Path, options: ReadingOptions) -> Reading:
    text, values, at = decode(path.read_bytes(), options).strip(), [], 0
    check_cells(text.count(","), options)
    try:
        while at < len(text):  # JSON Lines has many values.
            value, end = JSON.raw_decode(text, at)
            values.append(value)
            gap = SPACE.match(text, end)
            at = gap.end() if gap else end
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at line {error.lineno}, so it was read as plain text"
        return Reading([Paragraph(text)], problem=problem)
    return Reading(list(_blocks(values[0] if len(values) == 1 else values, 1)))


def _blocks(value: object, level: int) -> Iterator[Block]:
    if table := _table(value):
        yield table
        return
    sections = []
    for key, inner in _entries(value):
        lines = "\n".join(_lines(inner, key))
        if _entries(inner) and len(lines) > SECTION and level <= 4:
            sections.append((key, inner))
        else:
            yield Paragraph(lines)
    if not _entries(value):
        yield Paragraph(_shown(value))
    for key, inner in sections:
        yield Heading(key, level)
        yield from _blocks(inner, level + 1)


def _entries(value: object) -> list[tuple[str, object]]:
    if isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        return [(f"[{index}]", inner) for index, inner in enumerate(value)]
    return list(value.items()) if isinstance(value, dict) else []


def _lines(value: object, path: str) -> Iterator[str]:
    entries = _entries(value)
    if not entries:
        yield f"{path}: {_shown(value)}"
    for key, inner in entries:
        yield from _lines(inner, path + key if isinstance(value, list) else f"{path}.{key}")


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, str):
        return value
    return "" if value == {} else json.dumps(value)


def _table(value: object) -> Table | None:
    """Makes a table of a list of records with short, plain values. Anything else gives None."""
    if not isinstance(value, list) or len(value) < 2 or not all(isinstance(v, dict) for v in value):
        return None
    keys = list(dict.fromkeys(key for record in value for key in record))
    if len(keys) > MAX_COLUMNS or any(_entries(v) for record in value for v in record.values()):
        return None
    rows = [as_row([_shown(record.get(key, "")) for key in keys]) for record in value]
    return Table([as_row(keys)], rows) if max(map(len, rows)) < 2000 else None


def read_yaml(path: Path, options: ReadingOptions) -> Reading:
    """Reads YAML as it was written, since its comments often say what the values mean."""
    lines = decode(path.read_bytes(), options).splitlines()
    starts: dict[int, Heading | None] = {0: None}
    with suppress(yaml.YAMLError):  # A template is no valid YAML, and reads well without headings.
        text = "\n".join(lines)
        _check_depth(text)
        for document in yaml.compose_all(text, LOADER):
            starts |= _sections(document, lines, 1)
    blocks: list[Block] = []
    order = sorted(starts)
    for start, end in zip(order, [*order[1:], len(lines)], strict=True):
        if heading := starts[start]:
            blocks.append(heading)
        blocks.append(Paragraph(ESCAPED.sub(_unescaped, "\n".join(lines[start:end]))))
    return Reading(blocks)


def _check_depth(text: str) -> None:
    """Refuses YAML that is nested too deeply.

    libyaml builds its tree by recursion in C, which would crash the process.
    """
    depth = 0
    for event in yaml.parse(text, LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH:
            raise RecursionError


def _sections(node: yaml.Node, lines: list[str], level: int) -> dict[int, Heading]:
    """A heading for each key of a long mapping, above the comments that lead up to it."""
    if not isinstance(node, yaml.MappingNode) or node.flow_style or level > 3:
        return {}
    sections: dict[int, Heading] = {}
    for key, value in node.value:
        long = value.end_mark.index - key.start_mark.index > SECTION
        # What follows a section needs a heading too, or it would count as part of it.
        if (long or sections) and isinstance(key.value, str):
            line = key.start_mark.line
            while line and lines[line - 1].lstrip().startswith("#"):
                line -= 1
            if long:
                sections |= _sections(value, lines, level + 1)
            sections[line] = Heading(key.value, level)
    return sections


def _unescaped(quoted: re.Match[str]) -> str:
    try:
        return f'"{yaml.load(quoted[0], LOADER)}"'
    except yaml.YAMLError:
        return quoted[0]

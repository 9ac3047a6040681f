"""The limits of Slack's blocks, and what a reader sees of them."""


def is_valid(blocks):
    tables = [block for block in blocks if block["type"] == "table"]
    return len(tables) <= 1 and all(
        len(block.get("block_id", "")) <= 255 and CHECKS.get(block["type"], _unknown)(block)
        for block in blocks
    )


def texts(blocks):
    """The text objects in which Slack finds markup and mentions."""
    found = []
    for block in blocks:
        if block["type"] == "section":
            found.append(block["text"])
        elif block["type"] == "context":
            found += block["elements"]
    return found


def cells(table):
    return [[_cell_text(cell) for cell in row] for row in table["rows"]]


def shown(blocks):
    lines = []
    for block in blocks:
        if block["type"] == "table":
            lines += [" | ".join(row) for row in cells(block)]
        lines += [text["text"] for text in texts([block])]
    return "\n".join(lines)


def buttons(blocks):
    return [button for b in blocks if b["type"] == "actions" for button in b["elements"]]


def _unknown(block):
    return False


def _section(block):
    return 0 < len(block["text"]["text"]) <= 3000


def _context(block):
    elements = block["elements"]
    return 0 < len(elements) <= 10 and all(0 < len(one["text"]) <= 3000 for one in elements)


def _actions(block):
    elements = block["elements"]
    return 0 < len({one["action_id"] for one in elements}) == len(elements) <= 25 and all(
        0 < len(one["text"]["text"]) <= 75 and len(one["value"]) <= 2000 for one in elements
    )


def _table(block):
    rows, columns = block["rows"], block.get("column_settings", ())
    return (
        0 < len(rows) <= 100
        and all(0 < len(row) == len(rows[0]) <= 20 for row in rows)
        and len(columns) <= 20
        and all(column.get("align", "left") in ("left", "center", "right") for column in columns)
        and all(_is_cell(cell) for row in rows for cell in row)
        and sum(len(text) for row in cells(block) for text in row) <= 10_000
    )


def _is_cell(cell):
    """The bot never needs the elements that mention someone, so they count as mistakes here."""
    runs = _runs(cell)
    return runs and all(run["type"] in ("raw_text", "text", "link") and run["text"] for run in runs)


def _runs(cell):
    if cell["type"] != "rich_text":
        return [cell]
    return [run for section in cell["elements"] for run in section["elements"]]


def _cell_text(cell):
    return "".join(run["text"] for run in _runs(cell))


CHECKS = {"section": _section, "context": _context, "actions": _actions, "table": _table}

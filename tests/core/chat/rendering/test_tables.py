import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from wcwidth import width

from adapters.discord.outgoing import layout as discord_layout
from adapters.discord.outgoing import message_payloads as discord_payloads
from adapters.slack.outgoing import layout as slack_layout
from adapters.slack.outgoing import message_payloads as slack_payloads
from core.chat.rendering.markdown import escape
from core.chat.rendering.tables import TABLE_WIDTH, aligned
from core.dispatch.replies.table_marks import with_marks_in_first_column
from tests.servers import discord_rules, slack_blocks, slack_rules

WORDS = [
    "",
    "12",
    "a_b*c",
    "<!here>",
    "<@U1>",
    "@everyone",
    "東京",
    "a|b",
    "```",
    "&amp;",
    "x" * 60,
]
CELLS = st.lists(st.sampled_from(WORDS), max_size=2).map(lambda words: " ".join(words).strip())
GRIDS = st.integers(1, 4).flatmap(
    lambda columns: st.lists(
        st.lists(CELLS, min_size=columns, max_size=columns), min_size=2, max_size=4
    )
)
LONG = "A cell that is too long to stand beside another on a phone"


def table(rows):
    lines = [f"| {' | '.join(map(escape, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def on_slack(markdown):
    messages = [slack_payloads.content(part) for part in slack_layout.lay_out(markdown, "Sources")]
    for message in messages:
        slack_rules.check_message(message, editing=True)
        assert slack_rules.pinged(message) == []
    return messages


def slack_tables(markdown):
    blocks = [block for message in on_slack(markdown) for block in message["blocks"]]
    found = [slack_blocks.cells(block) for block in blocks if block["type"] == "table"]
    return [[[cell.strip() for cell in row] for row in rows] for rows in found]


def on_discord(markdown):
    parts = discord_layout.lay_out(markdown, "Sources")
    for part in parts:
        files = {file.name: file.data for file in part.files}
        discord_rules.check_message({"content": part.text}, files)
        assert len(part.text) <= discord_payloads.PART
    return parts


@settings(max_examples=40)
@given(st.lists(GRIDS, min_size=1, max_size=2))
def test_cells_stay_text_in_messages_that_both_platforms_take(grids):
    markdown = "\n\nAnd then:\n\n".join(map(table, grids))
    assert slack_tables(markdown) == grids
    parts = on_discord(markdown)
    attached = [file.data.decode() for p in parts for file in p.files if file.name == "table.txt"]
    shown = "".join([*(part.text for part in parts), *attached])
    assert shown.count("12") == markdown.count("12")


def test_slack_gets_a_long_table_in_several_and_an_impossible_one_as_text():
    header, rows = ["Name", "Count"], [[f"Row {n}", str(n)] for n in range(150)]
    assert slack_tables(table([header, *rows])) == [[header, *rows[:99]], [header, *rows[99:]]]
    wordy = [["word " * 300 + "end", str(n)] for n in range(8)]
    assert [len(rows) for rows in slack_tables(table([header, *wordy]))] == [6, 4]
    for impossible in ([["a"] * 21] * 2, [header, ["word " * 500, "1"]]):
        assert slack_tables(table(impossible)) == []
    [message] = on_slack("| Form |\n|---|\n| **new** [one](https://example.com) |")
    cell = message["blocks"][0]["rows"][1][0]["elements"][0]["elements"]
    assert cell[0] == {"type": "text", "text": "new", "style": {"bold": True}}
    assert cell[-1] == {"type": "link", "text": "one", "url": "https://example.com"}


def test_discord_aligns_what_fits_a_phone_and_draws_the_rest():
    [narrow] = on_discord(table([["City", "Days"], ["Lisbon", "120"]]))
    assert narrow.text == "```\nCity    Days\n------  ----\nLisbon  120\n```\n-# Sources"
    assert not narrow.files
    wide = table([["Plan", "Rule"], *[["Gold", LONG]] * 25])
    first, second, rest = on_discord(f"Before\n\n{wide}\n\nBetween\n\n{wide}\n\nAfter")
    assert (first.text, second.text, rest.text) == ("Before", "Between", "After\n-# Sources")
    assert [file.name for file in first.files] == ["table-1.png", "table-2.png", "table.txt"]
    assert Image.open(io.BytesIO(first.files[0].data)).width < 900
    assert first.files[-1].data.decode().count(LONG) == 25


@pytest.mark.parametrize("cell", ["✅", "नमस्ते", "שלום", "مرحبا", "[form](https://example.com)"])
def test_discord_lists_what_a_picture_cannot_show(cell):
    [part] = on_discord(f"| Plan | Rule |\n|---|---|\n| {cell} | {LONG} |")
    assert not part.files
    assert part.text.startswith("- **Plan:** ")
    assert cell.partition("(")[0] in part.text


def test_discord_draws_east_asian_text_and_wraps_it_to_a_phone():
    rule = "年次有給休暇は入社から六か月が過ぎた日に十日が与えられます"
    [picture, _] = on_discord(table([["区分", "規則", "例外"], ["서울 €5", rule, rule]]))
    assert [file.name for file in picture.files] == ["table-1.png", "table.txt"]
    assert Image.open(io.BytesIO(picture.files[0].data)).width < 900


def test_right_to_left_cells_keep_their_places():
    [part] = on_discord(table([["a", "b"], ["שלום", "12"]]))
    assert part.text.startswith("- **a:** \u2068שלום\u2069 · **b:** 12")


def test_columns_line_up_whatever_a_font_makes_of_wide_characters():
    lines = aligned([["都市", "日数"], ["東京 23区", "5"], ["Lisbon", "120"]], [False, True])
    counts = {(len(line), width(line)) for line in lines}
    assert len(counts) == 1
    assert width(lines[0]) <= TABLE_WIDTH


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("|A|B |; |a|5 [1][2] |; |b|7 [1][2] |", "|A [1][2] |B |; |a|5 |; |b|7 |"),
        ("| |B [1] |; |a|5 [1] |; |b|7 [1] |", "| [1] |B |; |a|5 |; |b|7 |"),
        ("|A|B [2] |; |a|5 [1] |; |b|7 [1] |", "|A [2] |B |; |a [1] |5 |; |b [1] |7 |"),
        (r"A|B; |a\|b|5 [1] |; b|7 [2] |; |c|9|", r"A|B; |a\|b [1] |5 |; b [2] |7 |; |c|9|"),
        ("|A|B|; |a|5 [1] |; |b|7 [1] *(⚠)* |", "|A|B|; |a [1] |5 |; |b|7 [1] *(⚠)* |"),
    ],
)
def test_source_numbers_follow_the_name_of_a_row_or_else_the_header(written, shown):
    def answer(lines):
        header, *rows = lines.split("; ")
        return "\n".join(["Rates:", "", header, "|---|--:|", *rows, "", "That is all. [1]"])

    assert with_marks_in_first_column(answer(written)) == answer(shown)

"""Draws a query's result as a bar or line chart. It runs in a worker."""

import datetime
import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib import dates, style, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from core.library.sheets.result_files import Output, Rows, as_text, is_number
from core.library.sheets.tables import SheetError

COLOURS = ("#0b5c8f", "#e07b1a", "#3a9a6b", "#b8456b", "#6db3e0", "#7a5fb0", "#8a929a", "#c9a227")
INK = "#33383d"
FAINT = "#e3e6e9"
LOOK: Any = {
    # With maths on, a label between dollar signs would be typeset, or fail to parse.
    "text.parse_math": False,
    "font.size": 12,
    "text.color": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "grid.color": FAINT,
}
BACKING = {"facecolor": "white", "linewidth": 0, "pad": 1}
MOST_BARS = 100
MOST_POINTS = 5000
MOST_TICKS = 12
MOST_VALUE_LABELS = 40
LONGEST_LABEL = 40
UPRIGHT_LETTERS = 70
"""Bars stand upright while their labels, side by side, take at most this many letters."""
SHAPE = "Select a label and then columns of numbers, or a label, a series name and one number."


@dataclass(frozen=True, slots=True)
class _Plot:
    """A result as a chart needs it. Each series has a number, or None, for each label."""

    label_name: str
    value_name: str
    labels: list[Any]
    series: dict[str, list[Any]]


def draw(names: Sequence[str], rows: Rows, output: Output, source: str) -> bytes:
    """Draws a result as a PNG, or raises `SheetError` with what the query must change."""
    plot = _plot_of(names, rows)
    most = MOST_BARS if output.form == "bar" else MOST_POINTS
    if len(plot.series) > len(COLOURS) or len(plot.labels) * len(plot.series) > most:
        raise SheetError(f"This chart holds {len(COLOURS)} series and {most} values. Aggregate.")
    texts = [output.title, plot.label_name, plot.value_name, *plot.series]
    if missing := _undrawable("".join([*texts, *map(_label, plot.labels)])):
        raise SheetError(f"The chart's font lacks {missing[:20]}. Relabel, or attach as xlsx.")
    with style.context(["default", LOOK]):
        figure = Figure((9, 5.2), dpi=130, layout="constrained")
        axes = figure.add_subplot()
        (_draw_bars if output.form == "bar" else _draw_lines)(figure, axes, plot)
        figure.suptitle(textwrap.fill(output.title, 70), x=0.015, ha="left", fontweight="bold")
        if not _undrawable(source):
            figure.supxlabel(f"Source: {source}"[:120], x=0.015, ha="left", fontsize=9)
        if len(plot.series) > 1:
            handles = axes.containers or axes.lines[: len(plot.series)]
            axes.legend(
                handles, plot.series, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
            )
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=6)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", bbox_inches="tight", pad_inches=0.2)
    return picture.getvalue()


def _plot_of(names: Sequence[str], rows: Rows) -> _Plot:
    if len(names) == 3 and any(isinstance(row[1], str) for row in rows):
        values = {(label, _label(name)): value for label, name, value in rows}
        value_name, expected = names[2], len(rows)
    else:
        values = {(row[0], _label(n)): row[i] for row in rows for i, n in enumerate(names) if i}
        value_name, expected = names[1] if len(names) == 2 else "", len(rows) * (len(names) - 1)
    present = [value for value in values.values() if value is not None]
    if not present or not all(map(is_number, present)):
        raise SheetError(SHAPE)
    if len(values) < expected:
        raise SheetError(f"A label or a series stands twice. Group by it. {SHAPE}")
    labels = list(dict.fromkeys(label for label, _ in values))
    series = dict.fromkeys(name for _, name in values)
    return _Plot(
        _label(names[0]),
        _label(value_name) if value_name else "",
        labels,
        {name: [values.get((label, name)) for label in labels] for name in series},
    )


def _draw_bars(figure: Figure, axes: Axes, plot: _Plot) -> None:
    labels = list(map(_label, plot.labels))
    count = len(labels) * len(plot.series)
    figures = {name: list(map(_figure, values)) for name, values in plot.series.items()}
    longest_figure = max(len(text) for texts in figures.values() for text in texts)
    letters = max(len(labels) * (max(map(len, labels)) + 1), count * longest_figure)
    is_upright = letters <= UPRIGHT_LETTERS
    width = 0.76 / len(plot.series)
    for index, (name, values) in enumerate(plot.series.items()):
        places = [at - 0.38 + width * (index + 0.5) for at in range(len(labels))]
        draw_bars = axes.bar if is_upright else axes.barh
        bars = draw_bars(places, _floats(values), width, color=COLOURS[index])
        axes.bar_label(bars, figures[name], padding=3, fontsize=10)
    label_axis, value_axis = (axes.xaxis, axes.yaxis) if is_upright else (axes.yaxis, axes.xaxis)
    label_axis.set_ticks(range(len(labels)), labels)
    value_axis.set_major_formatter(_tick)
    value_axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    value_axis.set_label_text(plot.value_name)
    value_axis.grid(True)
    if is_upright:
        axes.margins(y=0.1)
    else:
        axes.margins(x=0.15)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        figure.set_figheight(max(3.5, 1.6 + 0.2 * count + 0.12 * len(labels)))


def _draw_lines(figure: Figure, axes: Axes, plot: _Plot) -> None:
    labels = plot.labels
    is_dated = all(isinstance(label, datetime.date) for label in labels)
    # Dates and numbers stand at their true distances, so that a missing month shows as one.
    is_scaled = is_dated or all(map(is_number, labels))
    places = labels if is_scaled else list(range(len(labels)))
    order = sorted(range(len(labels)), key=places.__getitem__)
    for index, values in enumerate(plot.series.values()):
        xs, ys = [places[at] for at in order], _floats([values[at] for at in order])
        size = 5 if len(labels) <= MOST_VALUE_LABELS else 1.5
        axes.plot(xs, ys, color=COLOURS[index], linewidth=2, marker="o", markersize=size)
        if len(plot.series) == 1 and len(labels) <= MOST_TICKS:
            for x, y, at in zip(xs, ys, order, strict=True):
                above: Any = {"xytext": (0, 8), "textcoords": "offset points", "ha": "center"}
                axes.annotate(_figure(values[at]), (x, y), fontsize=10, bbox=BACKING, **above)
    if is_dated and len(labels) > MOST_TICKS:
        locator = dates.AutoDateLocator()  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        ticks = order[:: math.ceil(len(order) / MOST_TICKS)]
        texts = [_label(labels[at]) for at in ticks]
        axes.set_xticks([places[at] for at in ticks], texts)
        if len(texts) * (max(map(len, texts)) + 1) > UPRIGHT_LETTERS:
            figure.autofmt_xdate(rotation=35)
    axes.yaxis.set_major_formatter(_tick)
    axes.set(xlabel=plot.label_name, ylabel=plot.value_name)
    axes.margins(0.06, 0.12)
    axes.yaxis.grid(True)


def _floats(values: Sequence[Any]) -> list[float]:
    return [math.nan if value is None else float(value) for value in values]


def _figure(value: Any) -> str:
    if value is None:
        return ""
    if value == round(value):
        return f"{value:,.0f}"
    return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.3g}"


def _tick(value: float, _: float) -> str:
    return f"{round(value, 10):,.15g}"


def _label(value: object) -> str:
    text = " ".join(as_text(value).removesuffix(" 00:00:00").split()) or "(empty)"
    return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"


def _undrawable(text: str) -> str:
    glyphs = get_font(findfont("DejaVu Sans")).get_charmap()
    return "".join(letter for letter in dict.fromkeys(text) if ord(letter) not in glyphs)

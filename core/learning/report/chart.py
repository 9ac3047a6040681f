"""Draws the report's chart: how each day's questions were answered, and the missing topics."""

import datetime
import io
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.chat.rendering.quoting import clipped
from core.learning.report import report_text
from core.learning.report.report import Report
from core.memory.answers import Outcome
from core.memory.history.exchanges import Exchange

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 14
UNANSWERED = "Unanswered"
OTHER = "Asked back or declined"
KINDS = {
    "partial": "In part",
    "not_found": UNANSWERED,
    "asked_back": OTHER,
    "cannot": OTHER,
    "chat": "No question",
}
COLOURS = {
    "From memory": "#0b5c8f",
    "From documents": "#6db3e0",
    "Passages only": "#8a929a",
    "No question": "#d3d7db",
    OTHER: "#b9a6d1",
    "In part": "#f2c48d",
    UNANSWERED: "#e07b1a",
}
INK = "#33383d"


@dataclass(frozen=True, slots=True)
class Chart:
    """The numbers and labels to draw, in a form that can be sent to a worker."""

    title: str
    days: list[str]
    series: dict[str, list[int]]
    topics: list[tuple[str, int]]


def chart_of(report: Report) -> Chart:
    """Count a report's questions for the chart. Past two weeks, a bar stands for several days."""
    asked = report.found.asked
    period = report.found.period
    days = [report_text.day(report, exchange.at) for exchange in asked]
    first = min(days) if period.last else report_text.day(report, period.since)
    last = max(days) if period.last else report_text.day(report, period.until)
    width = (last - first).days // MOST_BARS + 1
    starts = [first + datetime.timedelta(n) for n in range(0, (last - first).days + 1, width)]
    counts = Counter(
        ((d - first).days // width, _kind(e, report.found.outcomes[e.id]))
        for d, e in zip(days, asked, strict=True)
    )
    series = {kind: [counts[bar, kind] for bar in range(len(starts))] for kind in COLOURS}
    return Chart(
        title="Questions a day" if width == 1 else f"Questions every {width} days",
        days=[f"{d:%a}\n{d.day}" if width == 1 else f"{d.day}\n{d:%b}" for d in starts],
        series={kind: values for kind, values in series.items() if any(values)},
        topics=[
            (clipped(g.name, 38), len(g.exchanges)) for g in report.missing[: report_text.IN_POST]
        ],
    )


def _kind(exchange: Exchange, outcome: Outcome) -> str:
    if outcome in KINDS:
        return KINDS[outcome]
    if exchange.answer.is_from_memory:
        return "From memory"
    return "Passages only" if exchange.answer.route == "quotes" else "From documents"


def draw(chart: Chart) -> bytes:
    """Draw a chart as a PNG. This runs in a worker."""
    from matplotlib import style
    from matplotlib.figure import Figure

    # With maths on, a topic between dollar signs would be typeset, or fail to parse.
    look = {"text.parse_math": False, "font.size": 13, "text.color": INK, "xtick.color": INK}
    with style.context(["default", look]):
        figure = Figure((11 if chart.topics else 8, 4.6), dpi=130, layout="constrained")
        grid = figure.add_gridspec(1, 5, wspace=0.15)
        _draw_days(figure.add_subplot(grid[0, : 3 if chart.topics else 5]), chart)
        if chart.topics:
            _draw_topics(figure.add_subplot(grid[0, 3:]), chart.topics)
        figure.get_layout_engine().set(w_pad=0.2, h_pad=0.15)  # type: ignore[union-attr, call-arg]
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
    return picture.getvalue()


def _draw_days(axes: "Axes", chart: Chart) -> None:
    places = range(len(chart.days))
    totals = [0] * len(chart.days)
    for kind, values in chart.series.items():
        bars = axes.bar(places, values, 0.72, bottom=totals, color=COLOURS[kind], label=kind)
        totals = [total + value for total, value in zip(totals, values, strict=True)]
    axes.bar_label(bars, [f"{total:,}" if total else "" for total in totals], padding=3)
    axes.set_xticks(places, chart.days)
    axes.set(xlim=(-0.6, max(len(places), 4) - 0.4), ylim=(0, max(totals) * 1.12))
    axes.legend(
        loc="upper left",
        bbox_to_anchor=(0, -0.2),
        ncols=4 if len(chart.series) < 5 else 3,
        frameon=False,
        fontsize=11,
        handlelength=1,
        columnspacing=1.2,
        borderaxespad=0,
    )
    _bare(axes, chart.title)
    axes.spines["bottom"].set(visible=True, color=COLOURS["No question"])


def _draw_topics(axes: "Axes", topics: list[tuple[str, int]]) -> None:
    from matplotlib.font_manager import findfont, get_font

    glyphs = get_font(findfont("DejaVu Sans")).get_charmap()
    counts = [number for _, number in topics]
    bars = axes.barh(range(len(topics)), counts, 0.3, color=COLOURS[UNANSWERED])
    axes.bar_label(bars, padding=4)
    for place, (name, _) in enumerate(topics):
        # The font lacks some scripts, such as Chinese. The post names the topics in this order.
        is_drawable = all(ord(char) in glyphs for char in name)
        label = name if is_drawable else f"Topic {place + 1} in the list"
        axes.text(0, place - 0.22, label, va="bottom", fontsize=12, clip_on=True)
    axes.set(xlim=(0, max(counts) * 1.15), ylim=(report_text.IN_POST - 0.6, -0.75), xticks=[])
    _bare(axes, report_text.MISSING)


def _bare(axes: "Axes", title: str) -> None:
    axes.set_title(title, loc="left", fontweight="bold", pad=12)
    axes.set_yticks([])
    axes.tick_params(length=0, pad=6)
    axes.spines[:].set_visible(False)

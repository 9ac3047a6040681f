"""Draws the results: a panel for each measure, with a bar for each category and variant."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import NamedTuple

from matplotlib.figure import Figure

from core.learning.bench.results import BenchResults, Total, Variant

COLOURS: dict[Variant, str] = {
    "baseline": "#9aa0a6",
    "threadlore": "#0072b2",
    "warm": "#e69f00",
    "retrieval": "#0072b2",
}
MOST_CATEGORIES = 20


class Panel(NamedTuple):
    """One measure of the chart, with the format of its bars' labels."""

    title: str
    measure: Callable[[Total], float]
    label_format: str


QUALITY: list[Panel] = [
    Panel("F1 of the files", lambda total: total.f1, "{:.2f}"),
    Panel("Phrases found", lambda total: total.phrases_found / max(total.phrases, 1), "{:.0%}"),
]
EFFORT: list[Panel] = [
    Panel("Tokens per task", lambda total: total.effort.tokens.total / total.tasks, "{:,.0f}"),
    Panel("Dollars per task", lambda total: total.effort.cost_usd / total.tasks, "{:.4f}"),
    Panel("Seconds per task", lambda total: total.effort.seconds / total.tasks, "{:.2f}"),
]


def chart(results: BenchResults) -> bytes:
    """Draw the results as a PNG."""
    variants = results.variants
    groups = [None, *results.categories[:MOST_CATEGORIES]]
    panels = QUALITY + EFFORT if "baseline" in variants else QUALITY
    size = (2 + 2.2 * len(panels), 1 + (0.15 + 0.22 * len(variants)) * len(groups))
    figure = Figure(size, layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    thickness = 0.8 / len(variants)
    for index, variant in enumerate(variants):
        totals = [results.total(variant, group) for group in groups]
        places = [row - 0.4 + (index + 0.5) * thickness for row in range(len(groups))]
        for plot, panel in zip(axes, panels, strict=True):
            values = [panel.measure(total) for total in totals]
            bars = plot.barh(places, values, thickness * 0.9, color=COLOURS[variant], label=variant)
            plot.bar_label(bars, [_label(panel, total) for total in totals], padding=3, size=8)
    for plot, panel in zip(axes, panels, strict=True):
        plot.set_title(panel.title, loc="left", size=10, weight="bold")
        plot.set_xlim(0, 1.3 * (1 if panel in QUALITY else plot.get_xlim()[1]))
        plot.set_xticks([])
        plot.tick_params(left=False)
        plot.spines[["top", "right", "bottom"]].set_visible(False)
    names = [textwrap.fill(group or "All tasks", 22, max_lines=2) for group in groups]
    axes[0].set_yticks(range(len(groups)), names, parse_math=False)
    axes[0].get_yticklabels()[0].set_fontweight("bold")
    axes[0].invert_yaxis()
    legend = axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=len(variants), frameon=False)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()


def _label(panel: Panel, total: Total) -> str:
    if panel is QUALITY[1] and not total.phrases:
        return "none expected"
    failures = f" ({total.failed} failed)" if total.failed and panel is QUALITY[0] else ""
    return panel.label_format.format(panel.measure(total)) + failures

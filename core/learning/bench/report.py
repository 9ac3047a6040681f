"""Writes a benchmark's results as Markdown, and as a short table for the terminal."""

from collections.abc import Iterable, Sequence

from core.chat.rendering.markdown import escape
from core.learning.bench.results import BenchResults, Difference, ResourceUse, Run, Total, Variant
from core.learning.bench.tasks import Task

VARIANTS: dict[Variant, str] = {
    "baseline": "the same model with only list, grep and read",
    "threadlore": "Threadlore with no memory",
    "warm": "Threadlore with its memory, after it has answered every task once. A question in the "
    "same words gets the stored answer (route `repeat`), which takes no model call",
    "retrieval": "the first search alone. Its best files are scored, as many as the task expects, "
    "and phrases are looked for in its passages",
}
READING = (
    "Precision, recall and F1 are of the files. The verdict follows F1: EXCELLENT from 0.9, GOOD "
    "from 0.7, MODERATE from 0.5, else POOR. A failed task scores 0."
)
SIGNS = "Against the baseline, + is an overhead and − a saving, over the tasks that both finished."

NAMES = ("Category", "Arm", "Verdict")
"""The columns that hold no figures."""

Row = dict[str, str]


def markdown(results: BenchResults, chart: str) -> str:
    """Write the whole report. `chart` is the file name of the picture that it shows."""
    facts = " · ".join(f"{name}: {_text(value)}" for name, value in results.about.items())
    parts = [
        "# Benchmark",
        facts,
        "\n".join(f"- **{variant}**: {VARIANTS[variant]}." for variant in results.variants),
        f"{READING} {SIGNS}" if "baseline" in results.variants else READING,
        "## Totals",
        _tables(
            results, [({"Arm": variant}, results.total(variant)) for variant in results.variants]
        ),
        *map(_text, remarks(results)),
        f"![Each arm's results by category]({chart})",
        "## Categories",
        _tables(
            results,
            [
                ({"Category": category, "Arm": variant}, results.total(variant, category))
                for category in results.categories
                for variant in results.variants
            ],
        ),
        "## Tasks",
    ]
    for task, runs in results.by_task().items():
        parts += _task(results, task, runs)
    return "\n\n".join(parts) + "\n"


def summary(results: BenchResults) -> list[Row]:
    """Return the totals in few enough columns for a terminal."""
    rows = []
    for category in [*results.categories, None]:
        for variant in results.variants:
            total = results.total(variant, category)
            row = {"Category": category or "(all)", "Arm": variant} | _quality(total)
            del row["Tasks"], row["Precision"], row["Recall"]
            if "baseline" in results.variants:
                row["Tokens"] = f"{total.effort.tokens.total:,}"
                row["Cost"] = f"${total.effort.cost_usd:.3f}"
            rows.append(row)
    return rows


def remarks(results: BenchResults) -> list[str]:
    """Return the sentences that go below the totals."""
    lines = []
    filing = results.filing
    if filing and filing.model_calls:
        lines.append(
            f"Writing the wiki for the warm arm took another {filing.tokens.total:,} tokens and "
            f"${filing.cost_usd:.4f}, which no arm's figures include."
        )
    recalls = [run.search_recall for run in results.runs if run.search_recall is not None]
    if recalls:
        lines.append(
            f"For {recalls.count(1)} of {len(recalls)} tasks, every expected file is somewhere "
            "among the passages that the model would be given."
        )
    return lines + results.remarks


def _tables(results: BenchResults, totals: Sequence[tuple[Row, Total]]) -> str:
    quality = [names | _quality(total) for names, total in totals]
    effort = [names | _effort(total.effort, total.against_baseline) for names, total in totals]
    if "baseline" not in results.variants:
        return _table([one | {"Time": e["Time"]} for one, e in zip(quality, effort, strict=True)])
    return f"{_table(quality)}\n\n{_table(effort)}"


def _task(results: BenchResults, task: Task, runs: Sequence[Run]) -> list[str]:
    rows = []
    for run in runs:
        row: Row = {"Arm": run.variant, "Verdict": run.verdict}
        if run.variant == "warm" and run.route:
            row["Arm"] += f" ({run.route})"
        row |= _scores(run.score.precision, run.score.recall, run.score.f1)
        effort = _effort(run.effort, results.against_baseline([run]))
        if "baseline" in results.variants:
            row |= effort
        else:
            row["Time"] = effort["Time"]
        rows.append(row)
    asked = _text(task.prompt)
    if task.reworded and "warm" in results.variants:
        asked += f" (Warm: {_text(task.reworded)})"
    title = f"### {_text(task.id)} ({_text(task.category)})"
    return [title, asked, _table(rows), "\n".join(map(_findings, runs))]


def _findings(run: Run) -> str:
    lists: dict[str, Iterable[str]] = {
        "Failed": [run.failure] if run.failure else [],
        "Correct": run.score.correct,
        "Incorrect": run.score.incorrect,
        "Missing": run.score.missing,
        "Phrases not found": [f"“{phrase}”" for phrase in run.missing_phrases],
    }
    found = [f"{name}: {_text(', '.join(items))}." for name, items in lists.items() if items]
    return f"- **{run.variant}**. {' '.join(found) or 'Cited nothing, as expected.'}"


def _quality(total: Total) -> Row:
    return {
        "Verdict": total.verdict,
        **_scores(total.precision, total.recall, total.f1),
        "Phrases": f"{total.phrases_found}/{total.phrases}",
        "Tasks": str(total.tasks),
        "Failed": str(total.failed),
    }


def _scores(precision: float, recall: float, f1: float) -> Row:
    return {"Precision": f"{precision:.2f}", "Recall": f"{recall:.2f}", "F1": f"{f1:.2f}"}


def _effort(effort: ResourceUse, difference: Difference | None) -> Row:
    tokens, difference = effort.tokens, difference or Difference(None, None, None)
    time = f"{effort.seconds:.1f} s" if effort.seconds >= 1 else f"{effort.seconds * 1000:.0f} ms"
    return {
        "Input": f"{tokens.input:,}",
        "Cached": f"{tokens.cached:,}",
        "Output": f"{tokens.output:,}",
        "All tokens": f"{tokens.total:,}{_signed(difference.tokens)}",
        "Cost": f"${effort.cost_usd:.4f}{_signed(difference.cost)}",
        "Time": f"{time}{_signed(difference.seconds)}",
    }


def _signed(share: float | None) -> str:
    return "" if share is None else f" ({share:+z.0%})".replace("-", "−")


def _table(rows: Sequence[Row]) -> str:
    rules = ["---" if name in NAMES else "--:" for name in rows[0]]
    lines = [list(rows[0]), rules, *([_text(cell) for cell in row.values()] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return escape(" ".join(text.split()))

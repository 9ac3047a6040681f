"""Sums up what a run of the week has saved."""

from pathlib import Path

from benchmarks.answers.runs import Row, saved
from benchmarks.results import Result
from benchmarks.week import data
from benchmarks.week.asking import used_memory


def report(out: Path) -> list[Result]:
    """Return the week's figures, or say how far an unfinished run has come."""
    week, off, near = saved(out, "week"), saved(out, "off"), saved(out, "near")
    upkeep, notes = saved(out, "upkeep").get("total"), saved(out, "notes").get("both")
    wanted = len(data.week()) + sum(map(used_memory, week.values())) + len(data.near_misses())
    done = len(week) + len(off) + len(near)
    if done < wanted or upkeep is None or notes is None:
        return [
            Result("The week", f"unfinished: {done} of at least {wanted} questions", "", "", False)
        ]
    is_right = list(notes["is_right"].values())
    return [
        _repeated(week),
        _near(week, near),
        _cost(week, off, sum(upkeep.values())),
        Result(
            "Answers that two notes rightly ended or left",
            f"{sum(is_right)} of {len(is_right)}",
            f"claims hidden: {len(notes['hidden_claims'])}",
            "all",
            all(is_right),
        ),
    ]


def _repeated(week: dict[str, Row]) -> Result:
    again = [row for row in week.values() if "repeats" in row["asked"]]
    hits = [row for row in again if not row["model_calls"]]
    uncached = sum(not week[row["asked"]["repeats"]]["is_cached"] for row in again)
    others = sum(not row["model_calls"] for row in week.values()) - len(hits)
    return Result(
        "Repeated needs with no answering call",
        f"{len(hits)} of {len(again)} ({len(hits) / len(again):.0%})",
        f"first answer not cached: {uncached}; new needs answered from memory: {others}",
        "at least 80%",
        len(hits) >= 0.8 * len(again),
    )


def _near(week: dict[str, Row], near: dict[str, Row]) -> Result:
    rows = list(near.values())
    wrong = sum(row["origin"] == f"week:{row['asked']['near']}" for row in rows)
    at_risk = sum(week[row["asked"]["near"]]["is_cached"] for row in rows)
    judged = sum(row["was_judged"] for row in rows)
    others = sum(bool(row["origin"]) for row in rows) - wrong
    return Result(
        "Near misses that got the other's answer",
        f"{wrong} of {len(rows)}",
        f"the other's was cached: {at_risk}; judged: {judged}; got a third answer: {others}",
        "none",
        wrong == 0,
    )


def _cost(week: dict[str, Row], off: dict[str, Row], upkeep: float) -> Result:
    with_memory = sum(row["cost_usd"] for row in week.values()) + upkeep
    without = sum(
        off[name]["cost_usd"] if used_memory(row) else row["cost_usd"] - row["recall_usd"]
        for name, row in week.items()
    )
    return Result(
        "The week's cost",
        f"${with_memory:.3f}, of which upkeep ${upkeep:.3f}",
        f"with memory off: ${without:.3f} ({with_memory / without:.2f}x)",
        "at most 0.80x",
        with_memory <= 0.8 * without,
    )

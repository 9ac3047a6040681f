"""Sums up what runs have saved, beside the targets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.answers.runs import Row, needs_picture, saved
from benchmarks.results import Result


def report(outs: Sequence[Path]) -> list[Result]:
    """Return the figures of these runs together. What was not run yet is left out."""
    answers: list[Row] = []
    for out in outs:
        grades = saved(out, "grades")
        answers += [row | grades.get(name, {}) for name, row in saved(out, "answers").items()]
    planted = [row for out in outs for row in saved(out, "planted").values() if "is_caught" in row]
    graded = [row for row in answers if "is_right" in row]
    if any(needs_picture(row["asked"]) for row in answers):
        return _with_pictures(answers, graded)
    return [
        *(_costs(answers) if answers else []),
        *(_grades(graded) if graded else []),
        *([_caught(planted)] if planted else []),
    ]


def _with_pictures(answers: Sequence[Row], graded: Sequence[Row]) -> list[Result]:
    """Sum up a set that has charts. Looking takes calls, so it has targets of its own."""
    seen = sum(any(c["kind"] == "picture" for c in row["citations"]) for row in answers)
    calls = f"{sum(row['model_calls'] for row in answers) / len(answers):.2f} calls an answer"
    results = [Result("answers that cite a picture", f"{seen} of {len(answers)}", calls, "", True)]
    on_charts = [row for row in graded if needs_picture(row["asked"])]
    for name, rows, target in (("pictures", graded, 0.9), ("charts and figures", on_charts, 0.85)):
        if rows:
            right = sum(row["is_right"] for row in rows)
            measured, is_met = f"{right} of {len(rows)}", right >= target * len(rows)
            results.append(
                Result(f"{name}: right, model-graded", measured, "", f"{target:.0%}", is_met)
            )
    return results


def _costs(answers: Sequence[Row]) -> list[Result]:
    count = len(answers)
    calls = sum(row["model_calls"] for row in answers) / count
    outcomes = _listed(Counter(row["outcome"] for row in answers))
    judgements = [judgement for row in answers for judgement in row["judgements"]]
    tokens = Counter[str]()
    for judgement in judgements:
        tokens[judgement["purpose"]] += sum(judgement["tokens"].values())
    answering = sum(sum(row["tokens"].values()) for row in answers) - tokens.total()
    results = [
        Result("calls of the answering model", f"{calls:.2f}", outcomes, "≤ 1.6", calls <= 1.6)
    ]
    for purpose, used in tokens.items():
        made = sum(judgement["purpose"] == purpose for judgement in judgements)
        measured = f"{used / count:,.0f} in {made / count:.2f} calls"
        baseline = f"answering model: {answering / count:,.0f} ({used / answering:.0%})"
        results.append(Result(f"tokens an answer, {purpose}", measured, baseline, "", True))
    return results


def _grades(graded: Sequence[Row]) -> list[Result]:
    right = [row for row in graded if row["is_right"]]
    caveats = sum(row["has_needless_caveat"] for row in graded)
    alarms = sum(bool(row["repairs"] or row["marks"]) for row in right)
    is_right_enough = len(right) >= 0.95 * len(graded)
    is_quiet = alarms <= 0.02 * len(right)
    return [
        Result("right, model-graded", f"{len(right)} of {len(graded)}", "", "95%", is_right_enough),
        Result("needless caveats", str(caveats), "", "0", not caveats),
        Result("right, and repaired or marked", f"{alarms} of {len(right)}", "", "≤ 2%", is_quiet),
    ]


def _caught(planted: Sequence[Row]) -> Result:
    missed = Counter(row["kind"] for row in planted if not row["is_caught"])
    caught = len(planted) - missed.total()
    measured = f"{caught} of {len(planted)}" + (f"; missed: {_listed(missed)}" if missed else "")
    is_met = caught >= 0.95 * len(planted)
    return Result("planted errors repaired or marked", measured, "", "38 of 40", is_met)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())

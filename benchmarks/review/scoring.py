"""Compares what a review found with what was planted."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from benchmarks.results import Result
from core.learning.judge import AnswerVerdict
from core.learning.knowledge_gaps import Gap

LEAST_NOTICED = 0.9


def complaint_results(
    noticed: Collection[str], complaints: Sequence[str], others: Sequence[str]
) -> list[Result]:
    """Count the complaints that were noticed, and the other follow-ups that were taken for one."""
    missed = [text for text in complaints if text not in noticed]
    mistaken = [text for text in others if text in noticed]
    found = len(complaints) - len(missed)
    least = round(LEAST_NOTICED * len(complaints))
    measured = f"{found} of {len(complaints)}, missed: {missed}"
    baseline = f"{len(mistaken)} of {len(others)} other follow-ups taken for one: {mistaken}"
    return [Result("Complaints noticed", measured, baseline, f"at least {least}", found >= least)]


def gap_results(gaps: Sequence[Gap], planted: Collection[str]) -> list[Result]:
    """Compare the questions in a report's gap list with the planted ones."""
    listed = {exchange.question for gap in gaps for exchange in gap.exchanges}
    missed = sorted(set(planted) - listed)
    extra = sorted(listed - set(planted))
    measured = f"{len(planted) - len(missed)} of {len(planted)} planted, missed: {missed}"
    baseline = f"{len(extra)} others: {extra}"
    return [Result("Gaps listed", measured, baseline, "all, and no other", not missed + extra)]


def verdict_results(
    verdicts: Mapping[str, AnswerVerdict], planted: Sequence[Mapping[str, Any]]
) -> list[Result]:
    """Compare the judge's verdicts, by question, with those that the planted answers deserve."""
    found = {question: (v.verdict, bool(v.conflicts)) for question, v in verdicts.items()}
    deserved = {row["question"]: (row["verdict"], "has_conflict" in row) for row in planted}
    missed = [question for question in deserved if found.get(question) != deserved[question]]
    faulted = [q for q, verdict in verdicts.items() if verdict.is_wrong and q not in deserved]
    measured = f"{len(deserved) - len(missed)} of {len(deserved)} planted, missed: {missed}"
    baseline = f"{len(faulted)} sound answers faulted"
    return [Result("Faults judged", measured, baseline, "all, and no other", not missed + faulted)]

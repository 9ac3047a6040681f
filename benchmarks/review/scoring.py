"""Compares what a review found with what was planted."""

from collections.abc import Collection, Sequence

from benchmarks.results import Result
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

"""What a benchmark found: one run for each task and variant, and their totals."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any, Literal

from core.learning.bench.scoring import Score, holds, score, verdict
from core.learning.bench.tasks import Task
from core.library.documents import Hit
from core.memory.answers import Answer, Tokens

Variant = Literal["baseline", "threadlore", "warm", "retrieval"]
"""One way of answering the tasks."""


@dataclass(slots=True)
class ResourceUse:
    """The tokens, money, time and calls that some work took."""

    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float = 0
    seconds: float = 0
    model_calls: int = 0

    def add(self, other: "ResourceUse") -> None:
        self.tokens.input += other.tokens.input
        self.tokens.cached += other.tokens.cached
        self.tokens.output += other.tokens.output
        self.cost_usd += other.cost_usd
        self.seconds += other.seconds
        self.model_calls += other.model_calls


@dataclass(frozen=True, slots=True)
class Run:
    """The result of one task in one variant."""

    task: Task
    variant: Variant
    effort: ResourceUse
    score: Score
    missing_phrases: Sequence[str]
    answer: str = ""
    route: str = ""
    failure: str = ""
    search_recall: float | None = None
    """For a search: the share of the expected files that is anywhere among its passages."""

    @property
    def verdict(self) -> str:
        return "FAILED" if self.failure else verdict(self.score.f1)


def answered(task: Task, variant: Variant, effort: ResourceUse, answer: Answer) -> Run:
    """Score an answer by the files that it cites and the phrases that it holds."""
    cited = [(citation.path, citation.page) for citation in answer.citations if citation.path]
    missing = [phrase for phrase in task.expected if not holds(answer.text, phrase)]
    return Run(
        task, variant, effort, score(task.expected_files, cited), missing, answer.text, answer.route
    )


def retrieved(task: Task, effort: ResourceUse, hits: Sequence[Hit]) -> Run:
    """Score a search alone.

    A search fills its places whatever it finds, so only as many files count as are expected.
    """
    places = [(hit.document.path, hit.passage.page) for hit in hits]
    best = list(dict.fromkeys(path for path, _ in places))[: len(task.expected_files)]
    text = "\n".join(hit.passage.text for hit in hits)
    return Run(
        task,
        "retrieval",
        effort,
        score(task.expected_files, [place for place in places if place[0] in best]),
        [phrase for phrase in task.expected if not holds(text, phrase)],
        search_recall=score(task.expected_files, places).recall,
    )


def failed(task: Task, variant: Variant, effort: ResourceUse, cause: str) -> Run:
    """Score a task that got no answer as 0."""
    nothing = replace(score(task.expected_files, []), precision=0, recall=0, f1=0)
    return Run(task, variant, effort, nothing, task.expected, failure=cause)


@dataclass(frozen=True, slots=True)
class Difference:
    """How far a variant is from the baseline, as a share of it. Below 0 is a saving."""

    tokens: float | None
    cost: float | None
    seconds: float | None


@dataclass(frozen=True, slots=True)
class Total:
    """One variant's results over several tasks."""

    tasks: int
    failed: int
    precision: float
    recall: float
    f1: float
    verdict: str
    phrases_found: int
    phrases: int
    effort: ResourceUse
    against_baseline: Difference | None


@dataclass
class BenchResults:
    """Every run of one benchmark, and the conditions that it ran under."""

    about: dict[str, str]
    """The conditions, such as the folder and the model."""
    runs: list[Run] = field(default_factory=list)
    filing: ResourceUse | None = None
    """What it took to write the wiki for the warm variant."""
    remarks: list[str] = field(default_factory=list)

    @property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(run.variant for run in self.runs))

    @property
    def categories(self) -> list[str]:
        return list(dict.fromkeys(run.task.category for run in self.runs))

    def by_task(self) -> dict[Task, list[Run]]:
        tasks: dict[Task, list[Run]] = {}
        for run in self.runs:
            tasks.setdefault(run.task, []).append(run)
        return tasks

    def total(self, variant: Variant, category: str | None = None) -> Total:
        """Total a variant's runs. Scores are means over the tasks, where a failed one has 0."""
        runs = [
            r for r in self.runs if r.variant == variant and category in (None, r.task.category)
        ]
        # Rounded, or three tasks at 0.7 would come to just under it.
        f1 = round(fmean(run.score.f1 for run in runs), 9)
        phrases = sum(len(run.task.expected) for run in runs)
        failures = len([run for run in runs if run.failure])
        return Total(
            tasks=len(runs),
            failed=failures,
            precision=fmean(run.score.precision for run in runs),
            recall=fmean(run.score.recall for run in runs),
            f1=f1,
            verdict="FAILED" if failures == len(runs) else verdict(f1),
            phrases_found=phrases - sum(len(run.missing_phrases) for run in runs),
            phrases=phrases,
            effort=_effort(runs),
            against_baseline=self.against_baseline(runs),
        )

    def against_baseline(self, runs: Sequence[Run]) -> Difference | None:
        """Compare what these runs used with what the baseline used.

        Only the tasks that both finished count, since failing early saves nothing.
        """
        baseline = {r.task.id: r for r in self.runs if r.variant == "baseline" and not r.failure}
        own = [
            r for r in runs if r.variant != "baseline" and not r.failure and r.task.id in baseline
        ]
        if not own:
            return None
        ours, theirs = _effort(own), _effort([baseline[run.task.id] for run in own])
        return Difference(
            _share(ours.tokens.total, theirs.tokens.total),
            _share(ours.cost_usd, theirs.cost_usd),
            _share(ours.seconds, theirs.seconds),
        )

    def as_json(self) -> dict[str, Any]:
        def totals(category: str | None) -> dict[str, Any]:
            return {
                variant: _flat(asdict(self.total(variant, category))) for variant in self.variants
            }

        return {
            **self.about,
            "remarks": self.remarks,
            "totals": totals(None),
            "categories": {category: totals(category) for category in self.categories},
            "wiki_filing": asdict(self.filing) if self.filing else None,
            "tasks": [
                {**task.model_dump(mode="json"), "arms": {r.variant: self._run(r) for r in runs}}
                for task, runs in self.by_task().items()
            ],
        }

    def _run(self, run: Run) -> dict[str, Any]:
        difference = self.against_baseline([run])
        return {
            "verdict": run.verdict,
            "failure": run.failure or None,
            **asdict(run.score),
            "search_recall": run.search_recall,
            "missing_phrases": list(run.missing_phrases),
            **asdict(run.effort),
            "against_baseline": asdict(difference) if difference else None,
            "route": run.route or None,
            "answer": run.answer or None,
        }


def _effort(runs: Sequence[Run]) -> ResourceUse:
    effort = ResourceUse()
    for run in runs:
        effort.add(run.effort)
    return effort


def _share(own: float, baseline: float) -> float | None:
    return own / baseline - 1 if baseline else None


def _flat(total: dict[str, Any]) -> dict[str, Any]:
    effort: dict[str, Any] = total.pop("effort")
    return total | effort

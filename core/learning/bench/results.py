"""What a benchmark found: one run for each task and arm, and their totals."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any, Literal

from core.learning.bench.scoring import Score, holds, score, verdict
from core.learning.bench.tasks import Task
from core.library.documents import Hit
from core.memory.answers import Answer, Tokens

Variant = Literal["baseline", "threadlore", "warm", "retrieval"]


@dataclass(slots=True)
class ResourceUse:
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
    task: Task
    arm: Variant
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


def answered(task: Task, arm: Variant, effort: ResourceUse, answer: Answer) -> Run:
    cited = [(citation.path, citation.page) for citation in answer.citations if citation.path]
    missing = [phrase for phrase in task.expected if not holds(answer.text, phrase)]
    return Run(
        task, arm, effort, score(task.expected_files, cited), missing, answer.text, answer.route
    )


def retrieved(task: Task, effort: ResourceUse, hits: Sequence[Hit]) -> Run:
    """A search fills its places whatever it finds, so only as many files count as are expected."""
    places = [(hit.document.path, hit.passage.page) for hit in hits]
    best = list(dict.fromkeys(path for path, _ in places))[: len(task.expected_files)]
    text = "\n".join(hit.passage.text for hit in hits)
    return Run(
        *(task, "retrieval", effort),
        score(task.expected_files, [place for place in places if place[0] in best]),
        [phrase for phrase in task.expected if not holds(text, phrase)],
        search_recall=score(task.expected_files, places).recall,
    )


def failed(task: Task, arm: Variant, effort: ResourceUse, cause: str) -> Run:
    nothing = replace(score(task.expected_files, []), precision=0, recall=0, f1=0)
    return Run(task, arm, effort, nothing, task.expected, failure=cause)


@dataclass(frozen=True, slots=True)
class Difference:
    """Against the baseline, as a share of it. Above 0 is an overhead, and below it a saving."""

    tokens: float | None
    cost: float | None
    seconds: float | None


@dataclass(frozen=True, slots=True)
class Total:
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
    about: dict[str, str]
    """The conditions, such as the folder and the model."""
    runs: list[Run] = field(default_factory=list)
    filing: ResourceUse | None = None
    """What it took to write the wiki for the warm arm."""
    remarks: list[str] = field(default_factory=list)

    @property
    def arms(self) -> list[Variant]:
        return list(dict.fromkeys(run.arm for run in self.runs))

    @property
    def categories(self) -> list[str]:
        return list(dict.fromkeys(run.task.category for run in self.runs))

    def by_task(self) -> dict[Task, list[Run]]:
        tasks: dict[Task, list[Run]] = {}
        for run in self.runs:
            tasks.setdefault(run.task, []).append(run)
        return tasks

    def total(self, arm: Variant, category: str | None = None) -> Total:
        """Scores are means over the tasks, where a failed one has 0."""
        runs = [r for r in self.runs if r.arm == arm and category in (None, r.task.category)]
        # Rounded, or three tasks at 0.7 would come to just under it.
        f1 = round(fmean(run.score.f1 for run in runs), 9)
        phrases = sum(len(run.task.expected) for run in runs)
        failures = sum(bool(run.failure) for run in runs)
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
            against_baseline=self.change(runs),
        )

    def change(self, runs: Sequence[Run]) -> Difference | None:
        """Over the tasks that both arms finished, since failing early saves nothing."""
        baseline = {r.task.id: r for r in self.runs if r.arm == "baseline" and not r.failure}
        own = [r for r in runs if r.arm != "baseline" and not r.failure and r.task.id in baseline]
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
            return {arm: _flat(asdict(self.total(arm, category))) for arm in self.arms}

        return {
            **self.about,
            "remarks": self.remarks,
            "totals": totals(None),
            "categories": {category: totals(category) for category in self.categories},
            "wiki_filing": self.filing and asdict(self.filing),
            "tasks": [
                {**task.model_dump(mode="json"), "arms": {r.arm: self._run(r) for r in runs}}
                for task, runs in self.by_task().items()
            ],
        }

    def _run(self, run: Run) -> dict[str, Any]:
        change = self.change([run])
        return {
            "verdict": run.verdict,
            "failure": run.failure or None,
            **asdict(run.score),
            "search_recall": run.search_recall,
            "missing_phrases": list(run.missing_phrases),
            **asdict(run.effort),
            "against_baseline": change and asdict(change),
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

"""Measures how often the first search finds the right file and page, and what each part adds."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path

import tantivy

from benchmarks.evaluation_sets import EvaluationQuestion, open_set, read_questions
from benchmarks.results import Result
from core.access import Scope
from core.library.library import Library
from core.library.search.weights import Weights

TARGETS = {
    "filings": {"file@5": 0.90, "page@10": 0.50},
    "help-pages": {"file@5": 0.88},
    "follow-ups": {"file@5": 0.94},
    "wiki-de": {"file@1": 0.95},
    "wiki-ru": {"file@1": 0.95},
    "wiki-zh": {"file@1": 0.95},
}
WITHOUT: dict[str, dict[str, float]] = {
    "vectors": {"meaning": 0},
    "names": {"named": 0},
    "first pages": {"first_page": 0},
    "history": {"history": 0},
    "word pairs": {"pairs": 0},
    "grams": {"grams": 0},
    "typos": {"typos": 0},
    "exact codes": {"exact": 0},
    "versions": {"outdated": 1},
    "diversity": {"same_document": 1, "same_page": 1},
}

Location = tuple[str, int | None]
Finder = Callable[[EvaluationQuestion], Awaitable[list[Location]]]


async def measure(data: Path) -> list[Result]:
    results = []
    for name, targets in TARGETS.items():
        questions = read_questions(data / name)
        async with open_set(data / name) as library:
            problem = (await library.search.status()).problem
            work = f"{name} ({problem})" if problem else name
            results += await _against_targets(work, library, questions, targets)
            if name == "filings":
                results += await _without_file_names(work, library, questions, targets)
    return results


async def _against_targets(
    work: str, library: Library, questions: Sequence[EvaluationQuestion], targets: dict[str, float]
) -> list[Result]:
    plain = await _shares(await _plain_bm25(library), questions, targets)
    ours = await _shares(_search(library), questions, targets)
    parts = {
        part: await _shares(_search(library, **off), questions, targets)
        for part, off in WITHOUT.items()
    }

    def measured(metric: str) -> str:
        changed = {part: s[metric] for part, s in parts.items() if s[metric] != ours[metric]}
        without = [f"without {part} {share:.3f}" for part, share in changed.items()]
        return "; ".join([f"{ours[metric]:.3f}", *without])

    return [
        Result(
            work=f"{work}, {metric}",
            measured=measured(metric),
            baseline=f"plain BM25 {plain[metric]:.3f}",
            target=f"{target:.2f}",
            met=ours[metric] >= target,
        )
        for metric, target in targets.items()
    ]


async def _without_file_names(
    work: str, library: Library, questions: Sequence[EvaluationQuestion], metrics: dict[str, float]
) -> list[Result]:
    """Measures again with every file named as a scanner would name it.

    Only first pages then tell documents apart.
    """
    paths = [document.path for document in await library.catalog.documents(Scope())]
    names = {path: f"scan{number:05}.pdf" for number, path in enumerate(paths, 10_000)}
    for path, name in names.items():
        await library.db.execute("UPDATE documents SET path = ? WHERE path = ?", name, path)
    questions = [replace(q, files=[names[file] for file in q.files]) for q in questions]
    ours = await _shares(_search(library), questions, metrics)
    blind = await _shares(_search(library, first_page=0), questions, metrics)
    return [
        Result(
            work=f"{work} under meaningless names, {metric}",
            measured=f"{ours[metric]:.3f}",
            baseline=f"without first pages {blind[metric]:.3f}",
            target="higher",
            met=ours[metric] > blind[metric],
        )
        for metric in metrics
    ]


async def _shares(
    find: Finder, questions: Sequence[EvaluationQuestion], metrics: dict[str, float]
) -> dict[str, float]:
    """Returns for each metric the share of the questions that meet it."""
    found = [(question, await find(question)) for question in questions]
    return {
        metric: sum(_is_met(metric, question, locations) for question, locations in found)
        / len(found)
        for metric in metrics
    }


def _is_met(metric: str, question: EvaluationQuestion, locations: Sequence[Location]) -> bool:
    unit, _, depth = metric.partition("@")
    return any(
        path in question.files and (unit == "file" or page in question.pages)
        for path, page in locations[: int(depth)]
    )


def _search(library: Library, **weights: float) -> Finder:
    async def find(question: EvaluationQuestion) -> list[Location]:
        library.search.weights = Weights(**weights)
        hits = await library.search.find(Scope(), question.text, question.history)
        return [(hit.document.path, hit.passage.page) for hit in hits]

    return find


async def _plain_bm25(library: Library) -> Finder:
    """Builds the baseline: Tantivy with English stemming, given the last question alone.

    It searches the same passages.
    """
    rows = await library.db.rows(
        "SELECT path, page, text FROM passages JOIN documents USING (content) "
        "ORDER BY path, ordinal"
    )
    builder = tantivy.SchemaBuilder().add_integer_field("row", stored=True)
    index = tantivy.Index(builder.add_text_field("text", tokenizer_name="en_stem").build())
    with index.writer(num_threads=1) as writer:
        for number, row in enumerate(rows):
            writer.add_document(tantivy.Document(row=number, text=row["text"]))
    index.reload()
    searcher = index.searcher()

    async def find(question: EvaluationQuestion) -> list[Location]:
        text = "".join(c if c.isalnum() else " " for c in question.text.lower())
        hits = searcher.search(index.parse_query_lenient(text, ["text"])[0], 10).hits
        found = [rows[searcher.doc(address)["row"][0]] for _, address in hits]
        return [(row["path"], row["page"]) for row in found]

    return find

"""Reads a benchmark's tasks file, and names its mistakes by task and field."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PositiveInt,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from core.access import is_under
from core.library.documents import Document

T = TypeVar("T")
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]
OneOrMore = Annotated[
    tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class TaskMistakes(Exception):
    """The tasks file is wrong. Each of the exception's arguments is one mistake."""


class ExpectedFile(BaseModel):
    """A file that the answer to a task should cite."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: Text
    pages: OneOrMore[PositiveInt] = ()
    """Citing any one of them is enough."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str) else value

    def is_at(self, path: str) -> bool:
        own = self.path.removeprefix("./")
        return is_under(path, own) and is_under(own, path)


class Task(BaseModel):
    """One question of a benchmark, with what a good answer holds and cites."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: Text
    category: Text
    prompt: Text
    expected: OneOrMore[Text] = ()
    """Phrases that the answer should hold."""
    expected_files: OneOrMore[ExpectedFile]
    """Empty for a question that the folder does not answer."""
    reworded: Text | None = None
    """What the warm variant asks in place of the prompt, so that no stored answer fits."""


class _Loader(yaml.BaseLoader):
    """Keeps every value as it was written: 1.50, 10:00 and no are phrases here."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                problem = f"{key.value} is given twice. Does a task lack its dash?"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def parse_tasks(data: bytes) -> list[Task]:
    """Parse a tasks file, or raise TaskMistakes with all that is wrong in it."""
    tasks, mistakes = [], []
    for number, entry in enumerate(_entries(data), 1):
        try:
            tasks.append(Task.model_validate(entry))
        except ValidationError as error:
            name = entry.get("id") if isinstance(entry, dict) else None
            name = name if name and isinstance(name, str) else f"number {number}"
            mistakes += [f"task {name}: {_explain(fault)}" for fault in error.errors()]
    counts = Counter(task.id for task in tasks)
    mistakes += [f"task {name}: id: {n} tasks have it" for name, n in counts.items() if n > 1]
    if mistakes:
        raise TaskMistakes(*mistakes)
    return tasks


def select(tasks: Sequence[Task], categories: Sequence[str]) -> list[Task]:
    """Keep the tasks of these categories, or all of them if none is given."""
    known = dict.fromkeys(task.category for task in tasks)
    if unknown := [name for name in categories if name not in known]:
        raise TaskMistakes(f"no task has the category {unknown[0]}. Use: {', '.join(known)}")
    return [task for task in tasks if not categories or task.category in categories]


def check_files(tasks: Sequence[Task], documents: Sequence[Document]) -> None:
    """Raise TaskMistakes unless every expected file and page exists.

    A mistyped path would otherwise be paid for, and then pass for the bot's failure.
    """
    by_path = {document.path: document for document in documents}
    mistakes = [
        f"task {task.id}: expected_files: {mistake}"
        for task in tasks
        for mistake in _file_mistakes(task, by_path)
    ]
    if mistakes:
        raise TaskMistakes(*mistakes)


def _file_mistakes(task: Task, documents: dict[str, Document]) -> Iterator[str]:
    listed = set()
    for file in task.expected_files:
        path = file.path if file.path in documents else next(filter(file.is_at, documents), None)
        if path is None:
            yield f"{file.path} is no document in the folder{_suggestion(file.path, documents)}"
        elif path in listed:
            yield f"{path} is listed twice. Put its pages in one list"
        elif file.pages:
            last_page = documents[path].pages
            if not last_page:
                yield f"{path} has no pages"
            elif max(file.pages) > last_page:
                yield f"{path} ends on page {last_page}"
        listed.add(path)


def _entries(data: bytes) -> list[object]:
    try:
        top = yaml.load(data, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise TaskMistakes(f"{line}not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise TaskMistakes("not a YAML file in UTF-8") from None
    entries = top.get("tasks") if isinstance(top, dict) else top
    if not (entries and isinstance(entries, list)):
        raise TaskMistakes("there are no tasks. List them under `tasks:`")
    return entries


def _explain(fault: ErrorDetails) -> str:
    field = " ".join(f"(entry {p + 1})" if isinstance(p, int) else p for p in fault["loc"])
    fields = (ExpectedFile if len(fault["loc"]) > 1 else Task).model_fields
    match fault["type"]:
        case "missing":
            problem = "is missing"
        case "extra_forbidden":
            problem = f"is not a field{_suggestion(str(fault['loc'][-1]), fields)}"
        case "string_too_short":
            problem = "is empty"
        case "string_type":
            problem = "must be text. Put it in quotes"
        case "tuple_type":
            problem = "must be a list"
        case "int_parsing" | "int_type" | "greater_than":
            problem = "must be a page number, from 1"
        case "model_type":
            problem = f"must have the fields {', '.join(fields)}"
        case _:
            problem = fault["msg"]
    return f"{field}: {problem}" if field else problem


def _suggestion(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = [one for one in known if one.endswith(f"/{name}")] or get_close_matches(name, known, 1)
    return f". Did you mean {close[0]}?" if close else ""

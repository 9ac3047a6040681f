import contextlib
import csv
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.access import Scope
from core.learning.bench.scoring import holds
from core.learning.bench.tasks import TaskMistakes, check_files, parse_tasks, select
from tests.core.agent.conftest import pdf

EXAMPLES = Path(__file__).parents[4] / "examples"


def task(**changes):
    fields = {"id": "leave", "category": "fact", "prompt": "How long?", "expected_files": "[a.md]"}
    lines = [f"{name}: {value}" for name, value in (fields | changes).items() if value is not None]
    return ("- " + "\n  ".join(lines) + "\n").encode()


def test_values_stay_as_they_were_written():
    [read] = parse_tasks(task(id="007", expected="[1.50, 10:00, no, 2026-01-01]"))
    assert (read.id, read.expected) == ("007", ("1.50", "10:00", "no", "2026-01-01"))


def test_one_value_needs_no_list():
    one, two = parse_tasks(
        task(expected="25", expected_files="a.md")
        + task(id="two", expected_files="[{path: b.pdf, pages: 12}]")
    )
    assert (one.expected, one.expected_files[0].path) == (("25",), "a.md")
    assert two.expected_files[0].pages == (12,)


@pytest.mark.parametrize(
    ("data", "mistake"),
    [
        (task(prompt=None), "task leave: prompt: is missing"),
        (task(prompt='" "'), "task leave: prompt: is empty"),
        (task(id=None), "task number 1: id: is missing"),
        (task(expect="[a]"), "task leave: expect: is not a field. Did you mean expected?"),
        (task(expected="[{a: b}]"), "task leave: expected (entry 1): must be text"),
        (task(expected_files="[{path: a, pages: [0]}]"), "pages (entry 1): must be a page number"),
        (task(expected_files="[{path: a, page: 1}]"), "Did you mean pages?"),
        (task() + task(), "task leave: id: 2 tasks have it"),
        (task() + b"  id: other\n", "line 5: not valid YAML: id is given twice"),
        (b"- just words", "task number 1: must have the fields id, category"),
        (b"tasks:\n  - [", "line 2: not valid YAML"),
        (b"tasks: []", "there are no tasks"),
        (b"", "there are no tasks"),
        (b"\xff\x00\x01", "not a YAML file"),
    ],
)
def test_a_mistake_names_its_task_and_field(data, mistake):
    with pytest.raises(TaskMistakes) as error:
        parse_tasks(data)
    assert mistake in error.value.args[0]


def test_all_mistakes_are_reported_at_once():
    with pytest.raises(TaskMistakes) as error:
        parse_tasks(task(prompt=None) + task(id="two", category=None))
    assert error.value.args == ("task leave: prompt: is missing", "task two: category: is missing")


@given(st.lists(st.sampled_from([*"-:[]{}&*!?,' \n", "id", "tasks", "expected_files", "  "])))
def test_any_text_gives_tasks_or_mistakes(parts):
    with contextlib.suppress(TaskMistakes):
        assert parse_tasks("".join(parts).encode())


def test_an_unknown_category_lists_the_known_ones():
    with pytest.raises(TaskMistakes, match=r"category facts\. Use: fact"):
        select(parse_tasks(task()), ["facts"])


@pytest.mark.parametrize(
    ("files", "mistake"),
    [
        ("[a.md]", "a.md is no document in the folder. Did you mean hr/a.md?"),
        ("[hr/a.md, ./HR/a.md]", "hr/a.md is listed twice"),
        ("[{path: hr/a.md, pages: 1}]", "hr/a.md has no pages"),
        ("[{path: b.pdf, pages: [1, 3]}]", "b.pdf ends on page 2"),
    ],
)
async def test_expected_files_must_be_in_the_folder(library, put_files, files, mistake):
    await put_files({"hr/a.md": "Text.", "b.pdf": pdf("The first page", "The second page")})
    with pytest.raises(TaskMistakes) as error:
        check_files(
            parse_tasks(task(expected_files=files)), await library.catalog.documents(Scope())
        )
    assert error.value.args[0].startswith(f"task leave: expected_files: {mistake}")


async def test_the_example_tasks_expect_what_the_handbook_says(library, folder):
    shutil.copytree(EXAMPLES / "handbook", folder, dirs_exist_ok=True)
    await library.indexer.sync()
    tasks = parse_tasks((EXAMPLES / "tasks.yaml").read_bytes())
    check_files(tasks, await library.catalog.documents(Scope()))
    assert {one.category for one in tasks} == {"fact", "procedure", "impact", "troubleshooting"}
    unwritten = []
    for one in tasks:
        text = ""
        for file in one.expected_files:
            document = await library.catalog.document(Scope(), file.path)
            passages = await library.catalog.passages(Scope(), document)
            text += "\n".join(p.text for p in passages if not file.pages or p.page in file.pages)
        unwritten += [phrase for phrase in one.expected if not holds(text, phrase)]
    with (folder / "finance/expenses-2026.csv").open() as file:
        rows = [row for row in csv.reader(file) if "2026-03" in row[0] and row[2] == "Travel"]
    assert unwritten == [f"{sum(float(row[4]) for row in rows):,.0f}"]

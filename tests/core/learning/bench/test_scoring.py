import pytest

from core.learning.bench.chart import chart
from core.learning.bench.report import markdown
from core.learning.bench.results import BenchResults, ResourceUse, Run, failed
from core.learning.bench.scoring import Score, holds, score, verdict
from core.learning.bench.tasks import ExpectedFile, Task
from core.memory.answers import Tokens

FILES = [ExpectedFile(path="a.md"), ExpectedFile(path="b.pdf", pages=[2, 3])]


def task(name, category="fact", files=("a.md",)):
    return Task(id=name, category=category, prompt="Why?", expected_files=files)


def run(name, variant, tokens=0, f1=1, **more):
    effort = ResourceUse(Tokens(input=tokens), tokens / 1000, 1)
    return Run(task(name, **more), variant, effort, Score(f1, f1, f1, [], [], []), [])


def test_files_are_correct_incorrect_or_missing():
    cited = [("a.md", None), ("a.md", None), ("c.md", None), ("d.pdf", 4)]
    assert score(FILES, cited) == Score(
        1 / 3, 0.5, 0.4, ["a.md"], ["c.md", "d.pdf (page 4)"], ["b.pdf (pages 2, 3)"]
    )


def test_a_file_must_be_cited_on_one_of_its_pages():
    assert score(FILES[1:], [("b.pdf", 1), ("b.pdf", 3)]).f1 == 1
    assert score(FILES[1:], [("b.pdf", 1)]) == Score(
        0, 0, 0, [], ["b.pdf (page 1)"], ["b.pdf (pages 2, 3)"]
    )


def test_an_unanswerable_task_wants_no_citation_and_no_failure():
    assert (score([], []).f1, score([], [("a.md", None)]).f1, score(FILES, []).f1) == (1, 0, 0)
    assert failed(task("one", files=[]), "threadlore", ResourceUse(), "down").score.f1 == 0


def test_verdicts_begin_at_their_thresholds():
    names = [verdict(f1) for f1 in (0.9, 0.899, 0.7, 0.699, 0.5, 0.499)]
    assert names == ["EXCELLENT", "GOOD", "GOOD", "MODERATE", "MODERATE", "POOR"]
    assert BenchResults({}, [run(n, "warm", f1=0.7) for n in "abc"]).total("warm").verdict == "GOOD"


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("You get **28**\ndays.", "28 Days", True),
        ("It came to €1250.00.", "1,250", True),
        ("Keep the receipts.", "receipt", True),
        ("Run `kitectl deploy --canary`.", "--canary", True),
        ("年假是28天", "28天", True),
        ("You get 128, 28.5 or 1.28.", "28", False),
        ("It is still down.", "Till", False),
        ("See the policy. [2]", "2", False),
    ],
)
def test_a_phrase_is_found_however_it_is_set(text, phrase, found):
    assert holds(text, phrase) == found


def test_a_failed_task_lowers_the_mean_and_saves_nothing():
    runs = [run("a", "baseline", 1000), run("b", "baseline", 9000), run("a", "threadlore", 250)]
    results = BenchResults({}, [*runs, failed(task("b"), "threadlore", ResourceUse(), "down")])
    total = results.total("threadlore")
    assert (total.tasks, total.failed, total.f1) == (2, 1, 0.5)
    assert total.against_baseline.tokens == -0.75
    assert "250 (−75%)" in markdown(results, "chart.png")
    assert "Failed: down. Missing: a.md." in markdown(results, "chart.png")


def test_a_category_stays_text_in_the_report_and_the_chart():
    results = BenchResults({}, [run("a", "retrieval", category="$\\oops$ | 休暇\n*x*")])
    assert "| $\\oops$ \\| 休暇 \\*x\\* | retrieval |" in markdown(results, "chart.png")
    assert chart(results).startswith(b"\x89PNG")

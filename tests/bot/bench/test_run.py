import json
import sqlite3
from contextlib import closing

import pytest

from tests.process import QUICK, Installed
from tests.servers.claude import Cite, Failure, Use, cite_best
from tests.servers.claude_replies import emptiest
from tests.waiting import eventually

LEAVE = "How many days of leave does everyone get?"
TASKS = f"""
tasks:
  - id: leave
    category: fact
    prompt: {LEAVE}
    expected: [25 days]
    expected_files: [leave.md]
  - id: hotel
    category: money
    prompt: Up to what price are hotels refunded?
    reworded: What is refunded for hotels a night?
    expected: [140, breakfast]
    expected_files: [travel.txt, leave.md]
"""


@pytest.fixture
def tasks(tmp_path):
    (tmp_path / "tasks.yaml").write_text(TASKS)
    return tmp_path / "tasks.yaml"


@pytest.fixture
def model(with_key):
    """Greps when it has been shown nothing, and files each cited sentence as a claim."""

    def file(request):
        if request.schema["title"] != "Filing":
            return emptiest(request.schema)
        quote = json.loads(request.text)["passages"][0]["cited"][0]
        empty = {"keywords": [], "related": [], "contradicts": []}
        return {"claims": [{"concept": "Rules", "text": quote, "quotes": [quote], **empty}]}

    with_key.structured = file
    with_key.respond = lambda r: cite_best(r) if r.results else Use("grep", pattern=r"\d")
    return with_key


def rows(home, sql):
    with closing(sqlite3.connect(home.database)) as db:
        return db.execute(sql).fetchall()


def memory(home):
    tables = ("sessions", "turns", "traces", "answers", "replies", "claims", "summaries", "jobs")
    files = {file: file.read_bytes() for file in home.wiki.rglob("*") if file.is_file()}
    return [rows(home, f"SELECT * FROM {table}") for table in tables], files


async def test_each_task_runs_in_three_arms(threadlore, tasks, model, tmp_path):
    finished = await threadlore("bench", tasks, "--json", "--output", tmp_path / "out")
    leave, hotel = (task["arms"] for task in finished.json["tasks"])
    assert [(arm, run["route"], run["model_calls"]) for arm, run in leave.items()] == [
        ("baseline", "sources", 2),
        ("threadlore", "sources", 1),
        ("warm", "repeat", 0),
    ]
    assert leave["warm"]["against_baseline"]["cost"] == -1
    assert hotel["warm"]["route"] == "sources"
    assert finished.json["wiki_filing"]["model_calls"] == 2
    cold = hotel["threadlore"]
    assert (cold["correct"], cold["missing"]) == (["travel.txt"], ["leave.md"])
    assert (cold["verdict"], cold["missing_phrases"]) == ("MODERATE", ["breakfast"])
    assert finished.json["categories"]["fact"]["threadlore"]["verdict"] == "EXCELLENT"
    assert json.loads((tmp_path / "out/results.json").read_text()) == finished.json
    assert "(chart.png)" in (tmp_path / "out/report.md").read_text()
    assert (tmp_path / "out/chart.png").read_bytes().startswith(b"\x89PNG")
    assert "threadlore MODERATE  hotel: F1 0.67" in finished.err


async def test_it_starts_cold_and_leaves_only_its_calls(threadlore, tasks, model, home):
    await threadlore("query", LEAVE, "--session", "mine")
    assert rows(home, "SELECT count(*) FROM claims, answers") == [(1,)]
    before, earlier = memory(home), model.count
    booked = earlier + len(model.judged)
    results = (await threadlore("bench", tasks, "--json", "--category", "fact")).json
    [task] = results["tasks"]
    assert task["arms"]["threadlore"]["route"] == "sources"
    assert not any("<claim" in request for request in model.requests[earlier:])
    assert memory(home) == before
    sql = f"SELECT purpose, count(*), total(usd) FROM calls WHERE id > {booked} GROUP BY purpose"
    spent = sum(part["cost_usd"] for part in [*task["arms"].values(), results["wiki_filing"]])
    calls = model.count + len(model.judged) - booked
    assert rows(home, sql) == [("bench", calls, pytest.approx(spent))]
    # The wiki holds this fact already, so nothing is filed.
    assert results["wiki_filing"]["model_calls"] == 0


async def test_an_outage_fails_the_task_although_passages_match(threadlore, tasks, model):
    model.script(Use("grep", pattern="leave"), Cite("25 days.", "25 days"), Failure(402))
    finished = await threadlore("bench", tasks, "--json", "--min-f1", 0.5)
    results = json.loads(finished.out)
    run, total = results["tasks"][0]["arms"]["threadlore"], results["totals"]["threadlore"]
    assert (run["verdict"], run["f1"], "out of credit" in run["failure"]) == ("FAILED", 0, True)
    assert (total["tasks"], total["failed"], finished.status) == (2, 1, 1)
    assert "0.3333, which is below 0.5" in finished.err


async def test_the_real_budget_holds(threadlore, tasks, model, home):
    home.settings.write_text(f"{QUICK}budget.daily_usd = 0\n")
    finished = await threadlore("bench", tasks)
    assert (finished.status, model.count) == (1, 0)
    assert finished.err.count("budget is spent") == 6


async def test_retrieval_alone_needs_no_key(threadlore, tasks, home):
    tasks.write_text(f"{TASKS}  - {{id: none, category: x, prompt: Why, expected_files: []}}")
    assert "--retrieval-only" in (await threadlore("bench", tasks)).err
    finished = await threadlore("bench", tasks, "--retrieval-only", "--min-f1", 0.8)
    assert finished.status == 0
    assert "(all) retrieval GOOD 0.83 2/3 0" in " ".join(finished.out.split())
    assert "expect no file: none" in finished.out
    assert len(list(home.root.glob("bench/*/report.md"))) == 1


async def test_mistakes_are_found_before_anything_is_spent(threadlore, tasks, model, folder):
    (tasks.parent / "link").symlink_to(folder)
    for output, cause in (("link/out", "shared folder"), (tasks, "Cannot write")):
        assert cause in (await threadlore("bench", tasks, "--output", output)).err
    tasks.write_text(TASKS.replace("travel.txt", "travel.md"))
    finished = await threadlore("bench", tasks)
    assert f"{tasks}: task hotel: expected_files: travel.md is no document" in finished.err
    assert (finished.status, model.count, (folder / "out").exists()) == (1, 0, False)


async def test_it_works_beside_a_running_service(threadlore, tasks, folder, home):
    async with Installed(folder, home.root) as installed:
        await installed.start()
        await eventually(lambda: any(home.index.glob("words/stamp")))
        results = (await threadlore("bench", tasks, "--retrieval-only", "--json")).json
        assert installed.service.returncode is None
    assert results["tasks"][0]["arms"]["retrieval"]["correct"] == ["leave.md"]

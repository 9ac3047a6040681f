import json
import os
import subprocess
import sys

import pytest

from tests.servers.claude import Cite, Reply

LEAVE = "How many days of leave does everyone get?"


async def test_index_reports_what_it_read_and_what_it_could_not(threadlore, folder):
    (folder / "empty.txt").touch()
    first = await threadlore("index")
    assert "Documents: 3" in first.out
    assert "empty.txt: empty" in first.out
    assert "Reading files" in first.err


async def test_search_prints_the_contracts_json(threadlore):
    found = (await threadlore("search", "hotels", "-k", 1, "--json")).json
    [hit] = found["hits"]
    assert (hit["path"], hit["page"]) == ("travel.txt", None)
    assert "140 euros" in hit["text"]
    assert found["ms"] > 0


async def test_a_batch_gives_one_result_a_line_and_uses_history(threadlore, tmp_path):
    history = [{"role": "user", "text": "Are hotels refunded?"}]
    lines = [{"question": LEAVE, "answer": "ignored"}, {"question": "Up to?", "history": history}]
    (tmp_path / "b.jsonl").write_text("\r\n\r\n".join(map(json.dumps, lines)), "utf-8-sig")
    results = (await threadlore("search", "--batch", "b.jsonl")).out.splitlines()
    assert [json.loads(r)["hits"][0]["path"] for r in results] == ["leave.md", "travel.txt"]


async def test_a_mistake_in_a_batch_names_its_line_and_field(threadlore):
    result = await threadlore("search", "--batch", "-", stdin='{"question": "a"}\n{"q": 1}\n')
    assert (result.status, result.out) == (1, "")
    assert "Line 2" in result.err
    assert "question" in result.err


async def test_query_prints_the_contracts_json(threadlore, with_key):
    answer = (await threadlore("query", LEAVE, "--json")).json
    assert (answer["route"], answer["model_calls"], answer["files_read"]) == ("sources", 1, [])
    [citation] = answer["citations"]
    assert (citation["kind"], citation["path"], citation["locator"]) == (
        "passage",
        "leave.md",
        "Leave",
    )
    assert citation["quote"] == "Everyone gets 25 days of leave a year."
    assert answer["cost_usd"] > 0


async def test_query_reads_a_pipe_and_prints_each_sentence_once(threadlore, with_key):
    with_key.script(
        Reply(Cite("You get 25 days. ", "25 days"), "Enjoy\x1b[2J them. ", "That is all.")
    )
    out = (await threadlore("query", "-", stdin=LEAVE)).out
    assert out.count("You get 25 days") == out.count("That is all.") == 1
    assert "\x1b" not in out
    assert "Sources:\n[1] leave.md, Leave" in out


async def test_only_a_named_session_has_earlier_turns(threadlore, with_key):
    await threadlore("query", LEAVE, "--session", "plans")
    await threadlore("query", "And hotels?", "--session", "plans")
    await threadlore("query", "What about hotels a night?")
    _, follow_up, apart = [request for request in with_key.requests if not request.schema]
    assert LEAVE in follow_up
    assert LEAVE not in apart


async def test_without_a_key_the_answer_is_passages_as_they_stand(threadlore, folder):
    (folder / "rates.md").write_text("Mileage costs 2*3 cents | see [rates].")
    out = (await threadlore("query", "What does mileage cost?")).out
    assert "ANTHROPIC_API_KEY" in out
    assert "2*3 cents" in out
    assert "\\" not in out


@pytest.mark.parametrize(("text", "cause"), [(" ", "empty"), ("x" * 20_001, "longer than 20,000")])
async def test_a_question_that_cannot_be_asked_is_refused(threadlore, text, cause):
    result = await threadlore("query", text)
    assert result.status == 1
    assert cause in result.err


async def test_read_gives_the_text_or_the_cause(threadlore, folder, tmp_path):
    (tmp_path / "outside.txt").write_text("Not shared")
    assert "25 days" in (await threadlore("read", "leave.md")).out
    assert "25 days" in (await threadlore("read", "share/leave.md")).out
    for path, cause in [("nope.md", "no such file"), ("../outside.txt", "outside the folder")]:
        result = await threadlore("read", path)
        assert (result.status, result.out) == (1, "")
        assert cause in result.err
    assert "\x1b" not in (await threadlore("read", "\x1b[2Jnope.md")).err


async def test_status_shows_what_an_operator_needs(threadlore, with_key, folder):
    await threadlore("query", LEAVE)
    facts = (await threadlore("status", "--json")).json
    assert (facts["folder"], facts["documents"], facts["service"]) == (str(folder), 2, None)
    assert facts["platforms"] == {"slack": "no token", "discord": "no token"}
    assert "answer" in [spend["purpose"] for spend in facts["spend"]["today"]]
    assert "claude-sonnet-5-5" in (await threadlore("status")).out


def test_help_loads_nothing_heavy():
    code = "import sys, bot.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"anthropic", "discord", "slack_sdk", "pymupdf", "numpy", "pydantic", "tantivy"}
    assert not heavy.intersection(loaded)


async def test_status_and_search_load_only_the_library(threadlore, folder, home, monkeypatch):
    # Or else files that were just written are read again, with a progress bar.
    monkeypatch.setattr("core.library.folder.sync.ingest.CLOCK_TICK_NS", 0)
    await threadlore("index", "--no-vectors")
    home.settings.write_text("")
    code = """if True:
        import sys
        from bot.cli import app
        for command in (["status"], ["search", "leave"], ["index", "--no-vectors"]):
            app([*command, "--folder", sys.argv[1]], standalone_mode=False)
        print(*sys.modules)
    """
    environment = os.environ | {"ANTHROPIC_API_KEY": "key"}
    out = subprocess.check_output([sys.executable, "-c", code, folder], env=environment, text=True)
    assert "Documents: 2" in out
    libraries = "aiohttp anthropic chardet discord httpx2 markdown_it pymupdf slack_sdk tomlkit"
    ours = "core.agent.agent core.dispatch.desk core.learning.review core.library.layout"
    assert not {*libraries.split(), *ours.split()}.intersection(out.split())

"""Runs the examples in docs/python.md."""

import re
import subprocess
import sys
from pkgutil import resolve_name

from core.access import Scope
from core.agent.question import Question
from core.llm.ledger import Charge
from tests.core.conftest import claude_server, thread_workers
from tests.core.dispatch.conftest import desk, settings
from tests.process import QUICK
from tests.references import DOCS
from tests.servers.claude_replies import Use

__all__ = ["claude_server", "desk", "settings", "thread_workers"]

PAGE = (DOCS / "python.md").read_text()
SCRIPT, TOOL = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_the_script_answers_from_the_example_handbook(home, tmp_path, monkeypatch):
    home.settings.write_text(QUICK)
    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    (tmp_path / "ask.py").write_text(SCRIPT)
    arguments = [DOCS.parent / "examples/handbook", "What is the hotel limit in Europe?"]
    finished = subprocess.run(
        [sys.executable, "ask.py", *arguments], capture_output=True, text=True, check=True
    )
    assert "EUR 180" in finished.stdout
    assert "finance/travel-and-expenses.pdf page 2" in finished.stdout


async def test_the_model_can_call_the_example_tool(desk, claude_server):
    example = {}
    exec(TOOL, example)
    claude_server.script(Use("on_call", team="Sales"))
    question = Question("Who is on call for Sales?", Scope(), Charge("answer"))
    await example["agent_with_rota"](desk).answer(question)
    assert "The duty manager is on call for Sales." in str(claude_server.requests[1].body)


def test_each_public_name_is_defined_where_the_page_says():
    paths = re.findall(r"^\| `([\w.]+)`", PAGE, re.MULTILINE)
    assert len(paths) >= 11
    for path in paths:
        assert resolve_name(path).__module__ == path.rpartition(".")[0]

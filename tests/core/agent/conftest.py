import pymupdf
import pytest

from core.access import Scope
from core.agent.agent import Agent, AgentOptions
from core.agent.question import Question
from core.llm.ledger import Charge

LEAVE = """# Leave policy

## Annual leave

Staff get 25 days of annual leave. Requests go to your manager.

## Carry-over

Up to 5 days may be carried over. They lapse on 31 March.
"""
TRAVEL = "# Travel\n\nHotels are refunded up to 140 euros a night. Trains are second class.\n"


def pdf(*pages):
    document = pymupdf.open()
    for text in pages:
        document.new_page().insert_text((72, 200), text)
    return document.tobytes()


@pytest.fixture
async def handbook(put_files):
    await put_files({"people/leave.md": LEAVE, "travel.md": TRAVEL})


@pytest.fixture
def progress():
    return []


@pytest.fixture
def ask(library, claude, progress):
    async def answer(text, options=None, scope=None, method=None, client=claude, **more):
        agent = Agent(library, client, AgentOptions(**options or {}), method)
        question = Question(text, scope or Scope(), Charge("answer"), **more)
        return await agent.answer(question, progress.append)

    return answer

"""Asks a set's questions, and has a model grade the answers against the set's own."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, cast

from pydantic import BaseModel

from benchmarks.answers.runs import Row, Run, saved
from bot.answer_output import as_json
from core.access import Scope
from core.agent.agent import Agent
from core.agent.method import Method
from core.agent.question import Question
from core.chat.turns import Turn
from core.llm.claude import Claude, Shape
from core.llm.errors import UnusableOutput
from core.llm.ledger import Charge
from core.llm.messages import ModelReply, ModelRequest, StreamListener, text_block

CHARGE = Charge("bench")
GRADING = """\
Grade a chat assistant's answer against the reference. It is right if it gives what the reference \
gives, in any wording or fair rounding, and says nothing against it. Where the reference is only \
one of several good replies, a quoted answer that serves the question is right too. If the \
question is not answerable, it is right to say so. A caveat is needless if a reader would be \
better off without it, such as calling the very document that was asked about outdated."""


class Grade(BaseModel):
    reason: str
    is_right: bool
    has_needless_caveat: bool


class RecordingClaude:
    """Stands in for the client, and keeps the answering model's replies."""

    def __init__(self, claude: Claude) -> None:
        self._claude = claude
        self.replies: list[ModelReply] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._claude, name)

    async def call(
        self, request: ModelRequest, charge: Charge, listener: StreamListener | None = None
    ) -> ModelReply:
        reply = await self._claude.call(request, charge, listener)
        if request.output is None:
            self.replies.append(reply)
        return reply


async def ask(run: Run, questions: Mapping[str, Row]) -> None:
    """Save an answer to each question under `answers/`."""

    async def one(row: Row) -> Row:
        return await answer_row(run, RecordingClaude(run.desk.claude), row)

    await run.each("answers", questions, one)


async def answer_row(run: Run, claude: RecordingClaude, row: Row) -> Row:
    """Answer a question without memory, and write down all that a grader or a report needs."""
    agent = Agent(run.desk.library, cast(Claude, claude), run.options, Method(falls_back=False))
    history = [Turn(turn["role"], turn["text"], "") for turn in row["history"]]
    answer = await agent.answer(Question(row["question"], Scope(), CHARGE, history))
    trace = answer.trace
    return {
        "asked": row,
        **as_json(answer),
        "declared": answer.declared,
        "marks": trace.marks,
        "repairs": trace.repairs,
        "flawed": trace.flawed,
        "judgements": [asdict(judgement) for judgement in trace.judgements],
        "replies": [asdict(reply) for reply in claude.replies],
    }


async def grade(run: Run) -> None:
    """Save a grade for each saved answer under `grades/`."""

    async def one(row: Row) -> Row:
        asked = row["asked"]
        shown = {
            "question": asked["question"],
            "is_answerable": asked["answerable"],
            "reference": asked["answer"],
            "answer": row["answer"],
            "quotes": [f"{c['path']}: {c['quote']}" for c in row["citations"]],
        }
        return (await consult(run, Grade, GRADING, shown)).model_dump()

    await run.each("grades", saved(run.out, "answers"), one)


async def consult(run: Run, shape: type[Shape], system: str, shown: Row) -> Shape:
    """Get structured output from the answering model, within the run's time limit."""
    claude = run.desk.claude
    message = {"role": "user", "content": [text_block(json.dumps(shown, ensure_ascii=False))]}
    request = ModelRequest(
        claude.query_model, [system], [message], seconds=run.options.max_seconds, output=shape
    )
    reply = await claude.call(request, CHARGE)
    try:
        return shape.model_validate_json(reply.text)
    except ValueError:
        raise UnusableOutput(f"Claude's output is no valid {shape.__name__}") from None

"""Plants errors in right answers, and sees whether the checks repair or mark them.

The saved replies are played again, with the error in the last. All later calls are real.
"""

import random
from collections.abc import Sequence
from itertools import cycle

from pydantic import BaseModel

from benchmarks.answers.asking import RecordingClaude, answer_row, consult
from benchmarks.answers.runs import SEED, Row, Run, saved
from core.agent.sent_blocks import nested_blocks
from core.llm.claude import Claude
from core.llm.ledger import Charge
from core.llm.messages import Block, ModelReply, ModelRequest, StreamListener

KINDS = {
    "uncited": "Change one fact, a figure if there is one, so that it is wrong.",
    "negation": "Reverse what one statement says, by adding or dropping a negation.",
    "swapped": "Replace a figure with another from the same quotes that means something else.",
    "invented": "Add a plausible sentence of fact that has no figure and that no quote supports.",
}
PLANTING = """\
You make test cases for a fact checker. Plant exactly one error of the given kind in this right \
answer, by rewriting one of its numbered parts. Change as little as you can, and keep the part's \
tags and white space. Also give the few words of the new text that hold the error, letter for \
letter and within one sentence. If the answer allows no such error, list nothing."""


class Edit(BaseModel):
    part: int
    new_text: str
    wrong_words: str


class Edits(BaseModel):
    edits: list[Edit]


class NotReplayable(Exception):
    """The search no longer shows what a saved reply cites."""


class ReplayingClaude(RecordingClaude):
    """Gives saved replies in the answering model's place, until there are none left."""

    def __init__(self, claude: Claude, replies: Sequence[ModelReply]) -> None:
        super().__init__(claude)
        self._left = list(replies)

    async def call(
        self, request: ModelRequest, charge: Charge, listener: StreamListener | None = None
    ) -> ModelReply:
        if request.output or not self._left:
            return await super().call(request, charge, listener)
        reply = self._left.pop(0)
        results = nested_blocks(request.messages, "search_result")
        # Thinking is signed for the conversation in which it was written.
        blocks = [b for b in reply.content if b["type"] in ("text", "tool_use")]
        return ModelReply(reply.stop_reason, [_repointed(block, results) for block in blocks])


async def plant(run: Run, count: int) -> None:
    """Save `count` planted errors under `planted/`, the kinds in turn, with what became of each."""
    answers, grades = saved(run.out, "answers"), saved(run.out, "grades")
    right = [
        name
        for name, row in answers.items()
        if grades.get(name, {}).get("is_right") and row["citations"] and not row["repairs"]
    ]
    random.Random(SEED).shuffle(right)
    kinds = [kind for kind, _ in zip(cycle(KINDS), range(count))]
    while True:
        tried = saved(run.out, "planted")
        wanted = list(kinds)
        for row in tried.values():
            if "is_caught" in row and row["kind"] in wanted:
                wanted.remove(row["kind"])
        batch: dict[str, Row] = {}
        for offset, kind in enumerate(wanted):
            order = right[offset:] + right[:offset]
            free = [name for name in order if f"{name}-{kind}" not in tried.keys() | batch.keys()]
            if free:
                batch[f"{free[0]}-{kind}"] = {**answers[free[0]], "kind": kind}
        await run.each("planted", batch, lambda row: _plant_one(run, row))
        if len(saved(run.out, "planted")) == len(tried):
            return


async def _plant_one(run: Run, row: Row) -> Row:
    kind = row["kind"]
    *research, last = (ModelReply(**reply) for reply in row["replies"])
    blocks = last.blocks("text")
    parts = [
        {
            "part": n,
            "text": b["text"],
            "quotes": [c["cited_text"] for c in b.get("citations") or []],
        }
        for n, b in enumerate(blocks)
    ]
    shown = {"kind": KINDS[kind], "question": row["asked"]["question"], "parts": parts}
    edits = (await consult(run, Edits, PLANTING, shown)).edits
    edit = edits[0] if edits else None
    if not (edit and 0 <= edit.part < len(blocks) and edit.wrong_words in edit.new_text):
        return {"kind": kind, "skipped": "no such error could be planted"}
    blocks[edit.part] = {**blocks[edit.part], "text": edit.new_text}
    if kind == "uncited":
        blocks = [{"type": "text", "text": block["text"]} for block in blocks]
    claude = ReplayingClaude(run.desk.claude, [*research, ModelReply("end_turn", blocks)])
    try:
        result = await answer_row(run, claude, row["asked"])
    except NotReplayable:
        return {"kind": kind, "skipped": "the search gave other passages"}
    is_gone = edit.wrong_words not in result["answer"]
    is_caught = bool(result["repairs"] and (is_gone or result["marks"]))
    return {"kind": kind, "edit": edit.model_dump(), "is_caught": is_caught, **result}


def _repointed(block: Block, results: Sequence[Block]) -> Block:
    """Point a block's citations at this request's results, which may come in another order."""
    if not block.get("citations"):
        return block
    return {**block, "citations": [_pointer(old, results) for old in block["citations"]]}


def _pointer(old: Block, results: Sequence[Block]) -> Block:
    for index, result in enumerate(results):
        quoted = result["content"][old["start_block_index"] : old["end_block_index"]]
        words = "".join("".join(block["text"].split()) for block in quoted)
        if result["title"] == old["title"] and words == "".join(old["cited_text"].split()):
            return {**old, "source": result["source"], "search_result_index": index}
    raise NotReplayable

"""The SDK's own way of putting a stream together is the reference."""

import json
import random

import anthropic
import pytest

from core.llm.claude import QUERY_MODEL
from core.llm.ledger import Charge
from core.llm.messages import ModelRequest, StreamListener, search_result
from core.llm.prices import Usage
from core.llm.streamed_reply import StreamedReply
from tests.servers.claude import Cite, Reply, Use

TOOL = {"name": "look_up", "description": "Finds things.", "input_schema": {"type": "object"}}
FOUND = search_result("door", "Door", ["The code is 4711.", "It changes in May."])
MESSAGES = [{"role": "user", "content": [FOUND, {"type": "text", "text": "Which code?"}]}]
START = {"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}


def reply_after(block, *deltas):
    reply = StreamedReply(StreamListener())
    reply.add(START)
    reply.add({"type": "content_block_start", "index": 0, "content_block": block})
    for delta in deltas:
        reply.add({"type": "content_block_delta", "index": 0, "delta": delta})
    return reply


@pytest.mark.parametrize("seed", range(8))
async def test_a_reply_has_the_blocks_that_the_sdk_makes_of_it(claude, claude_server, seed):
    chance = random.Random(seed)

    def words():
        return "a" + "".join(chance.choices('ab "\\\n{é😀', k=chance.randrange(150)))

    parts = [words(), Cite(words(), "4711"), Use("look_up", query=words(), more=[1, {"a": None}])]
    step = Reply(*chance.choices(parts, k=4), Use("look_up"), thinking=words())
    claude_server.script(step, step)
    ours = await claude.call(ModelRequest(QUERY_MODEL, [], MESSAGES, [TOOL]), Charge("answer"))
    body = dict(claude_server.requests[0].body)
    del body["stream"]
    claude_server.count = 0  # So that the calls get the same ids.
    async with (
        anthropic.AsyncAnthropic(api_key=claude_server.key, base_url=claude_server.url) as client,
        client.messages.stream(**body) as stream,
    ):
        theirs = await stream.get_final_message()
    assert ours.content == [json.loads(block.to_json()) for block in theirs.content]
    assert ours.stop_reason == theirs.stop_reason


def test_a_call_that_is_cut_off_keeps_its_finished_arguments():
    half = {"type": "input_json_delta", "partial_json": '{"document": "a.md", "pages": "1'}
    reply = reply_after({"type": "tool_use", "input": {}}, half)
    reply.add({"type": "content_block_stop", "index": 0})
    assert reply.content == [{"type": "tool_use", "input": {"document": "a.md"}}]


def test_output_is_estimated_until_it_is_counted_and_unknown_events_are_passed_over():
    text = {"type": "text_delta", "text": "x" * 30}
    reply = reply_after({"type": "text", "text": ""}, text, {"type": "new_delta"})
    reply.add({"type": "new_event"})
    assert (reply.usage, reply.content) == (Usage(input=9, output=11), [])
    usage = {"input_tokens": None, "cache_read_input_tokens": 4, "output_tokens": 7}
    reply.add({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage})
    assert (reply.usage, reply.stop_reason) == (Usage(input=9, cached=4, output=7), "end_turn")

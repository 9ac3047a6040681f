"""Runs the tool calls of one turn together, and turns each failure into a reply to the model."""

import asyncio
from collections.abc import Sequence

import structlog
from pydantic import ValidationError

from core.agent import prompt, question_cues
from core.agent.context import AnswerContext
from core.agent.tools.earlier_files import fetch_if_named
from core.agent.tools.tool import Images, Results, Tool, ToolError
from core.llm.messages import Block, text_block, tool_result

MOST_CALLS = 10
LEAST_SECONDS = 5

log = structlog.get_logger()


async def run_tools(
    context: AnswerContext, tools: Sequence[type[Tool]], calls: Sequence[Block], seconds: float
) -> list[Block]:
    """Run the calls, and return the next user turn: a result for each, then any remarks."""
    context.trace.tool_calls += len(calls)
    if question_cues.mentions(str([call["input"] for call in calls]), context.question.name):
        context.trace.depends_on.add("asker")
    by_name = {tool.name: tool for tool in tools}
    running = (_attempt(context, by_name, call, seconds) for call in calls[:MOST_CALLS])
    outputs = await asyncio.gather(*running)
    for _ in calls[MOST_CALLS:]:
        outputs.append(ToolError(f"At most {MOST_CALLS} calls run in one turn."))
    results, citable, remarks = [], [], []
    for call, output in zip(calls, outputs, strict=True):
        if isinstance(output, Results):
            results.append(tool_result(call, output.blocks))
            if output.remark:
                remarks.append(output.remark)
        elif isinstance(output, Images):
            # The API lets no search result share a tool result with an image.
            results.append(tool_result(call, output.blocks))
            citable += output.citable
        else:
            results.append(tool_result(call, str(output), isinstance(output, ToolError)))
            context.told.append(str(output))
    # A remark names files and headings, whose words must not pass for the asker's.
    return results + citable + [text_block(prompt.tagged("remark", remark)) for remark in remarks]


async def _attempt(
    context: AnswerContext, tools: dict[str, type[Tool]], call: Block, seconds: float
) -> str | Results | Images | ToolError:
    if call["name"] not in tools:
        return ToolError(f"There is no such tool. Use one of: {', '.join(tools)}.")
    try:
        async with asyncio.timeout(max(seconds, LEAST_SECONDS)):
            tool = tools[call["name"]].model_validate(call["input"])
            await fetch_if_named(context, call["input"].get("document"))
            return await tool.run(context)
    except ToolError as error:
        return error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return ToolError("; ".join(faults))
    except TimeoutError:
        return ToolError("The tool ran out of time.")
    except Exception as error:
        # The other tools may still find the answer. The error's text may quote a document.
        log.error("tool_failed", tool=call["name"], error=type(error).__name__)
        context.trace.flawed = True
        return ToolError("The tool failed.")

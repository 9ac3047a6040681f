"""What a tool is, and how the calls of one turn are run together."""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import structlog
from pydantic import BaseModel, ConfigDict, ValidationError

from core.agent import prompt, question_cues
from core.agent.context import AnswerContext
from core.chat.progress import ToolCall
from core.library.attachments import Attachment
from core.library.documents import Document
from core.llm.messages import Block, text_block, tool_result

MOST_CALLS = 10
LEAST_SECONDS = 5
MOST_CANDIDATES = 10

log = structlog.get_logger()


class ToolError(Exception):
    """The message tells the model what to do instead."""


@dataclass(frozen=True, slots=True)
class Results:
    """Search results, which can be cited. The API allows no other text among them."""

    blocks: list[Block]
    remark: str = ""


class Tool(BaseModel):
    """One call. The model reads a subclass's docstring, and fills in its fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )
    name: ClassVar[str]

    @abstractmethod
    async def run(self, inquiry: AnswerContext) -> str | Results: ...

    def announce(self, inquiry: AnswerContext, activity: str) -> None:
        """`activity` is shown in channels, so it holds nothing that the model wrote."""
        inquiry.report(ToolCall(self.name, activity, self.model_dump_json(exclude_defaults=True)))


@cache
def definition(tool: type[Tool]) -> Block:
    schema = tool.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    description = " ".join(schema.pop("description").split())
    return {"name": tool.name, "description": description, "input_schema": schema}


async def find_document(inquiry: AnswerContext, name: str) -> Document:
    """A document outside the scope gets the very same reply as one that does not exist."""
    found = await inquiry.library.catalog.find(inquiry.question.scope, name)
    if find_attachment(inquiry, name) and [document.path for document in found] != [name]:
        raise ToolError("That is an attachment. Use read, and calculate for its sums.")
    inquiry.see(found[:MOST_CANDIDATES])
    if not found:
        raise ToolError("There is no such document. List the documents, or search.")
    if len(found) > 1:
        paths = "\n".join(document.path for document in found[:MOST_CANDIDATES])
        raise ToolError(f"Several documents fit that name. Give one of these paths:\n{paths}")
    return found[0]


def find_attachment(inquiry: AnswerContext, name: str) -> Attachment | None:
    """The latest of that name, which goes before a document of the same name."""
    named = (file for file in reversed(inquiry.attachments) if file.name.lower() == name.lower())
    return next(named, None)


async def run_tools(
    inquiry: AnswerContext, tools: Sequence[type[Tool]], calls: Sequence[Block], seconds: float
) -> list[Block]:
    """The content of the next user turn: a result for every call, then any remarks."""
    inquiry.trace.tool_calls += len(calls)
    if question_cues.mentions(str([call["input"] for call in calls]), inquiry.question.name):
        inquiry.trace.depends_on.add("asker")
    by_name = {tool.name: tool for tool in tools}
    running = (_attempt(inquiry, by_name, call, seconds) for call in calls[:MOST_CALLS])
    refused = [ToolError(f"At most {MOST_CALLS} calls run in one turn.")] * len(calls[MOST_CALLS:])
    results, remarks = [], []
    for call, output in zip(calls, [*await asyncio.gather(*running), *refused], strict=True):
        if isinstance(output, Results):
            results.append(tool_result(call, output.blocks))
            remarks += [output.remark] if output.remark else []
        else:
            results.append(tool_result(call, str(output), isinstance(output, ToolError)))
            inquiry.told.append(str(output))
    # A remark names files and headings, whose words must not pass for the asker's.
    return results + [text_block(prompt.tagged("remark", remark)) for remark in remarks]


async def _attempt(
    inquiry: AnswerContext, tools: dict[str, type[Tool]], call: Block, seconds: float
) -> str | Results | ToolError:
    if call["name"] not in tools:
        return ToolError(f"There is no such tool. Use one of: {', '.join(tools)}.")
    try:
        async with asyncio.timeout(max(seconds, LEAST_SECONDS)):
            return await tools[call["name"]].model_validate(call["input"]).run(inquiry)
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
        inquiry.trace.flawed = True
        return ToolError("The tool failed.")

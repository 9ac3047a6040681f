"""The base class of the tools, what they return, and how they are described to the model."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from core.agent.context import AnswerContext
from core.chat.progress import ToolCall
from core.llm.messages import Block, estimate_tokens


class ToolError(Exception):
    """A call could not be carried out. The message tells the model what to do instead."""


@dataclass(frozen=True, slots=True)
class Results:
    """Search results, which can be cited. The API allows no other text among them."""

    blocks: list[Block]
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Images:
    """Images with their labels, and for each a search result by which it can be cited."""

    blocks: list[Block]
    citable: list[Block]


class Tool(BaseModel):
    """One call. The model reads a subclass's docstring, and fills in its fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )
    name: ClassVar[str]

    @abstractmethod
    async def run(self, context: AnswerContext) -> str | Results | Images:
        """Carry out the call. A `str` cannot be cited. Raise ToolError for a mistake."""

    def announce(self, context: AnswerContext, activity: str) -> None:
        """Report the call as progress.

        `activity` is shown in channels, so it holds nothing that the model wrote.
        """
        context.report(ToolCall(self.name, activity, self.model_dump_json(exclude_defaults=True)))


@cache
def definition(tool: type[Tool]) -> Block:
    """Describe a tool as the API wants it, from its name, docstring and fields."""
    schema = tool.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    description = " ".join(schema.pop("description").split())
    return {"name": tool.name, "description": description, "input_schema": schema}


@cache
def size_of(tool: type[Tool]) -> int:
    """Estimate the tokens that a tool's definition adds to a request."""
    return estimate_tokens(definition(tool))


def count_fitting(texts: Iterable[str], tokens: int) -> int:
    """Count how many of the first texts fit in `tokens`. The very first always does."""
    count = 0
    for text in texts:
        tokens -= estimate_tokens(text) + 1
        if tokens < 0 and count:
            break
        count += 1
    return count

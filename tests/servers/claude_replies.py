"""What the loopback Claude sees, and what a test can make it say."""

import json
import re
from dataclasses import dataclass, field

from tests.servers.claude_rules import all_blocks, blocks_of, walk


class Request:
    def __init__(self, body):
        self.body = body

    def __contains__(self, text):
        """Whether `text` stands anywhere in the request."""
        escaped = json.dumps(text, ensure_ascii=False)[1:-1]
        return escaped in json.dumps(self.body, ensure_ascii=False)

    @property
    def system(self):
        return "\n".join(block["text"] for block in blocks_of(self.body.get("system")))

    @property
    def text(self):
        """All the text of all turns, with search results and tool results."""
        return "\n".join(b["text"] for b in all_blocks(self.body) if b["type"] == "text")

    @property
    def question(self):
        """What the agent put in <question> tags, or else the first line."""
        asked = re.findall(r"<question[^>]*>\n(.*?)\n</question>", self.text, re.DOTALL)
        return (asked or [self.text.partition("\n")[0]])[-1]

    @property
    def results(self):
        return [block for block in all_blocks(self.body) if block["type"] == "search_result"]

    @property
    def tool_results(self):
        """The text of each result in the last turn, with the titles of search results."""
        return [
            "\n".join(part.get("text") or part.get("title", "") for part in walk(block["content"]))
            for block in blocks_of(self.body["messages"][-1]["content"])
            if block["type"] == "tool_result"
        ]

    @property
    def tools(self):
        """The names of the tools that may be called now."""
        forbidden = self.body.get("tool_choice", {}).get("type") == "none"
        return [] if forbidden else [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def schema(self):
        """Of a structured-output request, or None. Its `title` is the model class's name."""
        return self.body.get("output_config", {}).get("format", {}).get("schema")

    @property
    def title(self):
        """The name of the class that structured output is asked for, or None."""
        return (self.schema or {}).get("title")

    def citable(self):
        """A citation of each block of each search result."""
        return [
            {
                "type": "search_result_location",
                "source": result["source"],
                "title": result["title"],
                "search_result_index": index,
                "start_block_index": start,
                "end_block_index": start + 1,
                "cited_text": block["text"],
            }
            for index, result in enumerate(self.results)
            for start, block in enumerate(result["content"])
        ]


class Cite:
    """Text that cites the first block to hold each quote. A dict is sent as the citation."""

    def __init__(self, text, *quotes):
        self.text, self.quotes = text, quotes or (text,)

    def block(self, request):
        citations = [self._find(quote, request) for quote in self.quotes]
        return {"type": "text", "text": self.text, "citations": citations}

    def _find(self, quote, request):
        if isinstance(quote, dict):
            return quote
        found = [citation for citation in request.citable() if quote in citation["cited_text"]]
        assert found, f"no search result in the request holds {quote!r}"
        return found[0]


class RawCite(Cite):
    """Text with citation markup in place of citations, as the real API sometimes writes it."""

    def block(self, request):
        found = super().block(request)["citations"]
        index = ",".join(f"{c['search_result_index']}-{c['start_block_index']}" for c in found)
        return {"type": "text", "text": f'(cite index="{index}">{self.text}</cite>'}


class Use:
    """A tool call."""

    def __init__(self, tool, /, **arguments):
        self.tool, self.arguments = tool, arguments

    def block(self, request):
        return {"type": "tool_use", "name": self.tool, "input": self.arguments}


class Reply:
    """Parts are text, Cite or Use. `stop` is any stop reason.

    `fault` breaks the stream after the parts: `overloaded` (an error event), `cut` (the socket),
    `garbled` (an event that is no JSON),
    `early` (a clean end with no stop reason), `hang`, or `silent` (no events at all).
    `gate` is an asyncio.Event that the stream waits for before its last part.
    """

    def __init__(self, *parts, stop=None, thinking="", fault=None, gate=None):
        self.parts, self.thinking, self.fault, self.gate = parts, thinking, fault, gate
        self.stop = stop or ("tool_use" if any(isinstance(p, Use) for p in parts) else "end_turn")


@dataclass
class Failure:
    """An HTTP error. The SDK tries 408, 409, 429 and 5xx three times in all."""

    status: int
    message: str = "Something went wrong"
    code: str | None = None
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})


def cite_best(request):
    """Repeats the block that shares most words with the question, and cites it."""
    asked = _words(request.question)

    def score(citation):
        words = _words(citation["cited_text"])
        # A heading that only repeats the question answers nothing.
        return len(asked & words) if words - asked else 0, len(words)

    best = max(request.citable(), key=score, default=None)
    if best and score(best)[0]:
        return Reply(Cite(best["cited_text"].strip(), best))
    return Reply("I found nothing about that in the folder.")


def _words(text):
    return {word[:5] for word in re.findall(r"[\u3040-\u9fff]|\w{4,}|\d+", text.lower())}


def emptiest(schema, root=None):
    """The smallest value that fits a schema."""
    root = root or schema
    if "$ref" in schema:
        return emptiest(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return emptiest(schema["anyOf"][-1], root)
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: emptiest(part, root) for name, part in schema["properties"].items()}
    values = {"array": [], "string": "", "boolean": False, "integer": 0, "number": 0, "null": None}
    return values[schema["type"]]

"""Sends Claude each shape of request that the bot sends, made by the code that makes those."""

from io import BytesIO

from pydantic import BaseModel

from bot.doctor.findings import Advisory
from core.agent import prompt
from core.agent.method import Method
from core.agent.tools.tool import definition
from core.chat.platform import Finding
from core.llm.claude import Claude
from core.llm.errors import ClaudeError, UnusableOutput
from core.llm.ledger import Charge
from core.llm.messages import (
    Block,
    Effort,
    ModelReply,
    ModelRequest,
    image_block,
    search_result,
    text_block,
    tool_result,
)
from core.memory.briefing import Briefing

FACT = "The door code is 4711."
QUESTION = "What is the door code?"
OTHER_MODEL = "Set query_model or index_model in threadlore.toml to a current model."
UNEXPECTED = "The API is not as this release expects. Upgrade Threadlore, or try another model."
CLAUDE_FIXES = {
    "not_set_up": "See 'Bedrock, Vertex and Foundry' in docs/install.md.",
    "key_refused": "Make a new key in the Claude Console, and set ANTHROPIC_API_KEY to it.",
    "no_workspace": "Set ANTHROPIC_WORKSPACE_ID to the workspace's id in the Claude Console.",
    "no_credit": "Add credit, or raise the spend limit, in the Claude Console.",
    "no_model": OTHER_MODEL,
    "over_budget": "Try again tomorrow, or raise budget.daily_usd in threadlore.toml.",
    "rate_limited": "Try again in a minute.",
    "down": "Check the network and ANTHROPIC_BASE_URL, then try again.",
}
CLOUD_FIXES = {"key_refused": "Check the cloud credentials, and that they may call this model."}


class DoorCodes(BaseModel):
    codes: list[str]


async def check_requests(claude: Claude, model: str, effort: Effort) -> list[Finding]:
    """Try the shapes that this model is sent. Each refusal is a finding of its own."""
    trials = {}
    if model == claude.query_model:
        trials = {"first request": _first_request, "pictures": _pictures}
    found = []
    for name, trial in (trials | {"structured output": _structured}).items():
        subject = f"Model {model}, {name}"
        try:
            doubt = await trial(claude, model, effort)
        except ClaudeError as error:
            found.append(refusal(claude, subject, error))
        else:
            fix = "Answers will take longer and cost more. If it recurs, try another model."
            found.append(Advisory(subject, doubt, fix) if doubt else Finding(subject, "it works"))
    return found


def refusal(claude: Claude, subject: str, error: ClaudeError) -> Finding:
    """Make the finding for a failed call, with the API's own message."""
    fixes = CLAUDE_FIXES | CLOUD_FIXES if claude.provider.is_cloud else CLAUDE_FIXES
    detail = f"{error}\nIts own words: {error.detail}" if error.detail else str(error)
    return Finding(subject, detail, fixes.get(error.kind, UNEXPECTED))


def sample_picture() -> bytes:
    """Draw the door code, as a PNG."""
    from PIL import Image, ImageDraw

    image, png = Image.new("RGB", (560, 100), "white"), BytesIO()
    ImageDraw.Draw(image).text((20, 20), FACT, "black", font_size=44)
    image.save(png, "PNG")
    return png.getvalue()


async def _first_request(claude: Claude, model: str, effort: Effort) -> str:
    """Send search results, tools and a question together. Return what is amiss in the reply."""
    reply = await _converse(claude, model, effort, [_asking([])])
    if "cite index=" in reply.text:
        return "it wrote a citation's raw markup"
    if not any(block.get("citations") for block in reply.content):
        return "it did not cite the search result that came with the question"
    return ""


async def _pictures(claude: Claude, model: str, effort: Effort) -> str:
    """Send a picture with the question, as an attachment is, and another in a tool's result."""
    picture = image_block(sample_picture(), "image/png")
    call = {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {"document": "door.png"}}
    messages = [
        _asking([picture]),
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [tool_result(call, [picture])]},
    ]
    await _converse(claude, model, effort, messages)
    return ""


async def _structured(claude: Claude, model: str, effort: Effort) -> str:
    """Ask for structured output about a text and a picture, as the check of an answer does."""
    content = [image_block(sample_picture(), "image/png"), text_block(FACT)]
    messages = [{"role": "user", "content": content}]
    request = ModelRequest(
        model, ["List the door codes."], messages, effort="low", output=DoorCodes
    )
    reply = await claude.call(request, Charge("doctor"))
    try:
        DoorCodes.model_validate_json(reply.text)
    except ValueError:
        raise UnusableOutput(f"its output does not fit the schema: {reply.text[:200]!r}") from None
    return ""


def _asking(attached: list[Block]) -> Block:
    found = search_result("door.md", "Door", [FACT])
    question = text_block(prompt.tagged("question", QUESTION))
    return {"role": "user", "content": [found, *attached, question]}


async def _converse(
    claude: Claude, model: str, effort: Effort, messages: list[Block]
) -> ModelReply:
    method = Method()
    system = prompt.system_prompt(method.advice, Briefing())
    tools = [definition(tool) for tool in method.tools]
    request = ModelRequest(model, system, messages, tools, effort=effort)
    return await claude.call(request, Charge("doctor"))

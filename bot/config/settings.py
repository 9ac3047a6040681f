"""Reads `threadlore.toml`, and explains its mistakes in plain words."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, NonNegativeInt, ValidationError
from pydantic_core import ErrorDetails

from bot.config.environment import Environment
from bot.errors import UserError
from bot.mcp.options import McpOptions
from bot.service.health.options import HealthOptions
from core.agent.options import AgentOptions
from core.dispatch.access_settings import AccessOptions
from core.dispatch.options import ChatOptions
from core.learning.options import ReviewOptions
from core.library.options import LibraryOptions
from core.llm.claude import INDEX_MODEL, QUERY_MODEL
from core.llm.ledger import LedgerOptions
from core.memory.options import MemoryOptions


class Settings(LibraryOptions, AccessOptions):
    """Every setting in `threadlore.toml`."""

    questions_per_hour: NonNegativeInt = 60
    """For each person on Slack or Discord, and each MCP client. 0 means no limit."""
    confirm_at: NonNegativeInt = 0
    """Approve a card with no approver once this many people have raised it. 0 means never."""
    query_model: str = QUERY_MODEL
    """The model that answers."""
    index_model: str = INDEX_MODEL
    """The cheap model: checks, judgements, summaries, the wiki and the weekly review."""
    budget: LedgerOptions = LedgerOptions()
    agent: AgentOptions = AgentOptions()
    memory: MemoryOptions = MemoryOptions()
    review: ReviewOptions = ReviewOptions()
    chat: ChatOptions = ChatOptions()
    health: HealthOptions = HealthOptions()
    mcp: McpOptions = McpOptions()


def read_settings(path: Path, environment: Environment) -> Settings:
    """Read the settings, and let the environment win where it sets the same thing."""
    return parse_settings(path.read_bytes() if path.exists() else b"", path, environment)


def parse_settings(saved: bytes, path: Path, environment: Environment) -> Settings:
    """Make the settings from the bytes of their file, or raise `UserError` with the mistakes."""
    try:
        text = saved.decode("utf-8-sig")
        values = tomllib.loads(text)
        Settings.model_validate(values)
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.{_toml_advice(text, error)}") from None
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {_explain(e)}." for e in error.errors())) from None
    models = {
        "query_model": environment.threadlore_query_model,
        "index_model": environment.threadlore_index_model,
    }
    ocr = {"enabled": environment.ocr_enabled, "server_url": environment.ocr_server_url}
    return Settings.model_validate(
        {**values, **_without_none(models), "ocr": values.get("ocr", {}) | _without_none(ocr)}
    )


def further_folders(path: Path) -> list[Path]:
    """Return where the folders in `[[folders]]` lie, or nothing if the settings cannot be read."""
    try:
        entries = read_settings(path, Environment.model_construct()).folders
    except (UserError, OSError):
        return []
    return [Path(entry.path).resolve() for entry in entries if entry.path]


def group_of(model: type[BaseModel], name: str) -> type[BaseModel] | None:
    """Return the options behind a key that is a table or a list of tables, and else None."""
    annotation = model.model_fields[name].annotation
    kinds = (annotation, *get_args(annotation))
    return next((k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None)


def _without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _toml_advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Say how to mend the line at which the parser stopped, if the line itself shows that."""
    lines = text.split("\n")
    position = re.search(r"line (\d+), column \d+\)$", str(error))
    number = int(position[1]) if position else len(lines)
    line = lines[number - 1].strip()
    if not _is_toml(line):
        key, _, value = line.partition("=")
        lacks_quotes = not value.strip().startswith(("'", '"')) and _is_toml(f"{key}= 0")
        return ' Text needs "quotes".' if lacks_quotes else ""
    if not _is_toml("\n".join(lines[: number - 1])):
        return ""
    # The line is sound, and so is all above it. So it says again what an earlier line has said.
    if not line.startswith("["):
        return f" {line.partition('=')[0].strip()} is set twice. Keep one of the lines."
    table = line.partition("]")[0].strip("[ ")
    for above in map(str.strip, lines[: number - 1]):
        if above.startswith(f"{table}."):
            return (
                f" The table [{table}] is also begun by the line `{above}`. "
                f"Move that line below [{table}], as `{above.removeprefix(f'{table}.')}`."
            )
    return f" {table} is given twice. Merge the two."


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(f"{text}\n")
    except tomllib.TOMLDecodeError:
        return False
    return True


def _explain(error: ErrorDetails) -> str:
    names = [part for part in error["loc"] if isinstance(part, str)]
    entry = next((f" (entry {part + 1})" for part in error["loc"] if isinstance(part, int)), "")
    key = ".".join(names) + entry
    match error["type"]:
        case "extra_forbidden":
            return f"{key} is not a setting. {_suggestion(names)}"
        case "missing":
            return f"{key} is missing. Add it"
        case "tuple_type" | "list_type":
            if len(names) == 1 and group_of(Settings, names[0]):
                return f"{key}: write [[{key}]]"
            return f'{key}: write a list, such as ["a", "b"]'
    message = error["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message


def _suggestion(names: list[str]) -> str:
    model: type[BaseModel] = Settings
    for name in names[:-1]:
        model = group_of(model, name) or model
    if names[-1] == names[0] and len(names) > 1:
        return f'Below [{names[0]}], leave out "{names[0]}." at the start of the line'
    if names[-1] in Settings.model_fields:
        return "Move it above the first line in [brackets]"
    if meant := difflib.get_close_matches(names[-1], model.model_fields, 1):
        return f"Write {meant[0]}"
    return f"Use one of: {', '.join(model.model_fields)}"

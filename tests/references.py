"""Writes the tables of settings and commands into the docs: `python -m tests.references`."""

import re
from pathlib import Path

import typer

from bot.cli import app
from bot.config.environment import Environment
from bot.config.field_docs import field_docs
from bot.config.settings import Settings
from bot.config.templates import describe
from core.dispatch.access_settings import Restricted, Served
from core.library.sources.options import FolderEntry

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"(<!-- from the code: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def brought_up_to_date(page):
    return BLOCK.sub(lambda block: block[1] + TABLES[block[2]]() + block[3], page)


def _table(header, rows):
    lines = [header, ["---"] * len(header), *([c.replace("|", "\\|") for c in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _settings(model):
    rows = [
        (f"`{key}`", f"`{value}`" if value else "", text) for key, value, text in describe(model)
    ]
    return _table(("Key", "Default", "Meaning"), rows)


def _environment():
    docs = field_docs(Environment)
    rows = [(f"`{name.upper()}`", docs[name]) for name in Environment.model_fields]
    return _table(("Variable", "Meaning"), rows)


def _commands(group=None, prefix="threadlore"):
    sections = []
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if not hasattr(command, "commands") or command.invoke_without_command:
            sections.append(_command(command, f"{prefix} {name}"))
        if hasattr(command, "commands"):
            sections.append(_commands(command, f"{prefix} {name}"))
    return "".join(sections)


def _command(command, name):
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    usage = " ".join([name, *map(_usage, arguments)])
    lines = [f"### `{usage}`", "", " ".join(command.help.split()), ""]
    described = [
        f"- `{_usage(p)}`: {p.help}" for p in command.params if p.help and p.name != "folder"
    ]
    return "\n".join([*lines, *described, ""] if described else lines) + "\n"


def _usage(parameter):
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value if parameter.required else f"[{value}]"
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {value}"


TABLES = {
    "environment": _environment,
    "settings": lambda: _settings(Settings),
    "served": lambda: _settings(Served),
    "restricted": lambda: _settings(Restricted),
    "folders": lambda: _settings(FolderEntry),
    "commands": _commands,
}

if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(brought_up_to_date(page.read_text()))

"""Writes the lines that an operator pastes into Claude Desktop, Claude Code or Cursor."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from bot.mcp.addresses import ADDRESS_NOTE, url_of
from bot.mcp.clients import Client
from bot.setup import Setup

NAME = "threadlore"
MODEL_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")

Entry = dict[str, Any]


def stdio_entry(setup: Setup, client: Client) -> Entry:
    """Describe a command that works from any directory, with a bare environment.

    It holds no key: `--directory` leads it to the `.env` that is read here.
    """
    program = shutil.which(NAME, path=sysconfig.get_path("scripts")) or sys.argv[0]
    arguments = ["mcp", "--folder", str(setup.folder), "--directory", str(Path.cwd())]
    for flag, paths in (("--only", client.only or ()), ("--allow", client.allow)):
        arguments += [word for path in paths for word in (flag, path)]
    caches = {name: os.environ[name] for name in MODEL_CACHE_VARIABLES if os.environ.get(name)}
    return {
        "type": "stdio",
        "command": str(Path(program).absolute()),
        "args": arguments,
        "env": {"THREADLORE_HOME": str(setup.home.root), **caches},
    }


def http_entry(setup: Setup, token: str) -> Entry:
    """Describe the service's endpoint, as a client on this machine reaches it."""
    options, note = setup.settings.mcp, setup.home.root / ADDRESS_NOTE
    url = url_of(options, options.port)
    if not options.port and note.exists():
        url = note.read_text().strip()
    return {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}


def as_file(entry: Entry) -> Entry:
    """Put an entry into the form of a client's whole file of settings."""
    return {"mcpServers": {NAME: entry}}


def as_text(entry: Entry) -> str:
    """Say what to paste where. Claude Desktop's file takes only commands."""
    words = ["claude", "mcp", "add-json", "--scope", "user", NAME]
    files = "Cursor (~/.cursor/mcp.json)"
    if entry["type"] == "stdio":
        files = f"Claude Desktop (claude_desktop_config.json) and {files}"
    return "\n\n".join(
        [
            "For Claude Code, run:",
            shlex.join([*words, json.dumps(entry, ensure_ascii=False)]),
            f"For {files}, add:",
            json.dumps(as_file(entry), ensure_ascii=False, indent=2),
        ]
    )

"""`status` for the operator: all that a chat can be told, and the state of the service."""

from collections.abc import Iterator
from dataclasses import asdict

from bot.claude_wiring import make_claude
from bot.library_wiring import open_library_and_gate
from bot.platforms import PLATFORMS, with_bot_token
from bot.service.heartbeat import last_beat
from bot.setup import Setup
from core.access import Scope
from core.chat import inbox
from core.chat.sending import outbox
from core.dispatch import pending_settings
from core.dispatch.commands import status
from core.dispatch.commands.status import Facts
from core.dispatch.pending_settings import PendingSettings


async def gather(setup: Setup) -> Facts:
    """Collect what `threadlore status --json` prints."""
    states = {platform.name: "no token" for platform in PLATFORMS}
    async with open_library_and_gate(setup) as (library, gate):
        db, claude = library.db, make_claude(setup, library.db)
        beat = await last_beat(db, setup.home)
        if beat:
            states |= beat.platforms
        else:
            states |= {p.name: "not connected" for p in with_bot_token(setup.environment)}
        return {
            "folder": str(setup.folder),
            "home": str(setup.home.root),
            **await status.folder_facts(library, Scope()),
            "history": await status.history_facts(library, gate.operator_scope),
            "memory": await status.memory_facts(db, gate.operator_scope),
            "models": status.model_facts(claude),
            "service": {"pid": beat.pid, "heartbeat": beat.at} if beat else None,
            "settings": {
                **asdict(await pending_settings.load(db) if beat else PendingSettings()),
                "still_restricted": [one.path for one in library.restrictions.former],
                "still_narrowed": gate.still_narrowed,
            },
            "platforms": states,
            "waiting": {"inbox": await inbox.depth(db), "outbox": await outbox.depth(db)},
            "spend": await status.spend_facts(claude.ledger),
        }


def describe(facts: Facts) -> str:
    """Write the facts as `threadlore status` prints them."""
    service, waiting = facts["service"], facts["waiting"]
    lines = [
        f"Folder: {facts['folder']}",
        f"Home: {facts['home']}",
        *status.folder_lines(facts),
        *status.history_lines(facts["history"]),
        *status.memory_lines(facts["memory"]),
        *status.model_lines(facts["models"]),
        f"Service: running as process {service['pid']}" if service else "Service: not running",
        *(f"{status.ITEM}{name.title()}: {state}" for name, state in facts["platforms"].items()),
        *pending_settings.lines(facts["settings"]),
        *_without_entries(facts["settings"]),
        f"Waiting: {waiting['inbox']:,} in the inbox, {waiting['outbox']:,} in the outbox",
        *status.spend_lines(facts["spend"]),
    ]
    return "\n".join(lines)


def _without_entries(facts: Facts) -> Iterator[str]:
    if paths := facts["still_restricted"]:
        yield f"Restricted with no entry, until released: {', '.join(paths)}"
    for place, paths in facts["still_narrowed"].items():
        yield f"Narrowed with no entry, until listed again: {place} sees {', '.join(paths)}"

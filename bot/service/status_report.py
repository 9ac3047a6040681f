"""`status` for the operator: all that a chat can be told, and the state of the service."""

from bot.service.heartbeat import last_beat
from bot.setup import Setup
from bot.wiring import open_desk
from core.access import Scope
from core.chat import inbox
from core.chat.sending import outbox
from core.dispatch.commands import status
from core.dispatch.commands.status import Facts


async def gather(setup: Setup) -> Facts:
    environment = setup.environment
    tokens = {"slack": environment.slack_bot_token, "discord": environment.discord_token}
    async with open_desk(setup) as desk:
        beat = await last_beat(desk.db, desk.home)
        states = beat.platforms if beat else {n: "not connected" for n in tokens if tokens[n]}
        return {
            "folder": str(setup.folder),
            "home": str(setup.home.root),
            **await status.folder_facts(desk, Scope()),
            "memory": await status.memory_facts(desk, Scope()),
            "models": status.model_facts(desk),
            "service": beat and {"pid": beat.pid, "heartbeat": beat.at},
            "platforms": dict.fromkeys(tokens, "no token") | states,
            "waiting": {"inbox": await inbox.depth(desk.db), "outbox": await outbox.depth(desk.db)},
            "spend": await status.spend_facts(desk),
        }


def describe(facts: Facts) -> str:
    service, waiting = facts["service"], facts["waiting"]
    lines = [
        f"Folder: {facts['folder']}",
        f"Home: {facts['home']}",
        *status.folder_lines(facts),
        *status.memory_lines(facts["memory"]),
        *status.model_lines(facts["models"]),
        f"Service: running as process {service['pid']}" if service else "Service: not running",
        *(f"{status.ITEM}{name.title()}: {state}" for name, state in facts["platforms"].items()),
        f"Waiting: {waiting['inbox']:,} in the inbox, {waiting['outbox']:,} in the outbox",
        *status.spend_lines(facts["spend"]),
    ]
    return "\n".join(lines)

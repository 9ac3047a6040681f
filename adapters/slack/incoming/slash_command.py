"""Tells a person who uses `/ask` where the bot cannot post. Slack offers it everywhere."""

import aiohttp
import structlog

from adapters.slack.api import Json, SlackClient
from adapters.slack.directory import SlackDirectory
from adapters.slack.errors import INVITE
from core.chat.platform import Gone, PlatformError

log = structlog.get_logger()

HOOK_HOST = "https://hooks.slack.com"
NOT_HERE = (
    f"The bot cannot answer here, because it is not in this conversation. {INVITE} "
    "Or ask again in a direct message to it."
)


async def warn_if_absent(api: SlackClient, directory: SlackDirectory, command: Json) -> None:
    """Tell the asker alone if the bot is not in the conversation.

    The command's response address is the only one that works without membership.
    """
    url = command.get("response_url") or ""
    if not api.trusts(url, HOOK_HOST) or await _present(directory, command["channel_id"]):
        return
    reply = {"response_type": "ephemeral", "text": NOT_HERE}
    try:
        async with api.http.post(url, json=reply, proxy=api.web.proxy, raise_for_status=True):
            pass
    except (aiohttp.ClientError, OSError) as error:
        log.warning("slack.asker_not_told", cause=type(error).__name__)


async def _present(directory: SlackDirectory, channel: str) -> bool:
    try:
        if (await directory.channels.get(channel)).get("is_member", True):
            return True
        # The bot may have been invited since that was looked up.
        directory.channels.forget(channel)
        return bool((await directory.channels.get(channel)).get("is_member", True))
    except PlatformError as error:
        return not isinstance(error, Gone)

"""Downloads the files that people attach on Discord."""

import aiohttp

from adapters.discord.connection.api import DiscordClient
from adapters.discord.connection.rest import proxy_for
from adapters.discord.errors import translated
from adapters.discord.history import READING
from adapters.discord.incoming import incoming_events
from core.chat.downloads import TRANSFER, check_size, is_hosted, read_limited
from core.chat.events import Upload
from core.chat.platform import Gone, Refused, Unavailable

FILE_HOSTS = ("https://cdn.discordapp.com", "https://media.discordapp.net")


async def download(api: DiscordClient, upload: Upload, max_bytes: int) -> bytes:
    """Fetch an attached file, and renew its address if that has expired."""
    check_size(upload, upload.size, max_bytes)
    try:
        return await _fetch(api, upload, max_bytes)
    except Gone:
        return await _fetch(api, await _renewed(api, upload), max_bytes)


async def _fetch(api: DiscordClient, upload: Upload, max_bytes: int) -> bytes:
    if not is_hosted(upload.url, (*FILE_HOSTS, api.url)):
        raise Refused(f"{upload.name} is not stored in Discord. Attach the file itself.")
    with translated():
        async with aiohttp.request(
            "GET", upload.url, proxy=proxy_for(upload.url), timeout=TRANSFER
        ) as response:
            if response.status in (403, 404):
                raise _gone(upload)
            if response.status != 200:
                raise Unavailable(f"Discord did not send {upload.name} (HTTP {response.status}).")
            data = await read_limited(response, max_bytes)
    check_size(upload, len(data), max_bytes)
    return data


async def _renewed(api: DiscordClient, upload: Upload) -> Upload:
    """Fetch the message again for a new address, since addresses are signed and expire."""
    channel, message, _ = map(int, upload.id.split("/"))
    await api.sign_in()
    with translated(READING):
        raw = await api.get_partial_messageable(channel).fetch_message(message)
    forwarded = [file for snapshot in raw.message_snapshots for file in snapshot.attachments]
    for fresh in incoming_events.uploads(raw, forwarded):
        if fresh.id == upload.id:
            return fresh
    raise _gone(upload)


def _gone(upload: Upload) -> Gone:
    return Gone(f"Discord no longer has {upload.name}.")

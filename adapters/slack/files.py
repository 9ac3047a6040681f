"""Uploads the bot's files to Slack, and downloads those that people attach."""

import contextlib

import aiohttp

from adapters.slack import incoming_events, message_payloads
from adapters.slack.api import SlackClient
from adapters.slack.errors import call, http_failure, missing_scope, unreachable
from core.chat.downloads import TRANSFER, check_size, read_limited
from core.chat.events import Address, Upload
from core.chat.platform import PlatformError, Refused
from core.chat.posts import File

FILE_HOST = "https://files.slack.com"
ALT_TEXT = 1000


async def share(api: SlackClient, address: Address, file: File, comment: str, key: str) -> str:
    """Post a file. Returns its message's id, or the file's own if Slack has yet to post it."""
    slot = await call(
        api.web.files_getUploadURLExternal(
            filename=file.name, length=len(file.data), alt_txt=file.description[:ALT_TEXT] or None
        )
    )
    try:
        async with api.http.post(
            slot["upload_url"], data=file.data, proxy=api.web.proxy, timeout=TRANSFER
        ) as response:
            if response.status != 200:
                raise http_failure(response.status, response.headers)
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(error) from None
    await call(
        api.web.files_completeUploadExternal(
            files=[{"id": slot["file_id"], "title": message_payloads.title(file.name, key)}],
            channel_id=address.channel,
            thread_ts=address.thread,
            initial_comment=comment or None,
        )
    )
    return await _message_of(api, slot["file_id"], address.channel) or str(slot["file_id"])


async def download(api: SlackClient, upload: Upload, max_bytes: int) -> bytes:
    """Fetch an attached file, from Slack's own host only."""
    if not upload.url:
        upload = incoming_events.upload((await call(api.web.files_info(file=upload.id)))["file"])
    check_size(upload, upload.size, max_bytes)
    if not api.trusts(upload.url, FILE_HOST):
        raise Refused(f"{upload.name} is not stored in Slack. Attach the file itself.")
    # aiohttp drops this header on a redirect to another host.
    headers = {"Authorization": f"Bearer {api.bot_token}"}
    try:
        async with api.http.get(
            upload.url, headers=headers, proxy=api.web.proxy, timeout=TRANSFER
        ) as response:
            return await _read(response, upload, max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(error) from None


async def _read(response: aiohttp.ClientResponse, upload: Upload, max_bytes: int) -> bytes:
    if response.status in (401, 403):
        raise missing_scope("files:read")
    if response.status != 200:
        raise http_failure(response.status, response.headers)
    data = await read_limited(response, max_bytes)
    # Slack refuses with its sign-in page and a 200. A real HTML file has the announced size.
    if response.content_type == "text/html" and len(data) != upload.size:
        raise missing_scope("files:read")
    check_size(upload, len(data), max_bytes)
    return data


async def _message_of(api: SlackClient, file: str, channel: str) -> str | None:
    # The file is posted by now, so no failure here may look like a failure to post.
    with contextlib.suppress(PlatformError):
        found = (await call(api.web.files_info(file=file))).get("file") or {}
        for channels in (found.get("shares") or {}).values():
            for shared in channels.get(channel, ()):
                return str(shared["ts"])
    return None

"""Uploads the bot's files to Slack, and downloads those that people attach."""

import asyncio
import contextlib
import io
import json
import time
from collections.abc import Sequence

import aiohttp

from adapters.slack.api import SlackClient
from adapters.slack.errors import call, http_failure, missing_scope, unreachable
from adapters.slack.incoming import incoming_events
from adapters.slack.outgoing import message_payloads
from core.chat.downloads import TRANSFER, check_size, read_limited
from core.chat.events import Address, Upload
from core.chat.platform import PlatformError, RateLimited, Refused, Unavailable
from core.chat.posts import File

FILE_HOST = "https://files.slack.com"
ALT_TEXT = 1000
POLL_PAUSES = (0, 0.1, 0.3, 0.6)
"""A file that is not shared after these is looked for later, so that its channel need not wait."""
SURELY_IMAGES = (".png", ".jpg", ".jpeg")
"""Slack may not count other pictures, such as a TIFF or an SVG, as images."""
SHARE_SECONDS = 180
UNSURE_SECONDS = 3
"""How long to wait for a file whose upload may not have been completed, before sending it again."""
NOT_YET = "Slack has yet to share the file."


async def share(
    api: SlackClient, address: Address, files: Sequence[File], comment: str, key: str
) -> str:
    """Post files as one message. Returns its id, or raises `Unavailable` until it has one."""
    uploaded = [
        {"id": await _upload(api, file), "title": message_payloads.title(file.name, key)}
        for file in files
    ]
    arguments = {
        "files": json.dumps(uploaded),
        "channel_id": address.channel,
        "thread_ts": address.thread,
        "initial_comment": comment or None,
    }
    try:
        # The SDK's own method puts the comment into the address, which a long one does not fit.
        await call(api.web.api_call("files.completeUploadExternal", data=arguments))
    except Unavailable as error:
        if not isinstance(error, RateLimited):
            api.sharing[key] = (time.monotonic(), False)
        raise
    api.sharing[key] = (time.monotonic(), True)
    for pause in POLL_PAUSES:
        await asyncio.sleep(pause)
        if message := await _message_of(api, uploaded[0]["id"], address.channel):
            end_wait(api, key, is_shared=True)
            return message
    raise Unavailable(NOT_YET)


async def _upload(api: SlackClient, file: File) -> str:
    """Hand Slack a file's bytes, which nobody sees yet. Returns the file's id."""
    # Slack takes any other file that has an alternative text, and never shares it.
    is_image = file.name.lower().endswith(SURELY_IMAGES)
    alt_text = file.description[:ALT_TEXT] if is_image else ""
    slot = await call(
        api.web.files_getUploadURLExternal(
            filename=file.name, length=len(file.data), alt_txt=alt_text or None
        )
    )
    try:
        async with api.http.post(
            slot["upload_url"], data=io.BytesIO(file.data), proxy=api.web.proxy, timeout=TRANSFER
        ) as response:
            if response.status != 200:
                raise http_failure(response.status, response.headers)
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(error) from None
    return str(slot["file_id"])


def end_wait(api: SlackClient, key: str, is_shared: bool) -> None:
    """Stop waiting for an upload, if one has this key.

    Raises `Unavailable` while it may still be shared, and `Refused` if Slack never did that.
    """
    if key not in api.sharing:
        return
    ended, is_complete = api.sharing[key]
    patience = SHARE_SECONDS if is_complete else UNSURE_SECONDS
    if not is_shared and time.monotonic() - ended < patience:
        raise Unavailable(NOT_YET)
    del api.sharing[key]
    if is_complete and not is_shared:
        raise Refused("Slack took the file but never shared it. It may not allow that kind here.")


def wait_for_earlier_run(api: SlackClient, since: float) -> None:
    """Raise `Unavailable` while Slack may yet share a file that was sent before a restart.

    Nobody knows whether that upload was completed, so after the wait it is sent again.
    """
    age = time.time() - api.clock.skew - since
    if time.monotonic() - api.made_at < age < SHARE_SECONDS:
        raise Unavailable(NOT_YET)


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
            return await _read(api, response, upload, max_bytes)
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(error) from None


async def _read(
    api: SlackClient, response: aiohttp.ClientResponse, upload: Upload, max_bytes: int
) -> bytes:
    if response.status in (401, 403):
        raise missing_scope("files:read")
    if response.status != 200:
        raise http_failure(response.status, response.headers)
    data = await read_limited(response, max_bytes)
    # Slack refuses with its sign-in page and a 200. A real HTML file has the announced size.
    if response.content_type == "text/html" and len(data) != upload.size:
        # A canvas has not. This call needs the same scope, so it fails where the download did.
        file = (await call(api.web.files_info(file=upload.id)))["file"]
        if not incoming_events.is_canvas(file):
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

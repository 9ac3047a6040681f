"""Turns Slack's errors into the core's `PlatformError`s."""

from collections.abc import Awaitable, Mapping
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from core.chat.platform import (
    BadToken,
    Gone,
    MissingPermission,
    PlatformError,
    RateLimited,
    Refused,
    Unavailable,
)

BOT_TOKEN = "SLACK_BOT_TOKEN"
APP_TOKEN = "SLACK_APP_TOKEN"
TOKEN_FIXES = {
    BOT_TOKEN: "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page.",
    APP_TOKEN: "Make an app-level token (xapp-…) with the scope connections:write on the app's "
    "Basic Information page, and turn on Socket Mode.",
}
INVITE = "Invite it there with /invite."

BAD_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
GONE = {
    "channel_not_found",
    "file_deleted",
    "file_not_found",
    "is_archived",
    "message_not_found",
    "thread_not_found",
    "user_not_found",
}
TRANSIENT = {
    "fatal_error",
    "internal_error",
    "org_login_required",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
}


class AlreadyReacted(Refused):
    """The bot's emoji is on that message already."""


class NotEnabled(Refused):
    """The app's manifest does not turn on the feature that a call needs."""


async def call(request: Awaitable[AsyncSlackResponse], token: str = BOT_TOKEN) -> Any:
    """Return the response to a Web API request, or raise a `PlatformError`.

    `token` names the setting whose token the request uses.
    """
    try:
        return await request
    except SlackApiError as error:
        # Not chained: the SDK's message repeats the whole response.
        raise _failure(error.response, token) from None
    except (aiohttp.ClientError, OSError) as error:
        raise unreachable(error) from None


def unreachable(error: Exception) -> Unavailable:
    return Unavailable(f"Slack could not be reached ({type(error).__name__}).")


def bad_token(token: str, cause: str) -> BadToken:
    return BadToken(f"Slack refused {token} ({cause}).", TOKEN_FIXES[token])


def missing_scope(scope: str) -> MissingPermission:
    return MissingPermission(
        f"The Slack app lacks the scope {scope}. "
        "Add it on the app's OAuth & Permissions page, then reinstall the app."
    )


def http_failure(status: int, headers: Mapping[str, str]) -> PlatformError:
    """Return the error for a failed upload or download, which has only an HTTP status."""
    if status == 429:
        return _rate_limited(headers)
    if status >= 500:
        return Unavailable(f"Slack is not working just now (HTTP {status}).")
    if status in (404, 410):
        return Gone(f"Slack no longer has that (HTTP {status}).")
    return Refused(f"Slack refused the request (HTTP {status}).")


def _failure(response: Any, token: str) -> PlatformError:
    body = getattr(response, "data", None)
    code = body.get("error") if isinstance(body, dict) else None
    if getattr(response, "status_code", None) == 429 or code in ("ratelimited", "rate_limited"):
        return _rate_limited(response.headers)
    if code is None or code in TRANSIENT or response.status_code >= 500:
        return Unavailable(f"Slack is not working just now ({code or 'no proper response'}).")
    if code in BAD_TOKEN or (token, code) == (APP_TOKEN, "missing_scope"):
        return bad_token(token, code)
    if code == "missing_scope":
        return missing_scope(response.get("needed") or "that this needs")
    if code == "not_in_channel":
        return MissingPermission(f"The bot is not a member of that Slack channel. {INVITE}")
    if code == "already_reacted":
        return AlreadyReacted("The bot has already added that emoji.")
    if code == "not_enabled":
        return NotEnabled("That is not turned on in the Slack app's settings.")
    if code in GONE:
        return Gone(f"Slack no longer has that, or hides it from the bot ({code}).")
    return Refused(f"Slack refused the request ({code}).")


def _rate_limited(headers: Mapping[str, str]) -> RateLimited:
    seconds = headers.get("Retry-After", "")
    return RateLimited(int(seconds) if seconds.isdecimal() else 1)

"""Turns Discord's errors into the core's `PlatformError`s."""

import contextlib
from collections.abc import Iterator

import aiohttp
import discord

from core.chat.platform import (
    BadToken,
    Gone,
    MissingPermission,
    PlatformError,
    RateLimited,
    Refused,
    Unavailable,
)

TOKEN_FIX = "Copy a new token from the application's Bot page in the Developer Portal."
INTENT_FIX = "Turn on Message Content Intent on the application's Bot page in the Developer Portal."
PERMISSION_FIX = "Grant it to the bot's role, in the settings of the server or the channel."

NO_ACCESS = 50001
NO_PERMISSION = 50013
INVALID_FORM = 50035
ARCHIVED = 50083
HAS_THREAD = 160004
NAME_BLOCKED = 200001
CAUSES = {
    30010: "the message has too many reactions",
    40005: "the file is too large",
    40058: "a forum takes no messages outside its posts",
    50007: "that person takes no direct messages from the bot",
    160005: "the thread is locked",
    160006: "the server has too many active threads",
    200000: "the server's AutoMod blocked it",
}


@contextlib.contextmanager
def translated(*permissions: str) -> Iterator[None]:
    """Raise a `PlatformError` in place of any error of the SDK or the network in the block.

    Discord does not say which permission is missing, so callers name those that they need.
    """
    try:
        yield
    except discord.LoginFailure:
        raise bad_token() from None
    except discord.RateLimited as error:
        raise RateLimited(error.retry_after) from None
    except discord.HTTPException as error:
        raise _failure(error, permissions) from None
    except discord.InvalidData:
        raise Refused("The bot does not know that kind of Discord channel.") from None
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable(f"Discord could not be reached ({type(error).__name__}).") from None


def bad_token() -> BadToken:
    return BadToken("Discord refused DISCORD_TOKEN.", TOKEN_FIX)


def lacking(*permissions: str) -> MissingPermission:
    """Return the error that names missing permissions, and says where to grant them."""
    needed = " and ".join(permissions)
    return MissingPermission(f"The bot needs {needed} in that Discord channel. {PERMISSION_FIX}")


def _failure(error: discord.HTTPException, permissions: tuple[str, ...]) -> PlatformError:
    if error.status == 429:
        seconds = error.response.headers.get("Retry-After", "")
        return RateLimited(int(seconds) if seconds.isdecimal() else 60)
    if error.status >= 500:
        return Unavailable(f"Discord is not working just now (HTTP {error.status}).")
    if error.status == 401:
        return bad_token()
    if error.status == 404:
        return Gone(f"Discord no longer has that (error {error.code}).")
    if error.code == NO_ACCESS:
        return lacking("View Channel", *permissions)
    if error.code == NO_PERMISSION and permissions:
        return lacking(*permissions)
    cause = CAUSES.get(error.code, f"error {error.code or error.status}")
    return Refused(f"Discord refused the request: {cause}.")

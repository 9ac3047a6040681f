"""Describes how each chat platform is set up: its tokens, its adapter and what `init` says.

A new platform gets its variables and an entry here, and an entry in `core/chat/platform_ids.py`.
Adapters are imported inside functions, so that a platform's SDK is loaded only if it is used.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import SecretStr

from bot.config.variables import Url, Variables, reveal, source_of
from bot.errors import UserError
from core.chat.platform import Finding, Platform
from core.chat.platform_ids import DISCORD_IDS, SLACK_IDS, PlatformIds


class PlatformVariables(Variables):
    """The platforms' part of `Environment`."""

    slack_bot_token: SecretStr | None = None
    """The Slack app's bot token, `xoxb-…`."""
    slack_app_token: SecretStr | None = None
    """The Slack app's app-level token, `xapp-…`."""
    slack_api_url: Url | None = None
    """Another address for Slack's Web API."""
    discord_token: SecretStr | None = None
    """The Discord bot's token."""
    discord_api_url: Url | None = None
    """Another address for Discord's REST API."""
    discord_gateway_url: Url | None = None
    """Another address for Discord's gateway."""


class UnusableTokens(UserError):
    """The tokens cannot work as they were given. `finding` is how `init` says so."""

    def __init__(self, message: str, finding: Finding) -> None:
        super().__init__(message)
        self.finding = finding


@dataclass(frozen=True, slots=True, kw_only=True)
class PlatformSetup:
    """What it takes to connect to one platform."""

    ids: PlatformIds
    tokens: tuple[str, ...]
    """The fields of `PlatformVariables` that hold its tokens, the bot's own first."""
    make_adapter: Callable[[PlatformVariables], Platform]
    """Builds the adapter without connecting. It may raise `UnusableTokens`."""
    instructions: Callable[[], str]
    """Returns what `init` says about getting the tokens."""
    invitation_link: Callable[[PlatformVariables], str] | None = None
    """Returns the link that adds the bot to a server, if it needs one. It may raise `BadToken`."""

    @property
    def name(self) -> str:
        return self.ids.name

    def has_bot_token(self, variables: PlatformVariables) -> bool:
        return bool(getattr(variables, self.tokens[0]))


def _make_slack(variables: PlatformVariables) -> Platform:
    bot, app = reveal(variables.slack_bot_token), reveal(variables.slack_app_token)
    if problem := _slack_token_problem(bot, app):
        fix = "Give the bot token (xoxb-…) first, and the app-level token (xapp-…) second."
        finding = Finding("Slack tokens", "one is missing, or they are mixed up", fix)
        raise UnusableTokens(problem, finding)
    from adapters.slack.platform import Slack

    return Slack(bot, app, variables.slack_api_url)


def _slack_token_problem(bot: str, app: str) -> str | None:
    if not (bot and app):
        given = "SLACK_BOT_TOKEN" if bot else "SLACK_APP_TOKEN"
        missing = "SLACK_APP_TOKEN" if bot else "SLACK_BOT_TOKEN"
        return f"{source_of(given)} sets {given} but not {missing}. Slack needs both."
    if bot.startswith("xapp-") or app.startswith("xoxb-"):
        return (
            f"{source_of('SLACK_BOT_TOKEN')}: the Slack tokens are mixed up. "
            "SLACK_BOT_TOKEN starts with xoxb-, and SLACK_APP_TOKEN with xapp-."
        )
    return None


def _slack_instructions() -> str:
    from adapters.slack.manifest import manifest

    return (
        "At https://api.slack.com/apps, choose Create New App, then From a manifest, and "
        f"paste this:\n\n{manifest()}\n"
        "Install the app, and copy the bot token (xoxb-…) from OAuth & Permissions.\n"
        "Under Basic Information, make an app-level token (xapp-…) with connections:write."
    )


def _make_discord(variables: PlatformVariables) -> Platform:
    from adapters.discord.platform import Discord

    token = reveal(variables.discord_token)
    return Discord(token, variables.discord_api_url, variables.discord_gateway_url)


def _discord_instructions() -> str:
    return (
        "At https://discord.com/developers/applications, make an application. On its Bot "
        "page, turn on Message Content Intent, then reset the token and copy it."
    )


def _discord_invitation_link(variables: PlatformVariables) -> str:
    from adapters.discord.invitation import invitation_link

    return invitation_link(reveal(variables.discord_token))


PLATFORMS = [
    PlatformSetup(
        ids=SLACK_IDS,
        tokens=("slack_bot_token", "slack_app_token"),
        make_adapter=_make_slack,
        instructions=_slack_instructions,
    ),
    PlatformSetup(
        ids=DISCORD_IDS,
        tokens=("discord_token",),
        make_adapter=_make_discord,
        instructions=_discord_instructions,
        invitation_link=_discord_invitation_link,
    ),
]
TOKENS = {platform.name: platform.tokens for platform in PLATFORMS}
_TOKEN_CHOICES = ", or ".join(" and ".join(map(str.upper, tokens)) for tokens in TOKENS.values())
NO_TOKENS = f"set {_TOKEN_CHOICES}; `threadlore init` helps"


def with_bot_token(variables: PlatformVariables) -> list[PlatformSetup]:
    """Return the platforms whose bot token is set, without loading their adapters."""
    return [platform for platform in PLATFORMS if platform.has_bot_token(variables)]


def make_platforms(environment: PlatformVariables) -> dict[str, Platform]:
    """Build the adapter of each platform for which any token is set."""
    return {
        platform.name: platform.make_adapter(environment)
        for platform in PLATFORMS
        if any(reveal(getattr(environment, token)) for token in platform.tokens)
    }

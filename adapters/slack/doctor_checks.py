"""The checks that `threadlore doctor` makes against Slack. Nothing is posted."""

from collections.abc import Sequence

from adapters.slack.api import SlackClient, bare, qualified
from adapters.slack.errors import APP_TOKEN, BOT_TOKEN, TOKEN_FIXES, NotEnabled, call
from adapters.slack.manifest import ADDED, SCOPES
from adapters.slack.outgoing import home_tab
from core.chat.dashboard import Dashboard
from core.chat.platform import Advisory, BadToken, Finding, Gone, PlatformError, Unavailable

ADD_SCOPES = "Add them on the app's OAuth & Permissions page, then reinstall the app."
UPDATE = (
    "Paste deploy/slack-manifest.yaml on the app's App Manifest page, with your own name for it. "
    "The tokens stay the same."
)
RETRY = "Check the network and SLACK_API_URL, then try again."


async def check(api: SlackClient, report_channels: Sequence[str]) -> list[Finding]:
    """Check both tokens, the scopes, the manifest and the report channels."""
    socket = await _app_token(api)
    try:
        await api.sign_in()
        signed_in = await call(api.web.auth_test())
    except PlatformError as error:
        return [_token_failure("Slack bot token", BOT_TOKEN, error), socket]
    who = f"@{signed_in.get('user')} in {signed_in.get('team')} ({qualified(signed_in['team_id'])})"
    ours = [c for c in report_channels if c.startswith(qualified("")) or ":" not in c]
    return [
        Finding("Slack bot token", who),
        socket,
        _scopes(signed_in.headers.get("x-oauth-scopes")),
        await _manifest(api, qualified(signed_in["user_id"])),
        *[await _report_channel(api, channel) for channel in ours],
    ]


async def _app_token(api: SlackClient) -> Finding:
    try:
        await api.socket_url()
    except PlatformError as error:
        return _token_failure("Slack app token", APP_TOKEN, error)
    return Finding("Slack app token", "Socket Mode is on")


def _token_failure(subject: str, token: str, error: PlatformError) -> Finding:
    if isinstance(error, BadToken):
        return Finding(subject, error.problem, error.fix)
    fix = RETRY if isinstance(error, Unavailable) else TOKEN_FIXES[token]
    return Finding(subject, str(error), fix)


def _scopes(header: str | None) -> Finding:
    if header is None:
        return Finding("Slack scopes", "not checked, because Slack did not list them")
    granted = {scope.strip() for scope in header.split(",")}
    lacking = [f"{scope} (to {use})" for scope, use in SCOPES.items() if scope not in granted]
    if lacking:
        return Finding("Slack scopes", f"missing {', '.join(lacking)}", ADD_SCOPES)
    return Finding("Slack scopes", f"all {len(SCOPES)} are granted")


async def _manifest(api: SlackClient, bot: str) -> Finding:
    """Say what a newer manifest would add.

    A bot cannot read its manifest. It can only try to publish a Home to itself, which nobody sees.
    """
    subject, added = "Slack manifest", "; ".join(ADDED)
    try:
        await home_tab.publish(api, bot, Dashboard((), "This is a check by `threadlore doctor`."))
    except NotEnabled:
        return Advisory(subject, f"the Home tab is off. The present manifest adds {added}", UPDATE)
    except PlatformError:
        unknown = "Slack did not say whether the Home tab is on"
        return Advisory(subject, f"{unknown}. Since the first release, the manifest has {added}")
    return Finding(subject, "the Home tab is on. A bot cannot check its events and shortcuts")


async def _report_channel(api: SlackClient, channel: str) -> Finding:
    subject = f"Report channel {channel}"
    try:
        found = (await call(api.web.conversations_info(channel=bare(channel))))["channel"]
    except Gone:
        fix = "Use the id from the channel's details. If it is private, /invite the bot first."
        return Finding(subject, "the bot cannot see it", fix)
    except PlatformError as error:
        return Finding(subject, str(error), RETRY if isinstance(error, Unavailable) else ADD_SCOPES)
    name = f"#{found.get('name', bare(channel))}"
    if found.get("is_archived"):
        return Finding(subject, f"{name} is archived", "Unarchive it, or name another channel.")
    if not found.get("is_member", True):
        return Finding(subject, f"the bot is not in {name}", f"Use /invite in {name} to add it.")
    return Finding(subject, f"the bot is in {name}")

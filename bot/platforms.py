"""The platforms that have tokens. A platform's SDK is loaded only if it does."""

from bot.config.environment import Environment, reveal, source_of
from bot.errors import UserError
from core.chat.platform import Platform

NO_TOKENS = "set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN; `threadlore init` helps"


def make_platforms(environment: Environment) -> dict[str, Platform]:
    platforms: dict[str, Platform] = {}
    bot, app = reveal(environment.slack_bot_token), reveal(environment.slack_app_token)
    if bot or app:
        _check_slack(bot, app)
        from adapters.slack.platform import Slack

        platforms["slack"] = Slack(bot, app, environment.slack_api_url)
    if token := reveal(environment.discord_token):
        from adapters.discord.platform import Discord

        platforms["discord"] = Discord(
            token, environment.discord_api_url, environment.discord_gateway_url
        )
    return platforms


def _check_slack(bot: str, app: str) -> None:
    if not (bot and app):
        given, missing = ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN")[:: 1 if bot else -1]
        raise UserError(f"{source_of(given)} sets {given} but not {missing}. Slack needs both.")
    if bot.startswith("xapp-") or app.startswith("xoxb-"):
        raise UserError(
            f"{source_of('SLACK_BOT_TOKEN')}: the Slack tokens are mixed up. "
            "SLACK_BOT_TOKEN starts with xoxb-, and SLACK_APP_TOKEN with xapp-."
        )

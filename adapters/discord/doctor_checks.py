"""The checks that `threadlore doctor` makes against Discord. Nothing is posted."""

from collections.abc import Sequence

import discord

from adapters.discord.connection.api import NAME, DiscordClient, qualified, snowflake
from adapters.discord.errors import INTENT_FIX, PERMISSION_FIX, translated
from adapters.discord.invitation import link_for, missing
from core.chat.platform import BadToken, Finding, PlatformError, Refused

RETRY = "Check the network and DISCORD_API_URL, then try again."
COPY_ID = "Use the id from Copy Channel ID, of a text channel that the bot's role can view."


async def check(api: DiscordClient, report_channels: Sequence[str]) -> list[Finding]:
    """Check the token, the intents, each server's permissions and the report channels."""
    try:
        return await _findings(api, [c for c in report_channels if c.startswith(f"{NAME}:")])
    except BadToken as error:
        return [Finding("Discord token", error.problem, error.fix)]
    except PlatformError as error:
        return [Finding("Discord token", str(error), RETRY)]


async def _findings(api: DiscordClient, report_channels: list[str]) -> list[Finding]:
    me = await api.sign_in()
    with translated():
        application = await api.application_info()
        servers = [await api.fetch_guild(guild.id) async for guild in api.fetch_guilds(limit=None)]
        members = {server.id: await server.fetch_member(me.id) for server in servers}
    invite = f"Open {link_for(application.id)}"
    findings = [Finding("Discord token", f"@{me.name}"), _intent(application.flags)]
    if application.interactions_endpoint_url:
        fix = "Clear Interactions Endpoint URL on the application's General Information page."
        findings.append(Finding("Discord commands", "/ask and buttons are sent elsewhere", fix))
    if not members:
        findings.append(Finding("Discord servers", "the bot is in none", invite))
    findings += [_server(member, invite) for member in members.values()]
    return findings + [await _report_channel(api, members, name) for name in report_channels]


def _intent(flags: discord.ApplicationFlags) -> Finding:
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        return Finding("Discord intents", "Message Content is on")
    return Finding("Discord intents", "Message Content is off", INTENT_FIX)


def _server(me: discord.Member, invite: str) -> Finding:
    subject, place = f"Discord server {me.guild.name}", qualified(me.guild.id)
    if lacks := missing(me.guild_permissions):
        return Finding(subject, f"{place} does not grant {', '.join(lacks)}", invite)
    return Finding(subject, f"{place} grants every permission needed")


async def _report_channel(
    api: DiscordClient, members: dict[int, discord.Member], name: str
) -> Finding:
    subject = f"Report channel {name}"
    try:
        with translated():
            channel = await api.fetch_channel(snowflake(name))
            if not isinstance(channel, discord.TextChannel):
                return Finding(subject, "it is not a text channel", COPY_ID)
            me = members[channel.guild.id]
            # Permissions can be worked out only for a channel that knows its server's roles.
            granted = (await me.guild.fetch_channel(channel.id)).permissions_for(me)
    except Refused:
        return Finding(subject, "the bot cannot see it", COPY_ID)
    if lacks := missing(granted):
        return Finding(
            subject, f"#{channel.name} does not grant {', '.join(lacks)}", PERMISSION_FIX
        )
    return Finding(subject, f"the bot can post in #{channel.name}")

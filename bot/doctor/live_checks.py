"""Checks against the operator's own accounts. Nothing is posted."""

from collections.abc import Collection

from bot.doctor.findings import Advisory, grade
from bot.doctor.history_checks import check_history
from bot.doctor.request_checks import OTHER_MODEL, UNEXPECTED, check_requests, refusal
from bot.service.health.alerts import retirement
from core.chat.clock import skew_of
from core.chat.events import Address
from core.chat.names import names_of
from core.chat.platform import Finding, Gone, Platform, PlatformError
from core.chat.platform_ids import is_group, platform_of, workspaces_in
from core.dispatch.access_settings import AccessOptions
from core.llm.claude import Claude
from core.llm.errors import ClaudeError
from core.llm.messages import Effort


async def check_models(claude: Claude, call: bool = True, effort: Effort = "low") -> list[Finding]:
    """Check that each model can use a tool and cite its result, and takes the bot's requests.

    Without `call`, it only asks whether the key is good for them, which costs nothing.
    """
    found = []
    for model in dict.fromkeys((claude.query_model, claude.index_model)):
        found.append(await _model(claude, model, call))
        if call and grade(found[-1]) != "fail":
            found += await check_requests(claude, model, effort)
    return found


async def _model(claude: Claude, model: str, call: bool) -> Finding:
    subject = f"Model {model}"
    if claude.provider.is_cloud and not call:
        return Advisory(subject, "not tried, since only a paid call can try a cloud's credentials")
    try:
        if call:
            tried = await claude.check(model)
            if not (tried.used_tool and tried.cited):
                lack = "cited nothing" if tried.used_tool else "did not use the tool"
                return Finding(subject, f"it answered, but {lack}", UNEXPECTED)
            notice = retirement(tried.lifecycle, tried.retires_on)
        else:
            notice = retirement(*await (await claude.connect()).lifecycle(model))
    except ClaudeError as error:
        return refusal(claude, subject, error)
    if notice:
        return Advisory(subject, f"it {notice}", OTHER_MODEL)
    return Finding(subject, "it used a tool and cited the result" if call else "the key works")


async def check_platform(platform: Platform, access: AccessOptions) -> list[Finding]:
    """Check a platform's tokens and permissions, then each of its ids in the settings."""
    found = await platform.check(access.report_channels)
    if found[0].fix:  # The bot's token, without which no id can be looked up.
        return found
    places = places_in(found, access.report_channels)
    found += _clock(platform)
    for person, role in _roles(access).items():
        if platform_of(person) == platform.name:
            found.append(await _person(platform, f"{role} {person}", person))
    channels = {channel for restricted in access.restricted for channel in restricted.channels}
    for channel in sorted(channels):
        if platform_of(channel) == platform.name:
            found.append(await _channel(platform, f"Restricted to {channel}", channel))
    for served in access.served:
        subject = f"Served {served.place}"
        if served.place in places:
            found.append(Finding(subject, "the bot is there"))
        elif platform_of(served.place) == platform.name:
            found.append(await _channel(platform, subject, served.place, places))
    return found + await check_history(platform, access)


def _clock(platform: Platform) -> list[Finding]:
    if not (skew := skew_of(platform)):
        return []
    way = "ahead of" if skew > 0 else "behind"
    detail = f"this machine's is {abs(skew):.0f} seconds {way} {platform.name.title()}'s"
    return [Advisory("Clock", detail, "The bot allows for that. Turn on time synchronisation.")]


def places_in(findings: list[Finding], report_channels: tuple[str, ...] = ()) -> list[str]:
    """Return the workspace or servers that a platform's check says that the bot is in.

    Findings about `report_channels` are left out, since a channel's id may look like a server's.
    """
    places = []
    for finding in findings:
        if not finding.subject.endswith(report_channels):
            places += workspaces_in(finding.detail)
    return places


def _roles(access: AccessOptions) -> dict[str, str]:
    """Map each person or group in the settings to one role. Of several, the last below wins."""
    roles = {served.owner: "Owner" for served in access.served if served.owner}
    for restricted in access.restricted:
        roles.update(dict.fromkeys(restricted.people, "Restricted for"))
    roles.update(dict.fromkeys(access.approvers, "Approver"))
    return roles


async def _person(platform: Platform, subject: str, identifier: str) -> Finding:
    if is_group(identifier):
        return await _group(platform, subject, identifier)
    fix = "Take the id out of the settings. `threadlore config` finds a person by name."
    try:
        person = await platform.person(identifier)
    except Gone:
        return Finding(subject, "there is no such person", fix)
    except PlatformError as error:
        return Finding(subject, str(error), "Try again.")
    if not person.places:
        return Finding(subject, f"{person.name} has left, or is not a member", fix)
    return Finding(subject, person.name)


async def _group(platform: Platform, subject: str, identifier: str) -> Finding:
    """Look up a user group or role. A wrong one grants nothing, so it is only a note."""
    if (names := names_of(platform)) is None:
        return Advisory(subject, "a group's id is not checked", "A wrong one grants nothing.")
    try:
        known = {group.id: group.name for group in await names.groups()}
    except PlatformError as error:
        return Advisory(subject, str(error), "Try again.")
    if identifier not in known:
        fix = "It grants nothing. `threadlore config` finds a group by its name."
        return Advisory(subject, "the bot knows no such group", fix)
    return Finding(subject, known[identifier])


async def _channel(
    platform: Platform, subject: str, identifier: str, places: Collection[str] = ()
) -> Finding:
    try:
        channel = await platform.channel(Address(platform.name, identifier.partition(":")[2]))
    except PlatformError as error:
        detail = "the bot knows no such place" if isinstance(error, Gone) else str(error)
        fix = "Its entry does nothing until the id is right and the bot can see the place."
        if places:
            fix += f" The bot is in {', '.join(places)}."
        return Finding(subject, detail, fix)
    return Finding(subject, f"the bot can see {f'#{channel.name}' if channel.name else 'it'}")

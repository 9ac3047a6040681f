"""Checks against the operator's own accounts. Nothing is posted."""

import re
from collections.abc import Collection

from bot.doctor.findings import Note
from bot.service.health.alerts import retirement
from core.chat.events import Address
from core.chat.platform import Finding, Gone, Platform, PlatformError
from core.dispatch.access_settings import AccessOptions, is_group
from core.llm.claude import Claude
from core.llm.errors import ClaudeError

OTHER_MODEL = "Set query_model or index_model in threadlore.toml to a current model."
CLAUDE_FIXES = {
    "key_refused": "Make a new key in the Claude Console, and set ANTHROPIC_API_KEY to it.",
    "no_credit": "Add credit, or raise the spend limit, in the Claude Console.",
    "no_model": OTHER_MODEL,
    "over_budget": "Try again tomorrow, or raise budget.daily_usd in threadlore.toml.",
    "rate_limited": "Try again in a minute.",
    "down": "Check the network and ANTHROPIC_BASE_URL, then try again.",
}
UNEXPECTED = "The API is not as this release expects. Upgrade Threadlore, or try another model."


async def check_models(claude: Claude, call: bool = True) -> list[Finding]:
    """Without `call`, it only asks whether the key is good for them, which costs nothing."""
    models = dict.fromkeys((claude.query_model, claude.index_model))
    return [await _model(claude, model, call) for model in models]


async def _model(claude: Claude, model: str, call: bool) -> Finding:
    subject = f"Model {model}"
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
        return Finding(subject, str(error), CLAUDE_FIXES.get(error.kind, UNEXPECTED))
    if notice:
        return Note(subject, f"it {notice}", OTHER_MODEL)
    return Finding(subject, "it used a tool and cited the result" if call else "the key works")


async def check_platform(platform: Platform, access: AccessOptions) -> list[Finding]:
    """Its tokens and permissions, then each of its ids in the settings."""
    found = await platform.check(access.report_channels)
    if found[0].fix:  # The bot's token, without which no id can be looked up.
        return found
    places = places_in(found)
    people = dict.fromkeys(access.approvers, "Approver")
    people = {one: "Restricted for" for r in access.restricted for one in r.people} | people
    people = {served.owner: "Owner" for served in access.served if served.owner} | people
    channels = {one for restricted in access.restricted for one in restricted.channels}
    for one, role in people.items():
        if one.startswith(platform.name):
            found.append(await _person(platform, f"{role} {one}", one))
    for one in sorted(channels):
        if one.startswith(platform.name):
            found.append(await _channel(platform, f"Restricted to {one}", one))
    for one in (served.place for served in access.served):
        if one in places:
            found.append(Finding(f"Served {one}", "the bot is there"))
        elif one.startswith(platform.name):
            found.append(await _channel(platform, f"Served {one}", one, places))
    return found


def places_in(findings: list[Finding]) -> list[str]:
    """The workspace or servers that a platform's check says that the bot is in."""
    about = [f.detail for f in findings if not f.subject.startswith("Report channel")]
    return [place for text in about for place in re.findall(r"slack:T\w+|discord:\d+", text)]


async def _person(platform: Platform, subject: str, one: str) -> Finding:
    if is_group(one):
        return Note(subject, "a group's id is not checked", "A wrong one grants nothing.")
    fix = f"Copy the person's id from their profile in {platform.name.title()}."
    try:
        person = await platform.person(one)
    except Gone:
        return Finding(subject, "there is no such person", fix)
    except PlatformError as error:
        return Finding(subject, str(error), "Try again.")
    if not person.places:
        return Finding(subject, f"{person.name} has left, or is not a member", fix)
    return Finding(subject, person.name)


async def _channel(
    platform: Platform, subject: str, one: str, places: Collection[str] = ()
) -> Finding:
    try:
        await platform.channel(Address(platform.name, one.partition(":")[2]))
    except PlatformError as error:
        detail = "the bot knows no such place" if isinstance(error, Gone) else str(error)
        fix = "Its entry does nothing until the id is right and the bot can see the place."
        return Finding(subject, detail, fix + f" The bot is in {', '.join(places)}." * bool(places))
    return Finding(subject, "the bot can see it")

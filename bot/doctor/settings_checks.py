"""Checks that the environment and the settings add up to a bot that can answer."""

import shlex

from bot.config.environment import Environment
from bot.config.settings import Settings
from bot.config.variables import DOTENV
from bot.doctor.findings import Advisory
from bot.platforms import NO_TOKENS, with_bot_token
from bot.service.locks import is_served
from core.chat.platform import Finding
from core.chat.platform_ids import PlatformIds, platform_of
from core.dispatch import pending_settings
from core.dispatch.desk import Desk
from core.llm.prices import has_price


def check_choices(environment: Environment, settings: Settings) -> list[Finding]:
    """Check the key, the tokens, and who and where the settings name, without the network."""
    platforms = with_bot_token(environment)
    joined = [platform.name for platform in platforms]
    found: list[Finding] = []
    if environment.secrets and DOTENV.is_file() and DOTENV.stat().st_mode & 0o044:
        found.append(
            Advisory("Secrets", "others can read .env", f"Run: chmod 600 {DOTENV.resolve()}")
        )
    if environment.has_claude:
        found.append(Finding("Models", f"{settings.query_model} and {settings.index_model}"))
        found += _unpriced(settings)
    else:
        fix = "Set ANTHROPIC_API_KEY in .env."
        found.append(Advisory("Models", "no API key, so replies are passages only", fix))
    if not joined:
        return [*found, Advisory("Platforms", "no tokens", f"To join one, {NO_TOKENS}.")]
    found.append(Finding("Platforms", f"tokens for {' and '.join(map(str.title, joined))}"))
    served = {platform_of(entry.place) for entry in settings.served}
    for platform in platforms:
        if not platform.ids.always_served and platform.name not in served:
            found.append(_nothing_served(platform.ids))
    losses = {
        "approvers": "cards are decided only at the command line",
        "report_channels": "reports and warnings are not posted",
    }
    for key, loss in losses.items():
        if not any(platform_of(named) in joined for named in getattr(settings, key)):
            detail = f"none on a platform with tokens, so {loss}"
            subject = key.replace("_", " ").capitalize()
            found.append(Advisory(subject, detail, f"Set {key} with `threadlore config`."))
    return found


def _unpriced(settings: Settings) -> list[Finding]:
    detail = "it has no price, so it counts as one of the dearest and the budgets run out early"
    fix = "Add [[budget.prices]] with model, input and output to threadlore.toml."
    return [
        Advisory(f"Model {model}", detail, fix)
        for model in dict.fromkeys((settings.query_model, settings.index_model))
        if not has_price(model, settings.budget.prices)
    ]


async def check_in_force(desk: Desk) -> list[Finding]:
    """Name each way in which the rules in force differ from what the saved settings say."""
    found: list[Finding] = []
    if is_served(desk.home) and (keys := (await pending_settings.load(desk.db)).need_restart):
        detail = f"saved, but not in force until a restart: {', '.join(keys)}"
        found.append(Advisory("Settings", detail, "Restart the service."))
    for former in desk.library.restrictions.former:
        detail = f'"{former.path}" has no entry, and stays hidden'
        fix = f"Add its [[restricted]] entry, or run: threadlore release {shlex.quote(former.path)}"
        found.append(Advisory("Restricted", detail, fix))
    for place, paths in desk.gate.still_narrowed.items():
        detail = f"{place} has no entry, and still sees only {', '.join(paths)}"
        fix = "To show it the whole folder, list it under [[served]] without paths."
        found.append(Advisory("Served", detail, fix))
    return found


def _nothing_served(ids: PlatformIds) -> Finding:
    place = f"{ids.name}:{ids.workspace_word.upper()}_ID"
    return Finding(
        f"{ids.name.title()} {ids.workspace_word}s",
        "none is served, so nobody is answered",
        f'Add [[served]] with place = "{place}" to threadlore.toml.',
    )

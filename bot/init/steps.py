"""The questions. Each answer is checked and then saved, so a second run takes up the first."""

import asyncio
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pydantic import SecretStr, ValidationError
from rich.console import Console

from bot.cli.common import print_text
from bot.config.environment import DOTENV, Environment, reveal
from bot.doctor import live_checks
from bot.doctor.findings import Note, as_text, grade
from bot.errors import UserError
from bot.init.config_writer import save_list, save_secrets, save_served
from bot.init.forecast import forecast
from bot.platforms import make_platforms
from bot.setup import Setup, load_setup
from bot.wiring import make_claude
from core.chat.platform import BadToken, Finding
from core.dispatch.access_settings import AccessOptions
from core.library.folder.preview import preview
from core.library.folder.sync.disk_scan import FolderMissing
from core.store.database import open_database

TOKENS = {"slack": ("slack_bot_token", "slack_app_token"), "discord": ("discord_token",)}


def choose_folder(given: Path | None) -> Setup:
    while given is None or not given.expanduser().is_dir():
        if given:
            print_text(f"{given} is not a folder.")
        given = Path(_ask("The shared folder", must=True))
    if DOTENV.resolve().is_relative_to(given.expanduser().resolve()):
        raise UserError(
            "This directory is in the shared folder, where anyone could read the tokens in .env. "
            "Run `threadlore init` from a directory outside it."
        )
    setup = load_setup(given)
    print_text(f"Reading {setup.folder}. Nothing leaves this machine yet.\n")
    try:
        with Console(stderr=True).status("Listing files") as status:

            def show(done: int, total: int) -> None:
                status.update(f"Read {done:,} of {total:,} files")

            found = asyncio.run(preview(setup.folder, setup.settings, show))
    except FolderMissing as cause:
        raise UserError(f"{setup.folder} cannot be read: {cause}.") from None
    print_text("\n".join(forecast(found, setup.settings)))
    return setup


def choose_key(setup: Setup) -> None:
    async def check(environment: Environment) -> list[Finding]:
        with TemporaryDirectory() as scratch:
            async with open_database(Path(scratch, "unused.db")) as db:
                claude = make_claude(replace(setup, environment=environment), db)
                found = await live_checks.check_models(claude, call=False)
                await claude.close()
        return found

    print_text("\nClaude writes the answers. Without a key, the bot replies with passages.")
    _choose_secrets(setup, ("anthropic_api_key",), lambda given: asyncio.run(check(given)))


def choose_slack(setup: Setup) -> None:
    from adapters.slack.manifest import manifest

    if not setup.environment.slack_bot_token:
        if not typer.confirm("\nConnect Slack?", default=True):
            return
        print_text(
            "At https://api.slack.com/apps, choose Create New App, then From a manifest, and "
            f"paste this:\n\n{manifest()}\n"
            "Install the app, and copy the bot token (xoxb-…) from OAuth & Permissions.\n"
            "Under Basic Information, make an app-level token (xapp-…) with connections:write."
        )
    _choose_secrets(setup, TOKENS["slack"], lambda given: _check(given, "slack", AccessOptions()))


def choose_discord(setup: Setup) -> None:
    def check(environment: Environment) -> list[Finding]:
        from adapters.discord.invitation import invitation_link

        try:
            link = invitation_link(reveal(environment.discord_token))
        except BadToken as error:
            return [Finding("Discord token", *str(error).split(". ", 1))]
        print_text(f"This link adds the bot to a server, with the permissions it needs:\n{link}")
        _ask("Press Enter once the bot is in your server")
        return _check(environment, "discord", AccessOptions())

    if not setup.environment.discord_token:
        if not typer.confirm("\nConnect Discord?", default=True):
            return
        print_text(
            "At https://discord.com/developers/applications, make an application. On its Bot "
            "page, turn on Message Content Intent, then reset the token and copy it."
        )
    served = {entry.place for entry in setup.settings.served}
    for finding in _choose_secrets(setup, TOKENS["discord"], check):
        for place in set(live_checks.places_in([finding])) - served:
            if typer.confirm(f"Let everyone in the {finding.subject} ask about the whole folder?"):
                save_served(setup.home, place)


def choose_approvers(setup: Setup) -> None:
    about = "Approvers accept or reject the rules that the bot proposes."
    _choose_ids(setup, "approvers", about, "slack:U0LEAD, discord:4711")


def choose_report_channels(setup: Setup) -> None:
    about = "The weekly report and warnings go to a report channel. Invite the bot there first."
    _choose_ids(setup, "report_channels", about, "slack:C0OPS, discord:3001")


def _choose_secrets(
    setup: Setup, names: tuple[str, ...], check: Callable[[Environment], list[Finding]]
) -> list[Finding]:
    """Returns what was found for the values that were kept."""
    while True:
        typed = {name: value for name in names if (value := _ask_secret(setup.environment, name))}
        given = setup.environment.model_copy(update={n: SecretStr(v) for n, v in typed.items()})
        if not any(getattr(given, name) for name in names):
            return []
        found = check(given)
        if _is_accepted(found):
            if typed:
                save_secrets({name.upper(): value for name, value in typed.items()})
            return found


def _ask_secret(environment: Environment, name: str) -> str:
    if os.environ.get(name.upper()):
        print_text(f"{name.upper()} comes from the environment.")
        return ""
    otherwise = "keeps the present one" if getattr(environment, name) else "skips"
    return _ask(f"{name.upper()} (Enter {otherwise})", hidden=sys.stdin.isatty())


def _choose_ids(setup: Setup, key: str, about: str, example: str) -> None:
    environment, present = setup.environment, ", ".join(getattr(setup.settings, key))
    joined = tuple(name for name in TOKENS if getattr(environment, TOKENS[name][0]))
    if not joined:
        return
    print_text(f"\n{about} Give ids, such as {example}.")
    otherwise = f"keeps {present}" if present else "skips"
    while typed := _ask(f"{key} (Enter {otherwise})").replace(",", " ").split():
        ids = [one if ":" in one else _with_platform(one) for one in typed]
        try:
            access = AccessOptions.model_validate({key: ids})
        except ValidationError as error:
            print_text(error.errors()[0]["msg"].removeprefix("Value error, ") + ".")
            continue
        found = [f for name in joined for f in _check(environment, name, access)]
        if _is_accepted([_about(one, found) for one in ids]):
            save_list(setup.home, key, ids)
            return


def _with_platform(bare: str) -> str:
    return f"discord:{bare}" if bare.isdigit() else f"slack:{bare}"


def _about(one: str, found: list[Finding]) -> Finding:
    unchecked = Note(one, "not checked, for want of a working token")
    return next((finding for finding in found if finding.subject.endswith(one)), unchecked)


def _check(environment: Environment, name: str, access: AccessOptions) -> list[Finding]:
    async def check() -> list[Finding]:
        others = [token for other in TOKENS.keys() - {name} for token in TOKENS[other]]
        try:
            platform = make_platforms(environment.model_copy(update=dict.fromkeys(others)))[name]
        except UserError:
            fix = "Give the bot token (xoxb-…) first, and the app-level token (xapp-…) second."
            return [Finding("Slack tokens", "one is missing, or they are mixed up", fix)]
        try:
            return await live_checks.check_platform(platform, access)
        finally:
            await platform.close()

    return asyncio.run(check())


def _is_accepted(found: list[Finding]) -> bool:
    print_text("\n".join(map(as_text, found)))
    has_failed = any(grade(finding) == "fail" for finding in found)
    return not has_failed or not typer.confirm("Try again? No keeps it as it is.", default=True)


def _ask(question: str, must: bool = False, hidden: bool = False) -> str:
    default = None if must else ""
    return str(typer.prompt(question, default, hide_input=hidden, show_default=False)).strip()

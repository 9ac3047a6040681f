"""Asks the questions of `init`.

Each answer is checked and then saved, so a second run goes on where the first stopped.
"""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pydantic import SecretStr, ValidationError
from rich.console import Console

from bot.cli.common import print_text
from bot.config.environment import Environment
from bot.config.variables import DOTENV
from bot.doctor import live_checks
from bot.doctor.findings import Advisory, as_text, grade
from bot.errors import UserError
from bot.init.config_writer import save_list, save_secrets, save_send_files, save_served
from bot.init.forecast import forecast
from bot.platforms import PLATFORMS, PlatformSetup, UnusableTokens, with_bot_token
from bot.setup import Setup, load_setup
from bot.wiring import make_claude
from core.chat.platform import BadToken, Finding
from core.chat.platform_ids import example_channels, example_people, with_platform
from core.dispatch.access_settings import AccessOptions
from core.library.folder.disk_scan import FolderMissing
from core.library.folder.preview import preview_folder
from core.store.database import open_database


def choose_folder(given: Path | None) -> Setup:
    """Ask for the shared folder unless one is given, and show what would be indexed."""
    while given is None or not given.expanduser().is_dir():
        if given:
            print_text(f"{given} is not a folder.")
        given = Path(_ask("The shared folder", required=True))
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

            found = asyncio.run(preview_folder(setup.folder, setup.settings.reading, show))
    except FolderMissing as cause:
        raise UserError(f"{setup.folder} cannot be read: {cause}.") from None
    print_text("\n".join(forecast(found, setup.settings)))
    return setup


def choose_key(setup: Setup) -> None:
    """Ask for the Claude API key, and check it without a paid call."""

    async def check(environment: Environment) -> list[Finding]:
        with TemporaryDirectory() as scratch:
            async with open_database(Path(scratch, "unused.db")) as db:
                claude = make_claude(replace(setup, environment=environment), db)
                found = await live_checks.check_models(claude, call=False)
                await claude.close()
        return found

    print_text("\nClaude writes the answers. Without a key, the bot replies with passages.")
    _choose_secrets(setup, ("anthropic_api_key",), lambda given: asyncio.run(check(given)))


def choose_platforms(setup: Setup) -> None:
    """Offer each chat platform in turn, and ask for its tokens."""
    for platform in PLATFORMS:
        _choose_platform(setup, platform)


def choose_approvers(setup: Setup) -> None:
    """Ask for the approvers' ids, and look each up on its platform."""
    about = "Approvers approve or reject the rules that the bot proposes."
    _choose_ids(setup, "approvers", about, example_people())


def choose_report_channels(setup: Setup) -> None:
    """Ask for the report channels' ids, and check that the bot can post in each."""
    about = "The weekly report and warnings go to a report channel. Invite the bot there first."
    _choose_ids(setup, "report_channels", about, example_channels())


def choose_send_files(setup: Setup) -> None:
    """Offer to send documents in each server and workspace whose settings leave that open."""
    entries = {entry.place: entry for entry in setup.settings.served}
    for platform in with_bot_token(setup.environment):
        for finding in _check(platform, setup.environment, AccessOptions()):
            for place in live_checks.places_in([finding]):
                entry = entries.get(place)
                is_open = entry is not None and "send_files" not in entry.model_fields_set
                if is_open or (entry is None and platform.ids.always_served):
                    _offer_send_files(
                        setup,
                        place,
                        f"{platform.name.title()} {platform.ids.workspace_word} {place}",
                    )


def _offer_send_files(setup: Setup, place: str, name: str) -> None:
    print_text("\nA file can hold more than the bot reads, such as tracked changes and authors.")
    # This question comes last and is optional, so input that ends before it means no.
    with suppress(typer.Abort):
        if typer.confirm(f"Send documents to those who ask for them in the {name}?"):
            save_send_files(setup.home, place)


def _choose_platform(setup: Setup, platform: PlatformSetup) -> None:
    if not platform.has_bot_token(setup.environment):
        if not typer.confirm(f"\nConnect {platform.name.title()}?", default=True):
            return
        print_text(platform.instructions())
    found = _choose_secrets(setup, platform.tokens, partial(_invite_and_check, platform))
    if not platform.ids.always_served:
        _choose_served(setup, found)


def _invite_and_check(platform: PlatformSetup, environment: Environment) -> list[Finding]:
    if platform.invitation_link:
        try:
            link = platform.invitation_link(environment)
        except BadToken as error:
            detail, _, fix = str(error).partition(". ")
            return [Finding(f"{platform.name.title()} token", detail, fix)]
        place = platform.ids.workspace_word
        print_text(f"This link adds the bot to a {place}, with the permissions it needs:\n{link}")
        _ask(f"Press Enter once the bot is in your {place}")
    return _check(platform, environment, AccessOptions())


def _choose_served(setup: Setup, found: list[Finding]) -> None:
    """Offer to serve each server that the bot was found in and that the settings do not list."""
    served = {entry.place for entry in setup.settings.served}
    for finding in found:
        for place in set(live_checks.places_in([finding])) - served:
            if typer.confirm(f"Let everyone in the {finding.subject} ask about the whole folder?"):
                save_served(setup.home, place)


def _choose_secrets(
    setup: Setup, names: tuple[str, ...], check: Callable[[Environment], list[Finding]]
) -> list[Finding]:
    """Ask for secrets until `check` passes, save them, and return its findings on those kept."""
    while True:
        answers = {name: _ask_secret(setup.environment, name) for name in names}
        typed = {name: value for name, value in answers.items() if value}
        given = setup.environment.model_copy(update={n: SecretStr(v) for n, v in typed.items()})
        if not any(getattr(given, name) for name in names):
            return []
        found = check(given)
        if _show_and_keep(found):
            if typed:
                save_secrets({name.upper(): value for name, value in typed.items()})
            return found


def _ask_secret(environment: Environment, name: str) -> str:
    if os.environ.get(name.upper()):
        print_text(f"{name.upper()} comes from the environment.")
        return ""
    otherwise = "keeps the present one" if getattr(environment, name) else "skips"
    return _ask(f"{name.upper()} (Enter {otherwise})", hidden=sys.stdin.isatty())


def _choose_ids(setup: Setup, key: str, about: str, examples: list[str]) -> None:
    """Ask for the ids of the setting `key` until they pass their checks, and save them."""
    platforms = with_bot_token(setup.environment)
    if not platforms:
        return
    print_text(f"\n{about} Give ids, such as {', '.join(examples)}.")
    present = ", ".join(getattr(setup.settings, key))
    otherwise = f"keeps {present}" if present else "skips"
    while True:
        typed = _ask(f"{key} (Enter {otherwise})").replace(",", " ").split()
        if not typed:
            return
        ids = [one if ":" in one else with_platform(one) for one in typed]
        try:
            access = AccessOptions.model_validate({key: ids})
        except ValidationError as error:
            print_text(error.errors()[0]["msg"].removeprefix("Value error, ") + ".")
            continue
        found = []
        for platform in platforms:
            found += _check(platform, setup.environment, access)
        if _show_and_keep([_finding_about(one, found) for one in ids]):
            save_list(setup.home, key, ids)
            return


def _finding_about(identifier: str, found: list[Finding]) -> Finding:
    for finding in found:
        if finding.subject.endswith(identifier):
            return finding
    return Advisory(identifier, "not checked, for want of a working token")


def _check(
    platform: PlatformSetup, environment: Environment, access: AccessOptions
) -> list[Finding]:
    async def check() -> list[Finding]:
        try:
            adapter = platform.make_adapter(environment)
        except UnusableTokens as error:
            return [error.finding]
        try:
            return await live_checks.check_platform(adapter, access)
        finally:
            await adapter.close()

    return asyncio.run(check())


def _show_and_keep(found: list[Finding]) -> bool:
    """Print the findings, and return whether to keep the answer. After a failure, ask."""
    print_text("\n".join(map(as_text, found)))
    has_failed = any(grade(finding) == "fail" for finding in found)
    return not has_failed or not typer.confirm("Try again? No keeps it as it is.", default=True)


def _ask(question: str, required: bool = False, hidden: bool = False) -> str:
    default = None if required else ""
    return str(typer.prompt(question, default, hide_input=hidden, show_default=False)).strip()

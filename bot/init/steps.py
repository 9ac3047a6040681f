"""Asks the questions of `init`.

Each answer is checked and then saved, so a second run goes on where the first stopped.
"""

import asyncio
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pydantic import SecretStr
from rich.console import Console

from bot.access.labels import cautions, full_label, label, labels, name_of
from bot.access.name_lookup import CHANNEL, PEOPLE, PERSON, Kinds
from bot.claude_wiring import make_claude
from bot.cli.common import print_text
from bot.config.environment import Environment
from bot.config.variables import DOTENV
from bot.doctor import live_checks
from bot.doctor.findings import Advisory, as_text, grade
from bot.errors import UserError
from bot.init.config_writer import editing, save_list, save_secrets, save_send_files, save_served
from bot.init.forecast import forecast
from bot.init.present_access import served_workspaces
from bot.init.prompts import ask, ask_names, describe, look_up, optional
from bot.platforms import PLATFORMS, PlatformSetup, UnusableTokens, with_bot_token
from bot.setup import Setup, load_setup
from core.chat.names import Named
from core.chat.platform import BadToken, Finding
from core.chat.platform_ids import platform_of
from core.dispatch.access_settings import AccessOptions
from core.library.folder.disk_scan import FolderMissing
from core.library.folder.preview import preview_folder
from core.store.database import open_database


def choose_folder(given: Path | None) -> Setup:
    """Ask for the shared folder unless one is given, and show what would be indexed."""
    while given is None or not given.expanduser().is_dir():
        if given:
            print_text(f"{given} is not a folder.")
        given = Path(ask("The shared folder", required=True))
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
        # A key that is refused is refused for every model.
        return [finding for finding in found if grade(finding) == "fail"][:1] or found

    print_text("\nClaude writes the answers. Without a key, the bot replies with passages.")
    _choose_secrets(setup, ("anthropic_api_key",), lambda given: asyncio.run(check(given)))


def choose_platforms(setup: Setup) -> None:
    """Offer each chat platform in turn, and ask for its tokens."""
    for platform in PLATFORMS:
        _choose_platform(setup, platform)


def choose_approvers(setup: Setup) -> None:
    """Ask for the approvers, and look each up on its platform."""
    about = "Approvers decide on the rules and notes that the bot proposes."
    _choose_list(setup, "approvers", PEOPLE, f"{about}\nName people or groups, as in @dana, @sam.")


def choose_report_channels(setup: Setup) -> None:
    """Ask for the report channels, and check that the bot can post in each."""
    about = "The weekly report and warnings go to a report channel."
    how = "Invite the bot there, and then name it, as in #ops."
    _choose_list(setup, "report_channels", CHANNEL, f"{about}\n{how}")


def choose_send_files(setup: Setup) -> None:
    """Offer to send documents in each server and workspace whose settings leave that open."""
    decided = {e.place for e in setup.settings.served if "send_files" in e.model_fields_set}
    for place in served_workspaces(setup):
        if place.id not in decided:
            print_text(
                "\nA file can hold more than the bot reads, such as tracked changes and authors."
            )
            with optional():
                if typer.confirm(f"Send documents to those who ask for them in {label(place)}?"):
                    save_send_files(setup.home, place.id, place.name)


def choose_owners(setup: Setup) -> None:
    """Ask who answers when the bot cannot, in each server and workspace that is served."""
    owners = {entry.place: entry.owner for entry in setup.settings.served if entry.owner}
    for place in served_workspaces(setup):
        present = describe(setup, [owners[place.id]] if place.id in owners else [], PERSON)
        print_text(
            f"\nWho answers in {label(place)} when the bot cannot?\n"
            'The button "Ask a person" notifies this owner. Name one person, as in @dana.'
        )
        with optional():
            question, platform = f"Owner (Enter {_keeps(present)})", platform_of(place.id)
            while len(chosen := ask_names(setup, question, PERSON, platform)) > 1:
                print_text("Name just one.")
            for owner in chosen:
                with editing(setup.home) as edits:
                    edits.set_owner(place, owner, *present)
                print_text("\n".join([f"ok    Owner: {label(owner)}", *cautions(owner)]))


def _choose_platform(setup: Setup, platform: PlatformSetup) -> None:
    if not platform.has_bot_token(setup.environment):
        if not typer.confirm(f"\nConnect {platform.name.title()}?", default=True):
            return
        print_text(platform.instructions())
    _choose_secrets(setup, platform.tokens, partial(_invite_and_check, platform))
    if not platform.ids.always_served:
        _choose_served(load_setup(setup.folder), platform)


def _invite_and_check(platform: PlatformSetup, environment: Environment) -> list[Finding]:
    if platform.invitation_link:
        try:
            link = platform.invitation_link(environment)
        except BadToken as error:
            detail, _, fix = str(error).partition(". ")
            return [Finding(f"{platform.name.title()} token", detail, fix)]
        place = platform.ids.workspace_word
        print_text(f"This link adds the bot to a {place}, with the permissions it needs:\n{link}")
        ask(f"Press Enter once the bot is in your {place}")
    return _check(platform, environment, AccessOptions())


def _choose_served(setup: Setup, platform: PlatformSetup) -> None:
    """Offer to serve each server that the bot is in and that the settings do not list."""
    served = {entry.place for entry in setup.settings.served}
    for place in look_up(setup, lambda lookup: lookup.workspaces(platform.name)):
        question = f"Let everyone in {label(place)} ask about all that is not restricted?"
        if place.id not in served and typer.confirm(question):
            save_served(setup.home, place.id, place.name)


def _choose_secrets(
    setup: Setup, names: tuple[str, ...], check: Callable[[Environment], list[Finding]]
) -> None:
    """Ask for secrets until `check` passes, and save them."""
    while True:
        answers = {name: _ask_secret(setup.environment, name) for name in names}
        typed = {name: value for name, value in answers.items() if value}
        given = setup.environment.model_copy(update={n: SecretStr(v) for n, v in typed.items()})
        if not any(getattr(given, name) for name in names):
            return
        if _show_and_keep(check(given)):
            if typed:
                save_secrets({name.upper(): value for name, value in typed.items()})
            return


def _ask_secret(environment: Environment, name: str) -> str:
    if os.environ.get(name.upper()):
        print_text(f"{name.upper()} comes from the environment.")
        return ""
    otherwise = "keeps the present one" if getattr(environment, name) else "skips"
    return ask(f"{name.upper()} (Enter {otherwise})", hidden=sys.stdin.isatty())


def _choose_list(setup: Setup, key: str, kinds: Kinds, about: str) -> None:
    """Ask for those whom the setting `key` lists until they pass their checks, and save them."""
    platforms = with_bot_token(setup.environment)
    if not platforms:
        return
    present = describe(setup, getattr(setup.settings, key), kinds)
    print_text(f"\n{about}{' Your answer replaces the present list.' if present else ''}")
    question = f"{key.replace('_', ' ').capitalize()} (Enter {_keeps(present)})"
    while chosen := ask_names(setup, question, kinds):
        names = {named.id: name_of(named) for named in chosen}
        access = AccessOptions.model_validate({key: list(names)})
        found = []
        for platform in platforms:
            found += _check(platform, setup.environment, access)
        if _show_and_keep([_finding_about(named, found) for named in chosen]):
            save_list(setup.home, key, list(names), names)
            return


def _keeps(present: list[Named]) -> str:
    return f"keeps {labels(present)}" if present else "skips"


def _finding_about(named: Named, found: list[Finding]) -> Finding:
    if named.name and named.kind in PEOPLE and not named.is_closed:
        return Finding("Approver", full_label(named))
    for finding in found:
        if finding.subject.endswith(named.id):
            return replace(finding, subject=finding.subject.replace(named.id, label(named)))
    return Advisory(named.id, "not checked, for want of a working token")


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
    return not has_failed or not typer.confirm(
        "Try again? If not, it is saved anyway.", default=True
    )

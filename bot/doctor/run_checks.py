"""Runs every check that can be run, whatever the earlier ones found."""

from collections.abc import AsyncIterator, Awaitable
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.access.name_lookup import CHANNEL, NameLookup
from bot.config.environment import read_environment
from bot.config.home_location import check_pair, find_folder, home_of
from bot.config.settings import Settings, read_settings
from bot.doctor import (
    folder_checks,
    home_checks,
    live_checks,
    model_checks,
    post_checks,
    settings_checks,
)
from bot.doctor.findings import Advisory, grade, without_secrets
from bot.errors import UserError
from bot.platforms import make_platforms
from bot.setup import Setup
from bot.wiring import open_desk
from core.chat.platform import Finding, Platform
from core.chat.platform_ids import example_channels
from core.store.home import Home

AGAIN = "Mend that, and run `threadlore doctor` again."


async def examine(given: Path | None, is_live: bool, post_in: str = "") -> AsyncIterator[Finding]:
    """Yield each finding as it is made.

    `is_live` adds the checks of the operator's accounts, and `post_in` test messages in a channel.
    """
    try:
        environment = read_environment()
        folder = find_folder(given, environment.threadlore_home)
        home = home_of(folder, environment.threadlore_home)
        check_pair(folder, home)
    except (UserError, OSError) as error:
        yield Finding("Set-up", str(error), f"The other checks need this. {AGAIN}")
        return
    settings = None
    try:
        settings = read_settings(home.settings, environment)
        yield Finding("Settings", str(home.settings) if home.settings.exists() else "the defaults")
    except (UserError, OSError) as error:
        yield Finding("Settings", str(error), AGAIN)
    home_finding = home_checks.check_home(home)
    yield home_finding
    yield home_checks.check_disk(home)
    database_finding = home_checks.check_database(home)
    yield database_finding
    for finding in home_checks.check_files(home):
        yield finding
    if settings is None:
        yield Advisory("Folder, models and OCR", "not checked, since they depend on the settings")
        return
    # An empty home stands in for one that is broken, absent or of an earlier format.
    with TemporaryDirectory() as scratch:
        is_usable = grade(database_finding) == "ok" and grade(home_finding) != "fail"
        setup = Setup(folder, home if is_usable else Home(Path(scratch)), environment, settings)
        async for finding in _examine_parts(setup, is_live, post_in):
            yield finding


async def _examine_parts(setup: Setup, is_live: bool, post_in: str) -> AsyncIterator[Finding]:
    settings = setup.settings
    platforms: dict[str, Platform] = {}
    for finding in settings_checks.check_choices(setup.environment, settings):
        yield finding
    try:
        platforms = make_platforms(setup.environment)
    except UserError as error:
        yield Finding("Tokens", str(error), AGAIN)
    async with open_desk(setup) as desk:
        for finding in await _guarded("Settings", settings_checks.check_in_force(desk)):
            yield finding
        library = desk.library
        check = folder_checks.check_folder(library.db, library.restrictions, settings)
        for finding in await _guarded("Folder", check):
            yield finding
        for finding in await _guarded("Embedding model", model_checks.check_search(library.search)):
            yield finding
        check = model_checks.check_ocr(library.options.ocr, library.workers, is_live)
        for finding in await _guarded("OCR", check):
            yield finding
        if is_live and desk.claude.available:
            for finding in await _guarded(
                "Models", live_checks.check_models(desk.claude, effort=settings.agent.effort)
            ):
                yield without_secrets(finding, setup.environment.secrets)
    if is_live:
        async for finding in _examine_platforms(platforms, settings, post_in):
            yield finding


async def _examine_platforms(
    platforms: dict[str, Platform], settings: Settings, post_in: str
) -> AsyncIterator[Finding]:
    if "#" in post_in:
        try:
            post_in = (await NameLookup(platforms, {}).find(post_in, CHANNEL)).id
        except UserError as error:
            yield Finding(f"Test in {post_in}", str(error), AGAIN)
            post_in = ""
    if post_in and ":" not in post_in and len(platforms) == 1:
        post_in = f"{next(iter(platforms))}:{post_in}"
    if post_in and post_in.partition(":")[0] not in platforms:
        fix = f"Give a channel as '#ops' or {example_channels()[0]}, and set its platform's tokens."
        yield Finding(f"Test in {post_in}", "that is no channel of a platform with tokens", fix)
    for name, platform in platforms.items():
        try:
            found = await _guarded(name.title(), live_checks.check_platform(platform, settings))
            if post_in.partition(":")[0] == name:
                found += await _guarded(name.title(), post_checks.check_posting(platform, post_in))
        finally:
            await platform.close()
        for finding in found:
            yield finding


async def _guarded(subject: str, check: Awaitable[list[Finding]]) -> list[Finding]:
    """Run a check, and turn an unforeseen error into a finding so that the others still run."""
    try:
        return await check
    except Exception as error:
        fix = "This is unforeseen. Upgrade Threadlore, or report this line."
        return [Finding(subject, f"the check broke off with {type(error).__name__}", fix)]

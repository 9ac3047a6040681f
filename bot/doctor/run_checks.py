"""Runs every check that can be run, whatever the earlier ones found."""

from collections.abc import AsyncIterator, Awaitable
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config.environment import read_environment
from bot.config.home_location import check_pair, find_folder, home_of
from bot.config.settings import Settings, read_settings
from bot.doctor import folder_checks, home_checks, live_checks
from bot.doctor.findings import Note, grade
from bot.errors import UserError
from bot.platforms import make_platforms
from bot.setup import Setup
from bot.wiring import open_desk
from core.chat.platform import Finding, Platform
from core.store.home import Home

AGAIN = "Mend that, and run `threadlore doctor` again."


async def examine(given: Path | None, is_live: bool) -> AsyncIterator[Finding]:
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
    yield (place := home_checks.check_home(home))
    yield home_checks.check_disk(home)
    yield (database := home_checks.check_database(home))
    if settings is None:
        yield Note("Folder, models and OCR", "not checked, since they depend on the settings")
        return
    # An empty home stands in for one that is broken, absent or of an earlier format.
    with TemporaryDirectory() as scratch:
        is_usable = grade(database) == "ok" and grade(place) != "fail"
        setup = Setup(folder, home if is_usable else Home(Path(scratch)), environment, settings)
        async for finding in _examine_parts(setup, is_live):
            yield finding


async def _examine_parts(setup: Setup, is_live: bool) -> AsyncIterator[Finding]:
    settings, platforms = setup.settings, {}
    for finding in folder_checks.check_choices(setup.environment, settings):
        yield finding
    try:
        platforms = make_platforms(setup.environment)
    except UserError as error:
        yield Finding("Tokens", str(error), AGAIN)
    async with open_desk(setup) as desk:
        for finding in await _surviving(
            "Folder", folder_checks.check_folder(desk.library, settings)
        ):
            yield finding
        for finding in await _surviving(
            "Embedding model", folder_checks.check_search(desk.library)
        ):
            yield finding
        for finding in await _surviving("OCR", folder_checks.check_ocr(desk.library, is_live)):
            yield finding
        if is_live and desk.claude.available:
            for finding in await _surviving("Models", live_checks.check_models(desk.claude)):
                yield finding
    for platform in platforms.values() if is_live else ():
        for finding in await _surviving(platform.name.title(), _platform(platform, settings)):
            yield finding


async def _platform(platform: Platform, settings: Settings) -> list[Finding]:
    try:
        return await live_checks.check_platform(platform, settings)
    finally:
        await platform.close()


async def _surviving(subject: str, check: Awaitable[list[Finding]]) -> list[Finding]:
    try:
        return await check
    except Exception as error:
        fix = "This is unforeseen. Upgrade Threadlore, or report this line."
        return [Finding(subject, f"the check broke off with {type(error).__name__}", fix)]

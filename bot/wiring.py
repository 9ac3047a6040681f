"""Builds the core from a set-up."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial

from bot.config.environment import read_environment
from bot.config.settings import Settings, parse_settings
from bot.config.variables import reveal
from bot.errors import UserError
from bot.platforms import PLATFORMS
from bot.service import locks
from bot.setup import Setup
from core.agent.agent import Agent
from core.chat.platform import Platform
from core.dispatch import served_places
from core.dispatch.access_gate import Gate
from core.dispatch.channel_history import confirmation
from core.dispatch.desk import Desk
from core.learning import erasure
from core.library.folder.named_folders import FolderCollision
from core.library.history.messages import ChannelMessage
from core.library.library import open_library
from core.llm.claude import Claude
from core.llm.ledger import Ledger
from core.memory.memory import Memory
from core.store.database import Database, open_database
from core.store.home import Home


@asynccontextmanager
async def open_desk(
    setup: Setup, platforms: Mapping[str, Platform] | None = None
) -> AsyncIterator[Desk]:
    """Open the database, the library and the model client, and yield all parts as a `Desk`.

    This neither syncs the folder nor takes a lock, so it works beside a running service.
    """
    settings, home = setup.settings, setup.home
    async with AsyncExitStack() as stack:
        db = await stack.enter_async_context(open_database(home.database))
        restricted = [entry.path for entry in settings.restricted]
        with explaining_collisions(home):
            library = await stack.enter_async_context(
                open_library(setup.folder, home, db, settings, restricted, settings.chat.base_url)
            )
        claude = make_claude(setup, db)
        stack.push_async_callback(claude.close)
        desk = Desk(
            db=db,
            home=home,
            library=library,
            claude=claude,
            agent=Agent(library, claude, settings.agent),
            memory=Memory(library, claude, home, settings.memory),
            gate=Gate(settings, library.restrictions),
            options=settings.chat,
            platforms=platforms or {},
        )
        await apply_settings(desk, settings)
        confirm = partial(_confirm_messages, setup, desk)
        library.history.verifier = partial(confirmation.by_platform, confirm)
        yield desk


async def _confirm_messages(
    setup: Setup, desk: Desk, name: str, messages: Sequence[ChannelMessage]
) -> bool:
    """Ask a platform about messages from outside the service.

    Without its tokens nobody can be asked at any time, so what the service last stored holds.
    """
    for described in PLATFORMS:
        tokens = [reveal(getattr(setup.environment, token)) for token in described.tokens]
        if described.name == name and all(tokens):
            platform = described.make_adapter(setup.environment)
            try:
                history = desk.library.history
                return await confirmation.without_listening(history, desk.gate, platform, messages)
            finally:
                await platform.close()
                await _index_changes(desk)
    return True


async def _index_changes(desk: Desk) -> None:
    """Make a conversation that has changed searchable again, unless a running service does."""
    if await desk.library.catalog.has_unindexed_changes():
        with locks.try_lock(desk.home, locks.INDEX) as held:
            if held:
                await desk.library.search.sync_keywords()


@contextmanager
def explaining_collisions(home: Home) -> Iterator[None]:
    """Turn a collision of folders into an error that names the settings' file."""
    try:
        yield
    except FolderCollision as error:
        raise UserError(f"{home.settings}: [[folders]]: {error}") from None


async def apply_settings(desk: Desk, settings: Settings) -> None:
    """Put into force the settings that need no restart: access, approvers, channels and budgets."""
    last_served = await served_places.record(desk.db, served_places.paths_of(settings.served))
    is_news = await desk.library.restrictions.follow(settings.grants)
    desk.gate.follow(settings, last_served)
    desk.claude.ledger.set_limits(settings.budget, settings.questions_per_hour, _caps(settings))
    if is_news:
        await erasure.lost(desk.library, desk.home)


async def apply_saved_settings(desk: Desk) -> None:
    """Follow an edit of the settings in a command that stays open. A broken file is passed over."""
    with suppress(UserError, OSError):
        saved = desk.home.settings.read_bytes()
        await apply_settings(desk, parse_settings(saved, desk.home.settings, read_environment()))


def make_claude(setup: Setup, db: Database) -> Claude:
    """Make the Claude client, with a ledger that enforces the budgets in the settings."""
    settings, environment = setup.settings, setup.environment
    return Claude(
        reveal(environment.anthropic_api_key),
        environment.anthropic_base_url,
        settings.query_model,
        settings.index_model,
        Ledger(db, settings.budget, settings.questions_per_hour, _caps(settings)),
        provider=environment.claude_provider,
    )


def _caps(settings: Settings) -> dict[str, float]:
    return {s.place: s.daily_usd for s in settings.served if s.daily_usd is not None}

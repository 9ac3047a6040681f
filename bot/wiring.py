"""Builds the core from a set-up."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from bot.claude_wiring import apply_budgets, make_claude
from bot.config.environment import read_environment
from bot.config.settings import Settings, parse_settings
from bot.config.variables import reveal
from bot.errors import UserError
from bot.library_wiring import apply_access, open_library_and_gate
from bot.platforms import PLATFORMS
from bot.service import locks
from bot.setup import Setup
from core.agent.agent import Agent
from core.chat.platform import Platform
from core.dispatch.channel_history import confirmation
from core.dispatch.desk import Desk
from core.library.history.messages import ChannelMessage
from core.memory.memory import Memory


@asynccontextmanager
async def open_desk(
    setup: Setup, platforms: Mapping[str, Platform] | None = None
) -> AsyncIterator[Desk]:
    """Open the database, the library and the model client, and yield all parts as a `Desk`.

    This neither syncs the folder nor takes a lock, so it works beside a running service.
    """
    settings, home = setup.settings, setup.home
    async with AsyncExitStack() as stack:
        library, gate = await stack.enter_async_context(open_library_and_gate(setup))
        claude = make_claude(setup, library.db)
        stack.push_async_callback(claude.close)
        desk = Desk(
            db=library.db,
            home=home,
            library=library,
            claude=claude,
            agent=Agent(library, claude, settings.agent),
            memory=Memory(library, claude, home, settings.memory),
            gate=gate,
            options=settings.chat,
            platforms=platforms or {},
        )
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


async def apply_settings(desk: Desk, settings: Settings) -> None:
    """Put into force the settings that need no restart: access, approvers, channels and budgets."""
    apply_budgets(desk.claude.ledger, settings)
    await apply_access(desk.library, desk.gate, desk.home, settings)


async def apply_saved_settings(desk: Desk) -> None:
    """Follow an edit of the settings in a command that stays open. A broken file is passed over."""
    with suppress(UserError, OSError):
        saved = desk.home.settings.read_bytes()
        await apply_settings(desk, parse_settings(saved, desk.home.settings, read_environment()))

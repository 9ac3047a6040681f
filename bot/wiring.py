"""Builds the core from a set-up."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from bot.config.variables import reveal
from bot.setup import Setup
from core.agent.agent import Agent
from core.chat.platform import Platform
from core.dispatch.access_gate import Gate
from core.dispatch.desk import Desk
from core.library.library import open_library
from core.llm.claude import Claude
from core.llm.ledger import Ledger
from core.memory.memory import Memory
from core.store.database import Database, open_database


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
        library = await stack.enter_async_context(
            open_library(setup.folder, home, db, settings, restricted)
        )
        claude = make_claude(setup, db)
        stack.push_async_callback(claude.close)
        yield Desk(
            db=db,
            home=home,
            library=library,
            claude=claude,
            agent=Agent(library, claude, settings.agent),
            memory=Memory(library, claude, home, settings.memory),
            gate=Gate(settings),
            options=settings.chat,
            platforms=platforms or {},
        )


def make_claude(setup: Setup, db: Database) -> Claude:
    """Make the Claude client, with a ledger that enforces the budgets in the settings."""
    settings, environment = setup.settings, setup.environment
    caps = {s.place: s.daily_usd for s in settings.served if s.daily_usd is not None}
    return Claude(
        reveal(environment.anthropic_api_key),
        environment.anthropic_base_url,
        settings.query_model,
        settings.index_model,
        Ledger(db, settings.budget, settings.questions_per_hour, caps),
        provider=environment.claude_provider,
    )

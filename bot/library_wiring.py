"""Opens the library under the access settings, for commands that need no agent and no memory.

`wiring` builds the rest on top of this. Keep its imports out of here, since they double a start.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from bot.config.settings import Settings
from bot.errors import UserError
from bot.setup import Setup
from core.dispatch import served_places
from core.dispatch.access_gate import Gate
from core.library.folder.named_folders import FolderCollision
from core.library.library import Library, open_library
from core.store.database import open_database
from core.store.home import Home


@asynccontextmanager
async def open_library_and_gate(setup: Setup) -> AsyncIterator[tuple[Library, Gate]]:
    """Open the database and the library, and put the access settings into force.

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
        gate = Gate(settings, library.restrictions)
        await apply_access(library, gate, home, settings)
        yield library, gate


async def apply_access(library: Library, gate: Gate, home: Home, settings: Settings) -> None:
    """Put into force who may see what, and erase what rested on documents that are hidden now."""
    is_news = await library.restrictions.follow(settings.grants)
    last_served = await served_places.record(library.db, served_places.paths_of(settings.served))
    gate.follow(settings, last_served)
    if is_news:
        # Imported here, since it brings the whole review along and is seldom needed.
        from core.learning import erasure

        await erasure.lost(library, home)


@contextmanager
def explaining_collisions(home: Home) -> Iterator[None]:
    """Turn a collision of folders into an error that names the settings' file."""
    try:
        yield
    except FolderCollision as error:
        raise UserError(f"{home.settings}: [[folders]]: {error}") from None

import shutil
import sqlite3
from contextlib import closing

from bot.service.index_sync import sync_index
from bot.setup import load_setup
from bot.wiring import open_desk
from core.access import Scope
from core.chat import sessions
from core.memory.history.outdated_replies import mark_outdated_turns
from tests.core.library.readers.files import pdf
from tests.core.store.stored_home import HOMES, SESSION
from tests.process import QUICK

SHIFTED = "Salary | 2,500.00 | 3,600.00"


async def test_a_first_release_reply_outlives_a_new_reading_of_its_table(
    folder, home, monkeypatch, thread_workers
):
    """The first release made this home with `query` and `index`, and dropped an empty cell."""
    with closing(sqlite3.connect(home.database)) as connection:
        connection.executescript((HOMES / "statement-format-9.sql").read_text(encoding="utf-8"))
        assert connection.execute("SELECT quote FROM quotes").fetchall() == [(SHIFTED,)]
    home.settings.write_text(QUICK)
    shutil.copy(HOMES / "statement.pdf", folder)
    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    async with open_desk(load_setup(folder)) as desk:

        async def marks():
            await desk.memory.maintain_once(thorough=True)
            turns = await sessions.turns(desk.db, f"terminal:{SESSION}")
            _, answer = await mark_outdated_turns(desk.db, Scope(), turns)
            return await desk.db.value("SELECT standing FROM replies"), answer.outdated

        await sync_index(desk.library, desk.home)
        assert await marks() == ("", False)
        await desk.library.indexer.check_layouts()
        [passage] = await desk.db.rows("SELECT * FROM passages")
        assert "Salary |  | 2,500.00" in passage["text"] and not passage["is_provisional"]
        assert await marks() == ("", False)

        (folder / "statement.pdf").write_bytes(pdf([(72, 72, "The account is closed.")]))
        await desk.library.indexer.sync()
        assert await marks() == ("outdated", True)

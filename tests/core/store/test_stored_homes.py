import sqlite3
from contextlib import closing

import pytest

from bot.service.index_sync import sync_index
from bot.setup import load_setup
from bot.wiring import open_desk
from core.access import Scope
from core.cards import approved_rules
from core.chat import sessions
from core.memory.cache import cached_answers
from core.memory.history import exchanges
from core.memory.wiki import claims
from core.store.migrate import current_format, migrate
from tests.core.store.stored_home import CARD, FACT, HOMES, QUESTION, SESSION, fill
from tests.process import QUICK

FIRST_RELEASED = 9
STORED = sorted(HOMES.glob("format-*.sql"))


def test_the_first_and_the_present_format_have_a_stored_home():
    needed = {f"format-{number}.sql" for number in (FIRST_RELEASED, current_format())}
    lacking = needed - {file.name for file in STORED}
    assert not lacking, "Run: python -m tests.core.store.stored_home"


@pytest.mark.parametrize("dump", STORED, ids=lambda file: file.stem)
async def test_a_stored_home_opens_whole(dump, folder, home, tmp_path, monkeypatch, thread_workers):
    with closing(sqlite3.connect(home.database)) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    home.settings.write_text(QUICK)
    fill(folder)
    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    async with open_desk(load_setup(folder)) as desk:
        await sync_index(desk.library, desk.home)
        db, scope = desk.db, Scope()
        assert [t.text for t in await sessions.turns(db, f"terminal:{SESSION}")] == [
            QUESTION,
            (await exchanges.latest(db, Scope(f"terminal:{SESSION}"))).answer.text,
        ]
        stamp = (await desk.memory.brief(scope, QUESTION)).stamp
        repeat = await cached_answers.recall(desk.library, scope, QUESTION, stamp)
        assert [(c.path, c.quote) for c in repeat.answer.citations] == [("leave.md", FACT)]
        [claim] = await claims.every(db, scope)
        assert (claim.text, claim.citations[0].path) == (FACT, "leave.md")
        assert await approved_rules.in_force(db, scope) == [CARD]
        assert await db.rows("PRAGMA foreign_key_check") == []

    migrate(tmp_path / "new.db")
    assert schema(home.database) == schema(tmp_path / "new.db"), "A released migration was edited"


def schema(path):
    with closing(sqlite3.connect(path)) as connection:
        return set(connection.execute("SELECT name, sql FROM sqlite_schema"))

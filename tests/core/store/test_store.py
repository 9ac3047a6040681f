import asyncio
import sqlite3
from contextlib import closing

import pytest

from core.store import jobs
from core.store.migrate import NewerHome, migrate
from core.store.state import get_state, set_state


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def steps(tmp_path):
    (steps := tmp_path / "steps").mkdir()
    (steps / "0001_a.sql").write_text("CREATE TABLE a (x); INSERT INTO a VALUES (1);")
    return steps


def test_a_migration_takes_a_backup_first(home, steps):
    migrate(home.database, steps)
    (steps / "0002_b.sql").write_text("UPDATE a SET x = 2;")
    migrate(home.database, steps)
    assert query(home.database, "SELECT x FROM a") == [(2,)]
    assert query(f"{home.database}.format-1", "SELECT x FROM a") == [(1,)]


def test_a_migration_that_fails_changes_nothing(home, steps):
    migrate(home.database, steps)
    (steps / "0002_b.sql").write_text("UPDATE a SET x = 2; UPDATE missing SET y = 1;")
    with pytest.raises(sqlite3.OperationalError):
        migrate(home.database, steps)
    assert query(home.database, "SELECT x, user_version FROM a, pragma_user_version") == [(1, 1)]


def test_a_newer_home_is_refused(home, steps):
    migrate(home.database)
    with pytest.raises(NewerHome, match="Upgrade Threadlore"):
        migrate(home.database, steps)


async def test_a_cancelled_transaction_leaves_nothing(db):
    written = asyncio.Event()

    async def write():
        async with db.transaction() as tx:
            await set_state(tx, "half", 1)
            written.set()
            await asyncio.Event().wait()

    task = asyncio.create_task(write())
    await written.wait()
    task.cancel()
    await set_state(db, "next", 2)
    assert (await get_state(db, "half"), await get_state(db, "next")) == (None, 2)


async def test_a_long_read_is_whole_and_holds_up_no_short_one(db):
    counting = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ?) SELECT max(i) FROM n"
    finished = []

    async def count(to):
        finished.append(await db.value(counting, to))

    await asyncio.gather(count(1_000_000), count(3))
    assert finished == [3, 1_000_000]
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        await db.rows("DELETE FROM state")


async def test_a_job_stays_until_it_is_finished(db):
    await jobs.queue_job(db, "kind", {"a": 1})
    first, again = await jobs.take_job(db, "kind"), await jobs.take_job(db, "kind")
    assert (first.payload, first.attempts, again.attempts) == ({"a": 1}, 1, 2)
    await jobs.postpone_job(db, again, 60)
    assert await jobs.take_job(db, "kind") is None
    await jobs.finish_job(db, first.id)
    assert not await jobs.is_waiting(db, first.id)

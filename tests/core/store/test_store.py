import asyncio
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from core.store import jobs, loop_connections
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


@pytest.mark.parametrize("is_small", [False, True])
async def test_a_cancelled_transaction_leaves_nothing(db, is_small):
    written = asyncio.Event()

    async def write():
        async with db.transaction(is_small) as tx:
            await set_state(tx, "half", 1)
            assert (await get_state(tx, "half"), await get_state(db, "half")) == (1, None)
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


async def test_a_large_row_is_read_on_a_thread(db, monkeypatch):
    await set_state(db, "small", "x")
    await set_state(db, "large", "x" * 2 * loop_connections.LONGEST_ROW)
    monkeypatch.setattr(loop_connections, "LOOP_SECONDS", 600)
    with patch.object(db, "rows_on_thread", wraps=db.rows_on_thread) as on_thread:
        assert (await get_state(db, "small"), on_thread.call_count) == ("x", 0)
        assert (set(await get_state(db, "large")), on_thread.call_count) == ({"x"}, 1)


async def test_a_series_of_short_reads_gives_way(db):
    other = asyncio.create_task(asyncio.sleep(0))
    for _ in range(100_000):
        await db.value("SELECT 1")
        if other.done():
            break
    assert other.done()


@pytest.mark.parametrize("seconds", [-1, 0.00002, 10])
async def test_a_write_happens_once_wherever_it_is_interrupted(db, monkeypatch, seconds):
    monkeypatch.setattr(loop_connections, "LOOP_SECONDS", seconds)
    await db.execute("CREATE TABLE t (x)")
    insert = "INSERT INTO t SELECT value FROM json_each(?) RETURNING x"
    for size in range(120):
        assert len(await db.execute(insert, str([size] * size))) == size
    counts = await db.rows("SELECT x, count(*) FROM t GROUP BY x")
    assert [tuple(row) for row in counts] == [(size, size) for size in range(1, 120)]


async def test_a_write_that_is_large_wrong_or_locked_out_behaves_like_any(db, home):
    await set_state(db, "large", "x" * 2 * loop_connections.LONGEST_ROW)
    assert len(await get_state(db, "large")) == 2 * loop_connections.LONGEST_ROW
    with pytest.raises(sqlite3.IntegrityError):
        await db.execute("INSERT INTO state VALUES ('new', '1'), ('large', '1')")
    with closing(sqlite3.connect(home.database, timeout=0)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = asyncio.create_task(set_state(db, "late", 1))
        assert not (await asyncio.wait([waiting], timeout=0.05))[0]
        other.rollback()
    await waiting
    assert (await get_state(db, "new"), await get_state(db, "late")) == (None, 1)


async def test_a_small_transaction_takes_a_large_row_and_waits_for_another_process(db, home):
    async def write(name, value):
        async with db.transaction(is_small=True) as tx:
            await set_state(tx, name, value)

    await write("large", "x" * 2 * loop_connections.LONGEST_ROW)
    assert len(await get_state(db, "large")) == 2 * loop_connections.LONGEST_ROW
    with closing(sqlite3.connect(home.database, timeout=0)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = asyncio.create_task(write("late", 1))
        assert not (await asyncio.wait([waiting], timeout=0.05))[0]
        other.rollback()
    await waiting
    assert await get_state(db, "late") == 1


async def test_the_log_stays_short_under_nothing_but_short_writes(db, home):
    for number in range(4000):
        await set_state(db, "count", number)
    pages = home.database.with_name(f"{home.database.name}-wal").stat().st_size / 4096
    assert pages < 2000


async def test_a_job_stays_until_it_is_finished(db):
    await jobs.queue_job(db, "kind", {"a": 1})
    first, again = await jobs.take_job(db, "kind"), await jobs.take_job(db, "kind")
    assert (first.payload, first.attempts, again.attempts) == ({"a": 1}, 1, 2)
    await jobs.postpone_job(db, again, 60)
    assert await jobs.take_job(db, "kind") is None
    await jobs.finish_job(db, first.id)
    assert not await jobs.is_waiting(db, first.id)


@pytest.mark.parametrize("times", [1, 4000])
async def test_a_value_of_any_size_is_written_and_read_in_place(db, times):
    data = bytes(range(256)) * times
    async with db.transaction() as tx:
        await tx.execute("CREATE TABLE parcels (data BLOB)")
        await tx.execute("INSERT INTO parcels VALUES (zeroblob(?))", len(data))
        await tx.write_blob("parcels", "data", 1, data)
    assert await db.read_blob("parcels", "data", 1) == data
    await db.execute("DELETE FROM parcels")
    assert [await db.read_blob("parcels", "data", 1) for _ in range(2)] == [None, None]

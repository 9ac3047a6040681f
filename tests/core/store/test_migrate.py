import sqlite3

import pytest

from core.store.migrate import migrate
from tests.core.store.test_store import query


def test_an_upgrade_over_several_formats_happens_whole_or_not_at_all(home, tmp_path):
    (steps := tmp_path / "steps").mkdir()
    (steps / "0001_a.sql").write_text("CREATE TABLE a (x); INSERT INTO a VALUES (1); -- first")
    migrate(home.database, steps)
    (steps / "0002_b.sql").write_text("UPDATE a SET x = x * 10; -- second")
    (steps / "0003_c.sql").write_text("UPDATE missing SET y = 1;")
    state = "SELECT x, user_version FROM a, pragma_user_version"
    with pytest.raises(sqlite3.OperationalError):
        migrate(home.database, steps)
    assert query(home.database, state) == [(1, 1)]

    (steps / "0003_c.sql").write_text("UPDATE a SET x = x + 1;")
    migrate(home.database, steps)
    assert query(home.database, state) == [(11, 3)]
    assert query(f"{home.database}.format-1", state) == [(1, 1)]

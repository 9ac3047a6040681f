import gc
import logging
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from bot.logs import start_logs
from core.library.workers import usable_cores
from core.store.database import open_database
from core.store.home import Home
from core.store.migrate import migrate

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
OURS = (
    "ANTHROPIC_",
    "SLACK_",
    "DISCORD_",
    "THREADLORE_",
    "OCR_",
    "AWS_",
    "AZURE_",
    "CLOUD",
    "RCLONE_",
    "SSL_CERT_",
)
SITE = Path(__file__).with_name("site")

# The suite imports every dependency, and the collector would go through them all time and again.
gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a timer or another process."""
    return usable_cores() + 1


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def no_real_accounts(monkeypatch, tmp_path):
    """No test sees the developer's keys, `.env`, homes, drives, proxies or certificates."""
    for name in list(os.environ):
        if name.startswith(OURS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("RCLONE_CONFIG", os.devnull)
    # Every client would read the system's certificates, which takes longer than most tests.
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "certificates"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def even_priority(monkeypatch):
    """Workers do not lower their priority, or they would starve beside the other tests."""
    monkeypatch.setenv("PYTHONPATH", str(SITE), prepend=os.pathsep)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "threadlore.db"
    migrate(path)
    return path


@pytest.fixture(autouse=True)
def migrated_once(monkeypatch, empty_database):
    """A new database is a copy of one that has been through the migrations."""

    def copy_and_migrate(path):
        with FileLock(f"{path}.migrating"):
            if not path.exists():
                shutil.copyfile(empty_database, path)
        migrate(path)

    monkeypatch.setattr("core.store.database.migrate", copy_and_migrate)


@pytest.fixture(autouse=True)
def logs():
    start_logs(logging.INFO, [])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "share").mkdir()
    return tmp_path / "share"


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return Home(tmp_path / "home")


@pytest.fixture
async def db(home):
    async with open_database(home.database) as database:
        yield database

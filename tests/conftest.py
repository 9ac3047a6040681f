import logging
import os

import pytest
from hypothesis import settings

from bot.logs import start_logs
from core.store.database import open_database
from core.store.home import Home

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
)


@pytest.fixture(autouse=True)
def no_real_accounts(monkeypatch, tmp_path):
    """No test sees the developer's keys, `.env`, homes, drives or proxies."""
    for name in list(os.environ):
        if name.startswith(OURS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("RCLONE_CONFIG", os.devnull)
    monkeypatch.chdir(tmp_path)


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

"""A drive on loopback: the real rclone, serving a folder over WebDAV and refusing every write."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

RCLONE = shutil.which("rclone")
WITHOUT = "rclone is not installed, so drives are not tested"
PASSWORD = "otter-4417"
OBSCURED = "Fssr9aKFGu0Da6RLYpBv1HZ_i60y-A1mMiE"
"""What `rclone obscure` gave for the password."""


class Drive:
    """Write files into `folder`. With `environment` set, rclone knows them as `team:`."""

    def __init__(self, folder):
        self.folder, self.address = folder, "127.0.0.1:0"
        folder.mkdir(exist_ok=True)
        self._log = Path(tempfile.mkdtemp(dir=folder.parent), "webdav.log")
        self._edits = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._log.write_text("")
        flags = ["--read-only", "--dir-cache-time=0s", "-v", f"--log-file={self._log}"]
        flags += [f"--addr={self.address}", "--user=bot", f"--pass={PASSWORD}"]
        command = [RCLONE, "serve", "webdav", f"--config={os.devnull}", *flags, self.folder]
        self._process = subprocess.Popen(command)
        while not (started := re.search(r"http://(127\.0\.0\.1:\d+)", self._log.read_text())):
            assert self._process.poll() is None, self._log.read_text()
            time.sleep(0.01)
        self.address = started[1]

    def stop(self):
        self._process.kill()
        self._process.wait()

    @property
    def url(self):
        return f"http://{self.address}"

    @property
    def environment(self):
        remote = {"TYPE": "webdav", "URL": self.url, "USER": "bot", "PASS": OBSCURED}
        own = {f"RCLONE_CONFIG_TEAM_{key}": value for key, value in remote.items()}
        return own | {"RCLONE_CONFIG": os.devnull, "RCLONE_LOW_LEVEL_RETRIES": "1"}

    def write(self, files):
        """Write or, for None, delete files. Each seems to have been saved a while ago."""
        for path, data in files.items():
            file = self.folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                file.unlink()
                continue
            file.write_bytes(data.encode() if isinstance(data, str) else data)
            self._edits += 1
            os.utime(file, (1_700_000_000 + 60 * self._edits,) * 2)

    def requests(self):
        """The method and path of each request since this was last called."""
        logged = re.findall(r"INFO +: /?(.*): ([A-Z]+) from", self._log.read_text())
        self._log.write_text("")
        return [(method, path) for path, method in logged]


@pytest.fixture
def drive(tmp_path, monkeypatch):
    if RCLONE is None:
        pytest.skip(WITHOUT)
    with Drive(tmp_path / "drive") as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def far(request, tmp_path):
    """An entry's keys, and where its files are kept: on a drive, or without rclone in a folder."""
    if RCLONE:
        return {"remote": "team:"}, request.getfixturevalue("drive").folder
    (tmp_path / "far").mkdir()
    return {"path": str(tmp_path / "far")}, tmp_path / "far"

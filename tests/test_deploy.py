import configparser
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
import yaml

from bot.service.platform_connection import FINISH_SECONDS, FLUSH_SECONDS

DEPLOY = Path(__file__).parents[1] / "deploy"


def test_a_stop_leaves_time_to_finish_and_restarts_stay_under_discords_limit():
    unit = configparser.ConfigParser(strict=False)
    unit.read(DEPLOY / "threadlore.service")
    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["threadlore"]
    assert unit.getint("Service", "TimeoutStopSec") > FINISH_SECONDS + FLUSH_SECONDS
    assert int(compose["stop_grace_period"].removesuffix("s")) > FINISH_SECONDS + FLUSH_SECONDS
    assert 86400 / unit.getint("Service", "RestartSec") < 1000


@pytest.fixture
def enter(tmp_path):
    """Starts the container's entry point, before a `threadlore` that prints its arguments."""
    (tmp_path / "threadlore").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "threadlore").chmod(0o755)
    environment = {"THREADLORE_HOME": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda *words: subprocess.Popen(
        ["sh", DEPLOY / "entrypoint.sh", *words], env=environment, **pipes
    )


def test_the_entry_point_holds_back_only_a_quick_restart(enter, tmp_path):
    assert enter("run", "/share").communicate() == ("run /share\n", "")
    assert enter("doctor").communicate() == ("doctor\n", "")
    again = enter("run", "/share")
    assert json.loads(again.stderr.readline())["event"] == "start_waits"
    again.send_signal(signal.SIGTERM)
    assert (again.communicate(), again.returncode) == (("", ""), 0)
    os.utime(tmp_path / "last-start", (time.time() - 91,) * 2)
    assert enter("run", "/share").communicate() == ("run /share\n", "")

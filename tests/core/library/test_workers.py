import asyncio
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from core.library.reading import Unreadable
from core.library.workers import Workers
from tests.waiting import eventually


@pytest.fixture
async def workers():
    async with Workers(1, memory_mb=500) as running:
        yield running


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


async def test_work_runs_in_one_other_process_without_telemetry(workers):
    assert await workers.run(os.getpid) == await workers.run(os.getpid) != os.getpid()
    assert await workers.run(os.getenv, "ORT_DISABLE_TELEMETRY") == "1"


async def test_an_error_passes_through(workers):
    with pytest.raises(ValueError, match="invalid literal"):
        await workers.run(int, "seven")


@pytest.mark.parametrize(
    ("task", "seconds", "cause"),
    [
        ((time.sleep, 60), 0.2, "took longer than 0.2 seconds"),
        ((os._exit, 3), 60, "crashed"),
        pytest.param(
            (bytearray, 600 << 20),
            60,
            "more than 500 MB",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limit"),
        ),
    ],
)
async def test_a_worker_that_hangs_crashes_or_swells_is_replaced(workers, task, seconds, cause):
    first = await workers.run(os.getpid)
    with pytest.raises(Unreadable, match=cause):
        await workers.run(*task, seconds=seconds)
    assert await workers.run(os.getpid) != first


async def test_a_worker_that_is_killed_while_idle_costs_no_task(workers):
    os.kill(await workers.run(os.getpid), signal.SIGKILL)
    assert await workers.run(abs, -2) == 2


async def test_a_worker_ignores_ctrl_c(workers):
    pid = await workers.run(os.getpid)
    os.kill(pid, signal.SIGINT)
    assert await workers.run(os.getpid) == pid


async def test_nothing_queues_behind_background_work(workers):
    pid = await workers.run(os.getpid, background=True)
    slow = asyncio.create_task(workers.run(time.sleep, 600, seconds=900, background=True))
    assert await workers.run(abs, -1) == await workers.run_for_folder(abs, -1, seconds=60) == 1
    slow.cancel()
    await eventually(lambda: not is_running(pid))


NICENESS = """
import asyncio, os
from core.library.workers import Workers

async def main():
    async with Workers(1) as workers:
        print(await workers.run(os.nice, 0, background=True))

asyncio.run(main())
"""


def test_background_work_is_niced(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))  # Undoes `even_priority`.
    niceness = subprocess.check_output([sys.executable, "-c", NICENESS])
    assert int(niceness) == min(os.nice(0) + 15, 19)


async def test_idle_workers_go_but_one_stays_for_questions():
    async with Workers(1, idle_seconds=0.05) as workers:
        warm = await workers.run(os.getpid)
        idle = await workers.run(os.getpid, background=True)
        await eventually(lambda: not is_running(idle))
        assert await workers.run(os.getpid) == warm
    assert not is_running(warm)


SCRIPT = """
import asyncio, os, time
from core.library.workers import Workers

async def main():
    workers = Workers(1)
    print(await workers.run(os.getpid), flush=True)
    await workers.run(time.sleep, 600, seconds=900)

print("started", flush=True)
asyncio.run(main())
"""


async def test_a_worker_skips_the_script_and_dies_with_its_parent(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[3])}
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as parent:
        lines = [parent.stdout.readline() for _ in range(2)]
        parent.kill()
    assert lines[0] == b"started\n"
    await eventually(lambda: not is_running(int(lines[1])))

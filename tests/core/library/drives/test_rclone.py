import asyncio
import time

import pytest
import uvloop

from core.library.drives.rclone import Rclone, RcloneError
from core.library.sources.options import DriveOptions


def test_a_quick_failure_is_told_on_the_busy_loop_of_a_service(tmp_path):
    program = tmp_path / "rclone"
    program.write_text("#!/bin/sh\necho no such remote >&2; exit 1")
    program.chmod(0o755)

    async def ask_while_busy():
        asking = asyncio.create_task(Rclone(DriveOptions(rclone=str(program))).version())
        while not asking.done():
            time.sleep(0.05)
            await asyncio.sleep(0)
        return asking.result()

    with pytest.raises(RcloneError, match="no such remote"):
        uvloop.run(ask_while_busy())

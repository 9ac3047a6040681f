import asyncio

import pytest

from core import supervision
from core.backoff import Backoff
from core.supervision import Supervisor
from tests.waiting import eventually


class Panic(BaseException):
    pass


def start(supervisor, work, **how):
    with supervisor.adopting():
        repeating = supervision.repeat("sorting", work, 0.001, backoff=Backoff(0.001, 0.001), **how)
        return asyncio.create_task(repeating)


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (Panic("hr/pay.md"), "Panic"),
        (asyncio.CancelledError(), "CancelledError"),
        (BaseExceptionGroup("", [Panic()]), "Panic"),
        (PermissionError(13, "Not allowed", "hr/pay.md"), "PermissionError: Not allowed"),
    ],
)
async def test_work_that_keeps_failing_is_a_problem_until_it_succeeds(error, cause):
    supervisor, errors = Supervisor(), [error]

    async def work():
        if errors:
            raise errors[0]

    task = start(supervisor, work)
    await eventually(lambda: supervisor.problems)
    assert supervisor.problems == {"sorting": f"Sorting keeps failing ({cause}). The log has more."}
    errors.clear()
    await eventually(lambda: not supervisor.problems)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_work_that_never_returns_recovers_by_lasting(monkeypatch):
    monkeypatch.setattr(supervision, "STEADY_SECONDS", 0.3)
    supervisor, errors = Supervisor(), [ValueError()] * supervision.FAILURES

    async def work():
        if errors:
            raise errors.pop()
        await asyncio.Event().wait()

    task = start(supervisor, work)
    await eventually(lambda: supervisor.problems)
    await eventually(lambda: not supervisor.problems)
    task.cancel()


async def test_an_outage_is_waited_out():
    supervisor, attempts = Supervisor(), []

    async def work():
        attempts.append(1)
        raise ConnectionError

    task = start(supervisor, work, outages=(ConnectionError,))
    await eventually(lambda: len(attempts) > 2 * supervision.FAILURES)
    assert not supervisor.problems
    task.cancel()


def test_a_reported_problem_stands_until_it_is_resolved():
    supervisor = Supervisor()
    with supervisor.adopting():
        supervision.report("settings", "They are broken.")
        assert supervisor.problems == {"settings": "They are broken."}
        supervision.resolve("settings")
    supervision.report("settings", "No service hears this.")
    assert not supervisor.problems

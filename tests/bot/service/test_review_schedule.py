import asyncio
import datetime
import time
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from bot.service import review_schedule
from core.learning.options import ReviewOptions
from core.store import jobs
from core.store.state import get_state
from tests.waiting import eventually

BERLIN = ZoneInfo("Europe/Berlin")


def at(text):
    return datetime.datetime.fromisoformat(text).replace(tzinfo=BERLIN).timestamp()


@pytest.fixture
def queued(db):
    """The periods that become due when the schedule is looked at, at each of these times."""

    async def look(*times, **options):
        trigger = review_schedule.trigger_of(ReviewOptions(timezone="Europe/Berlin", **options))
        periods = []
        for now in times:
            await review_schedule.queue_if_due(db, trigger, now)
            while job := await jobs.take_job(db, review_schedule.JOB):
                periods.append((job.payload["since"], job.payload["until"]))
                await jobs.finish_job(db, job.id)
        return periods

    return look


async def test_it_runs_on_its_day_in_its_zone_and_once(queued):
    assert await queued(at("2026-06-03 12:00"), at("2026-06-08 08:59")) == []
    monday = at("2026-06-08 09:00")
    assert await queued(monday, monday, monday + 1) == [(at("2026-06-01 09:00"), monday)]
    assert await queued(at("2026-06-15 09:00")) == [(monday, at("2026-06-15 09:00"))]


async def test_the_runs_missed_while_down_become_one(queued):
    await queued(at("2026-06-03 12:00"), at("2026-06-08 09:00"))
    back = at("2026-07-01 15:00")
    assert await queued(back, back + 60) == [(at("2026-06-08 09:00"), back)]


@pytest.mark.parametrize("day", ["2026-10-25", "2026-03-29"])
async def test_a_change_of_the_clocks_neither_doubles_nor_loses_a_run(queued, day):
    start = at(f"{day} 00:00")
    times = [start + 900 * quarter for quarter in range(24)]
    assert len(await queued(*times, weekday="sunday", time="02:30")) == 1


async def test_moving_the_hour_does_not_run_a_day_twice(queued):
    await queued(at("2026-06-03 12:00"), at("2026-06-08 09:00"))
    assert await queued(at("2026-06-08 18:00"), time="17:00") == []


async def test_the_scheduler_wakes_at_the_set_time(db):
    await review_schedule.queue_if_due(db, review_schedule.trigger_of(ReviewOptions()), time.time())
    soon = datetime.datetime.now(BERLIN) + datetime.timedelta(seconds=2)
    options = ReviewOptions(weekday=f"{soon:%A}", time=f"{soon:%T}", timezone="Europe/Berlin")
    task = asyncio.create_task(review_schedule.run_schedule(db, options))
    await eventually(lambda: jobs.take_job(db, review_schedule.JOB))
    task.cancel()
    await asyncio.wait([task])
    assert (await get_state(db, review_schedule.LAST))["has_run"]


@pytest.mark.parametrize(
    ("setting", "fix"),
    [
        ({"time": "9am"}, 'like "09:00"'),
        ({"time": "09:00+02:00"}, 'like "09:00"'),
        ({"timezone": "Berlin"}, 'like "Europe/Berlin"'),
        ({"timezone": "Europe"}, 'like "Europe/Berlin"'),
        ({"weekday": 1}, "'monday'"),
    ],
)
def test_a_mistake_in_the_schedule_names_the_fix(setting, fix):
    with pytest.raises(ValidationError, match=fix):
        ReviewOptions(**setting)

import pytest

from core.backoff import Backoff


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that were asked for. None of them takes any time."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr("core.backoff.asyncio.sleep", sleep)
    return asked


async def test_each_pause_is_twice_the_last_up_to_the_limit(pauses):
    backoff = Backoff(0.5, 3)
    for _ in range(5):
        await backoff.wait()
    assert pauses == [0.5, 1, 2, 3, 3]
    assert backoff.failures == 5


async def test_a_success_starts_again_from_the_shortest_pause(pauses):
    backoff = Backoff(1, 60, failures=3)
    await backoff.wait()
    backoff.reset()
    await backoff.wait()
    assert pauses == [8, 1]


@pytest.mark.parametrize("retry_after", [0, 600])
async def test_a_pause_that_was_asked_for_is_kept_to_and_counts_as_a_failure(pauses, retry_after):
    backoff = Backoff(1, 60)
    await backoff.wait(retry_after)
    await backoff.wait()
    assert pauses == [retry_after, 2]


def test_an_outage_of_any_length_gives_the_longest_pause():
    assert Backoff(0.1, 30, failures=10**6).seconds == 30

"""What the adapters rely on in the library behind the cache."""

import asyncio

import pytest

from core.chat.lookup_cache import Cache
from core.chat.platform import Unavailable


class Service:
    """Answers each look-up with its number, once `ready` is set."""

    def __init__(self):
        self.calls = 0
        self.is_down = False
        self.asked = asyncio.Event()
        self.ready = asyncio.Event()
        self.ready.set()

    async def fetch(self, key):
        self.calls += 1
        number = self.calls
        self.asked.set()
        await self.ready.wait()
        if self.is_down:
            raise Unavailable
        return number


@pytest.fixture
def service():
    return Service()


@pytest.fixture
def cache(service):
    return Cache(service.fetch, 60)


async def test_callers_share_one_look_up_for_each_key(cache):
    assert await asyncio.gather(cache.get("a"), cache.get("a"), cache.get("b")) == [1, 1, 2]
    assert await cache.get("a") == 1


async def test_a_failure_is_not_remembered(service, cache):
    service.is_down = True
    with pytest.raises(Unavailable):
        await cache.get("a")
    service.is_down = False
    assert await cache.get("a") == 2


async def test_cancelling_the_first_caller_does_not_fail_the_second(service, cache):
    service.ready.clear()
    first, second = asyncio.create_task(cache.get("a")), asyncio.create_task(cache.get("a"))
    await service.asked.wait()
    first.cancel()
    await asyncio.wait([first])
    service.ready.set()
    assert await second == 1


async def test_an_entry_expires(service):
    cache = Cache(service.fetch, 0.01)
    await cache.get("a")
    await asyncio.sleep(0.05)
    assert await cache.get("a") == 2


async def test_one_entry_or_all_can_be_dropped_and_other_caches_keep_theirs(service, cache):
    other = Cache(service.fetch, 60)
    assert [await cache.get("a"), await cache.get("b"), await other.get("a")] == [1, 2, 3]
    cache.forget("a")
    assert [await cache.get("a"), await cache.get("b")] == [4, 2]
    cache.clear()
    assert [await cache.get("b"), await other.get("a")] == [5, 3]


async def test_a_look_up_that_began_before_a_change_is_not_kept(service, cache):
    service.ready.clear()
    before = asyncio.create_task(cache.get("a"))
    await service.asked.wait()
    cache.forget("a")
    service.ready.set()
    assert [await before, await cache.get("a")] == [1, 2]

"""A short-lived cache for what the adapters look up on a platform, such as people and channels."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from async_lru import alru_cache

T = TypeVar("T")


class Cache(Generic[T]):
    """Keeps each result of `fetch` for `seconds`, in an `alru_cache` of its own.

    Callers who ask at the same time share one look-up, and cancelling one of them does not fail
    the others. A failure is not remembered. As a decorator on a method, `alru_cache` would be
    shared by every instance of the class, and so would be cleared for all of them at once.
    """

    def __init__(self, fetch: Callable[[str], Awaitable[T]], seconds: float) -> None:
        @alru_cache(maxsize=None, ttl=seconds)
        async def cached(key: str) -> T:
            return await fetch(key)

        self.get = cached
        self.forget = cached.cache_invalidate
        self.clear = cached.cache_clear

"""Runs heavy work in other processes, which may hang, crash or swell without harm to this one."""

import asyncio
import gc
import multiprocessing
import os
import resource
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from typing import Any, Self, TypeVar

from core.library.reading import Unreadable

T = TypeVar("T")

SECONDS = 60
MEMORY_MB = 4000
IDLE_SECONDS = 20


class Workers:
    """Runs functions in three pools of processes, so that no kind of work waits for another.

    Questions have the highest priority, then changed files, then OCR and vectors. A process starts
    when it is needed and ends when it idles.
    """

    def __init__(
        self, count: int = 0, memory_mb: int = MEMORY_MB, idle_seconds: float = IDLE_SECONDS
    ) -> None:
        self.count = count or usable_cores()
        self._questions = _Pool(max(self.count, 2), 0, memory_mb, idle_seconds, warm=1)
        self._files = _Pool(self.count + 2, 10, memory_mb, idle_seconds)
        self._background = _Pool(self.count, 15, memory_mb, idle_seconds)

    async def run(
        self,
        function: Callable[..., T],
        *args: object,
        seconds: float = SECONDS,
        background: bool = False,
    ) -> T:
        """Runs a function in the pool for questions, or in the one for background work.

        A hang, a crash or a memory overrun raises `Unreadable`. Other errors pass through.
        """
        pool = self._background if background else self._questions
        return await pool.run(function, args, seconds)

    async def run_for_folder(self, function: Callable[..., T], *args: object, seconds: float) -> T:
        """Runs a function as `run` does, in the pool for changed files.

        Beside `count` processes for an import, it has one for the keyword index and one for an
        edit.
        """
        return await self._files.run(function, args, seconds)

    async def close(self) -> None:
        await asyncio.gather(self._questions.close(), self._files.close(), self._background.close())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def usable_cores() -> int:
    """Returns the number of cores that this process may run on."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Worker:
    """One process. Starting and stopping it block, so a thread of its own does both, in order."""

    def __init__(self, niceness: int, memory_mb: int) -> None:
        from pebble import ProcessPool

        # multiprocessing runs the program's script again in each child, unless it has this name.
        sys.modules["__main__"].__spec__ = ModuleSpec("__main__", None)
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "pebble"])
        self._pool = ProcessPool(1, 0, _prepare, (niceness, memory_mb), context)
        self._thread = ThreadPoolExecutor(1, "worker")

    async def run(self, function: Callable[..., T], args: tuple[object, ...], seconds: float) -> T:
        task = (function, args, seconds)
        scheduling = self._thread.submit(self._pool.schedule, _call, task, timeout=seconds)
        result: T = await asyncio.wrap_future(await asyncio.wrap_future(scheduling))
        return result

    def is_alive(self) -> bool:
        return self._pool.active

    def stop(self) -> Future[None]:
        self._thread.submit(self._pool.stop)
        stopped = self._thread.submit(self._pool.join)
        self._thread.shutdown(wait=False)
        return stopped


@dataclass
class _Pool:
    """Up to `size` worker processes of one priority."""

    size: int
    niceness: int
    memory_mb: int
    idle_seconds: float
    warm: int = 0
    """How many processes stay however long they idle."""

    def __post_init__(self) -> None:
        self._slots = asyncio.Semaphore(self.size)
        self._workers: set[_Worker] = set()
        self._idle: dict[_Worker, asyncio.TimerHandle] = {}
        self._stopping: list[Future[None]] = []

    async def run(self, function: Callable[..., T], args: tuple[object, ...], seconds: float) -> T:
        from pebble import ProcessExpired

        async with self._slots:
            try:
                try:
                    return await self._attempt(function, args, seconds)
                except (ProcessExpired, BrokenProcessPool):
                    # It may have been ended from outside, as systemd does to a whole service.
                    return await self._attempt(function, args, seconds)
            except (ProcessExpired, BrokenProcessPool):
                raise Unreadable("crashed the process that worked on it") from None
            except MemoryError:
                raise Unreadable(f"needs more than {self.memory_mb} MB of memory") from None
            except TimeoutError as error:
                if error.args != ("Task timeout", seconds):
                    raise
                raise Unreadable(f"took longer than {seconds:g} seconds") from None

    async def close(self) -> None:
        for worker in list(self._workers):
            self._retire(worker)
        await asyncio.gather(*map(asyncio.wrap_future, self._stopping))

    async def _attempt(
        self, function: Callable[..., T], args: tuple[object, ...], seconds: float
    ) -> T:
        worker = self._take()
        try:
            return await worker.run(function, args, seconds)
        except (asyncio.CancelledError, MemoryError, BrokenProcessPool):
            self._retire(worker)
            raise
        finally:
            if worker in self._workers:
                loop = asyncio.get_running_loop()
                self._idle[worker] = loop.call_later(self.idle_seconds, self._on_idle, worker)

    def _take(self) -> _Worker:
        while self._idle:
            # The last one used has its models loaded, and the others get to idle.
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.is_alive():
                return worker
            self._retire(worker)
        worker = _Worker(self.niceness, self.memory_mb)
        self._workers.add(worker)
        return worker

    def _on_idle(self, worker: _Worker) -> None:
        if len(self._workers) > self.warm:
            self._retire(worker)

    def _retire(self, worker: _Worker) -> None:
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        if worker in self._workers:
            self._workers.remove(worker)
            self._stopping = [stopping for stopping in self._stopping if not stopping.done()]
            self._stopping.append(worker.stop())


def _prepare(niceness: int, memory_mb: int) -> None:
    """Sets a new worker's priority and limits, and ties its life to its parent's."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.nice(niceness)
    # A reader keeps an object for each line, which the collector would go through time and again.
    gc.set_threshold(50_000)
    # A handler in Python would not run while a parser hangs in C.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if ceiling == resource.RLIM_INFINITY or memory_mb << 20 < ceiling:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, ceiling))
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(function: Callable[..., Any], args: tuple[object, ...], seconds: float) -> Any:
    # Ends a worker that hangs in C, where no thread runs, after its parent has been killed.
    signal.alarm(int(seconds) + 10)
    try:
        return function(*args)
    finally:
        signal.alarm(0)

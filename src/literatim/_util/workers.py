"""Shares work among processes, each of which opens its own state."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from functools import lru_cache
from typing import Any, Generic, TypeVar

from literatim._util.deadline import check_deadline, deadline, seconds_left
from literatim._util.processes import keep_freed_memory
from literatim.errors import WorkerError

State = TypeVar("State")
Job = TypeVar("Job")
Done = TypeVar("Done")

_POLL = 0.2  # seconds between two looks at the deadline, or at the parent
_GRACE = 0.5  # seconds by which a parent that got the same SIGTERM can end its pool first
_AHEAD = 3  # jobs for each process; one slow job holds up the others only after these

_state: Any = None  # of this process, if it is a worker


class Workers(Generic[State]):
    """A pool that starts at its first use, and ends with its owner.

    Its processes are fresh interpreters that never import the caller's program. With `forks` they
    are copies of this one, which start at once; only a program of our own may ask for that.
    """

    def __init__(self, count: int, open_state: Callable[[], State]) -> None:
        self.count, self._open_state, self.forks = count, open_state, False
        self._pool: futures.Executor | None = None
        self._lock, self._owner = threading.Lock(), os.getpid()

    @property
    def are_ours(self) -> bool:
        """False in a forked copy of their owner, which can neither use nor end them."""
        return self._owner == os.getpid()

    @property
    def have_started(self) -> bool:
        return self._pool is not None

    def map(
        self, prepare: Callable[[State], Callable[[Job], Done]], jobs: Iterable[Job]
    ) -> Iterator[Done]:
        """Map lazily and in order. Each process calls `prepare` once, to get the work to do."""
        import cloudpickle

        pool, recipe = self._started(), cloudpickle.dumps(prepare)
        pending: deque[futures.Future[Done]] = deque()
        try:
            for job in jobs:
                pool = self._started()  # a new one, if `close` was called meanwhile
                pending.append(pool.submit(_run, recipe, job, seconds_left()))
                while pending and (len(pending) >= _AHEAD * self.count or pending[0].done()):
                    yield _result_of(pending.popleft())
            while pending:
                yield _result_of(pending.popleft())
        except futures.BrokenExecutor:
            self._end(pool)
            raise WorkerError("a worker process died; it may have run out of memory") from None
        finally:
            for future in pending:
                future.cancel()

    def close(self) -> None:
        if self.are_ours and (pool := self._pool):
            self._end(pool)

    def _started(self) -> futures.Executor:
        with self._lock:
            if self._pool is None:
                self._pool = self._new_pool()
                weakref.finalize(self, self._pool.shutdown, wait=False).atexit = False
            return self._pool

    def _new_pool(self) -> futures.Executor:
        start: dict[str, Any] = {"initializer": _start, "initargs": (self._open_state, os.getpid())}
        if self.forks:
            forking = multiprocessing.get_context("fork")
            return futures.ProcessPoolExecutor(self.count, forking, **start)
        import loky

        return loky.ProcessPoolExecutor(self.count, env={"OPENBLAS_NUM_THREADS": "1"}, **start)

    def _end(self, pool: futures.Executor) -> None:
        with self._lock:
            self._pool = None if self._pool is pool else self._pool
        pool.shutdown()


def _result_of(future: futures.Future[Done]) -> Done:
    while True:
        with contextlib.suppress(TimeoutError):
            return future.result(_POLL)
        if future.done():  # the timeout was its own
            return future.result()
        check_deadline()


def _start(open_state: Callable[[], object], parent: int) -> None:
    global _state

    def end_with_the_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends us
    signal.signal(signal.SIGTERM, lambda *_: threading.Timer(_GRACE, os._exit, [1]).start())
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    keep_freed_memory()
    _state = open_state()
    gc.freeze()


@lru_cache(4)
def _prepared(recipe: bytes) -> Callable[[Any], Any]:
    return pickle.loads(recipe)(_state)


def _run(recipe: bytes, job: object, seconds: float) -> Any:
    with deadline(seconds, lambda: False):
        return _prepared(recipe)(job)

"""Shares work among threads."""

import contextvars
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")


def map_in_threads(
    work: Callable[[Job], Done], jobs: Iterable[Job], threads: int, ahead: int = 1
) -> Iterator[Done]:
    """Map lazily and in order, holding at most a job for each thread and `ahead` more.

    Each job runs in the caller's context, and so under its deadline.
    """
    if threads == 1:
        yield from map(work, jobs)
        return
    pending: deque[Future[Done]] = deque()
    pool = ThreadPoolExecutor(threads, "literatim")
    try:
        for job in jobs:
            pending.append(pool.submit(contextvars.copy_context().run, work, job))
            while pending and (len(pending) >= threads + ahead or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

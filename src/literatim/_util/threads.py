"""Shares work among threads."""

import contextvars
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")

_is_worker = contextvars.ContextVar("is_worker", default=False)


@dataclass(frozen=True)
class Executor:
    """Runs jobs on threads, at one level only.

    Of many images, each thread takes its own. A lone image runs in the caller's thread, and so it
    is its tiles and its regions that are shared.
    """

    threads: int = 1

    @property
    def width(self) -> int:
        """How many jobs would run at once, if they were started from here."""
        return 1 if _is_worker.get() else self.threads

    def map(
        self, work: Callable[[Job], Done], jobs: Iterable[Job], ahead: int = 1
    ) -> Iterator[Done]:
        """Map lazily and in order, holding at most a job for each thread and `ahead` more.

        Each job runs in the caller's context, and so under its deadline.
        """
        jobs = iter(jobs)
        first = deque(itertools.islice(jobs, 2 if self.width > 1 else 0))
        has_several = len(first) == 2
        jobs = itertools.chain((first.popleft() for _ in range(len(first))), jobs)
        yield from self._in_threads(work, jobs, ahead) if has_several else map(work, jobs)

    def _in_threads(
        self, work: Callable[[Job], Done], jobs: Iterator[Job], ahead: int
    ) -> Iterator[Done]:
        pending: deque[Future[Done]] = deque()
        pool = ThreadPoolExecutor(self.threads, "literatim")
        try:
            for job in jobs:
                context = contextvars.copy_context()
                context.run(_is_worker.set, True)
                pending.append(pool.submit(context.run, work, job))
                while pending and (len(pending) >= self.threads + ahead or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


SERIAL = Executor()

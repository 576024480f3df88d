"""Batches requests: all that came while one batch was being read make the next."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from literatim._util.deadline import deadline
from literatim.serve import limits

Settings = TypeVar("Settings", bound=Hashable)
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class _Job(Generic[Settings, Result]):
    settings: Settings
    image: bytes
    answer: asyncio.Future[Result]


class Lane(Generic[Settings, Result]):
    """A queue with `width` workers. It never waits for a batch to fill.

    Cancelling `read` takes its job out of the queue, or stops it if it runs alone.
    """

    def __init__(
        self,
        work: Callable[[Settings, list[bytes]], Sequence[Result]],
        limit: int,
        batch: int,
        seconds: float,
        width: int = 1,
    ) -> None:
        self._work, self._limit, self._batch, self._seconds = work, limit, batch, seconds
        self._waiting: list[_Job[Settings, Result]] = []
        self._width, self._workers = width, list[asyncio.Task[None]]()

    async def read(self, settings: Settings, image: bytes) -> Result:
        if len(self._waiting) >= self._limit:
            raise limits.busy()
        answer: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append(job := _Job(settings, image, answer))
        self._workers = [worker for worker in self._workers if not worker.done()]
        if len(self._workers) < self._width:
            self._workers.append(asyncio.create_task(self._drain()))
        try:
            return await answer
        finally:
            if job in self._waiting:
                self._waiting.remove(job)

    async def _drain(self) -> None:
        while self._waiting:
            settings = self._waiting[0].settings
            jobs = [job for job in self._waiting if job.settings == settings][: self._batch]
            self._waiting = [job for job in self._waiting if job not in jobs]
            await self._answer(jobs)

    async def _answer(self, jobs: list[_Job[Settings, Result]]) -> None:
        try:
            with deadline(self._seconds, lambda: all(job.answer.done() for job in jobs)):
                images = [job.image for job in jobs]
                results = await asyncio.to_thread(self._work, jobs[0].settings, images)
        except Exception as error:  # it belongs to the job that caused it, and the lane goes on
            for job in (each for each in jobs if not each.answer.done()):
                if len(jobs) > 1:
                    await self._answer([job])
                else:
                    job.answer.set_exception(error)
            return
        for job, result in zip(jobs, results, strict=True):
            if not job.answer.done():
                job.answer.set_result(result)

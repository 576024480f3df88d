"""Batches requests: all that came while one batch was being read make the next."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from literatim.serve.limits import busy

Settings = TypeVar("Settings", bound=Hashable)
Result = TypeVar("Result")


class Lane(Generic[Settings, Result]):
    """It never waits for a batch to fill, so a lone request is read at once."""

    def __init__(
        self, work: Callable[[Settings, list[bytes]], Sequence[Result]], limit: int, batch: int
    ) -> None:
        self._work, self._limit, self._batch = work, limit, batch
        self._waiting: list[tuple[Settings, bytes, asyncio.Future[Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def read(self, settings: Settings, image: bytes) -> Result:
        if len(self._waiting) >= self._limit:
            raise busy()
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((settings, image, future))
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            settings = self._waiting[0][0]
            places = [n for n, job in enumerate(self._waiting) if job[0] == settings][: self._batch]
            jobs = [self._waiting.pop(place) for place in reversed(places)]
            futures = [future for _, _, future in jobs]
            try:
                results = await asyncio.to_thread(self._work, settings, [job[1] for job in jobs])
            except Exception as error:  # it belongs to those who wait, and the lane goes on
                for future in (each for each in futures if not each.cancelled()):
                    future.set_exception(error)
                continue
            for future, result in zip(futures, results, strict=True):
                if not future.cancelled():
                    future.set_result(result)

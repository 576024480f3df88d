"""Decides whether a stream of chunks is read by worker processes, and sends it to them."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from literatim._util.workers import Workers
from literatim.imaging.pages import PageSource
from literatim.reader.chunks import PAGE_COST, Chunk, costing

T = TypeVar("T")

# The least work, in crops, that repays starting the processes; and using those that are running.
_TO_FORK, _TO_START, _TO_USE = 3 * PAGE_COST, 12 * PAGE_COST, PAGE_COST + 2


class Sharing:
    def __init__(self, workers: Workers[Any]) -> None:
        self.workers = workers
        self._streams = set[object]()  # that are being read now

    @contextlib.contextmanager
    def stream(self, chunks: Iterator[Chunk]) -> Iterator[tuple[bool, Iterator[Chunk]]]:
        """Yield whether the chunks are worth sending, and the same chunks."""
        workers, stream = self.workers, object()
        least = _TO_USE if workers.have_started else _TO_FORK if workers.forks else _TO_START
        if self._streams:  # a server is busy, so even one page goes
            least = PAGE_COST + 1
        self._streams.add(stream)
        try:
            yield costing(chunks, least) if workers.are_ours else (False, chunks)
        finally:
            self._streams.discard(stream)

    def map(
        self,
        prepare: Callable[[Any], Callable[[list[PageSource]], list[T]]],
        chunks: Iterator[Chunk],
    ) -> Iterator[tuple[PageSource, T]]:
        """`prepare` gives a worker its work, from its own engine. Only results come back."""
        sent = deque[list[PageSource]]()

        def jobs() -> Iterator[list[PageSource]]:
            for chunk in chunks:
                sent.append(chunk.sources)
                yield list(map(_portable, chunk.sources))

        for results in self.workers.map(prepare, jobs()):
            yield from zip(sent.popleft(), results, strict=True)


def _portable(page: PageSource) -> PageSource:
    """A worker has a working directory of its own, and lacks our pipes, such as /dev/stdin."""
    if not isinstance(page.source, str | os.PathLike):
        return page
    with contextlib.suppress(OSError, ValueError):
        path = Path(os.path.realpath(page.source))
        return replace(page, source=path if path.is_file() else Path(page.source).read_bytes())
    return page

"""Takes images through loading, the network and the decoder, on several threads and in order."""

import contextlib
import contextvars
import itertools
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias, TypeGuard

from literatim.deadline import check_deadline
from literatim.errors import ImageError
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.preprocessing import Fitted, Preprocessing
from literatim.notices import with_notices
from literatim.recognition.base import Recogniser
from literatim.results import Reading

_FIRST_CHUNKS, _CHUNK = (8, 8, 16, 32), 64  # a short list is shared too, and answers come early
_SMALL_FILE = 50_000  # bytes; a larger one is mostly decoding, which threads do side by side
_TURNS = (0, 90, 180, 270)
_UPRIGHT_FAVOUR = 0.3  # settles texts such as NO and 69, which read both ways up

_Prepared: TypeAlias = list[Fitted] | ImageError  # one crop for each turn


@dataclass(frozen=True)
class Pipeline:
    preprocessing: Preprocessing
    recogniser: Recogniser
    rotate: bool
    # Small crops are many short native calls, and threads that make them at once spend a fifth of
    # their time in passing the interpreter's lock around. So they take that work a chunk at a time.
    _interpreting: threading.Lock = field(default_factory=threading.Lock)

    def stream(self, images: Iterable[ImageSource], threads: int) -> Iterator[Reading | ImageError]:
        """Holds at most a chunk for each thread, and one more."""
        # A caller may reuse an array, or close an image, as soon as we ask for the next.
        items = (
            image if isinstance(image, str | bytes | os.PathLike) else self._prepare(image)
            for image in images
        )
        pending: deque[Future[list[Reading | ImageError]]] = deque()
        pool = ThreadPoolExecutor(threads, "literatim")
        sizes = itertools.chain(_FIRST_CHUNKS, itertools.repeat(_CHUNK))
        try:
            while chunk := list(itertools.islice(items, next(sizes))):
                pending.append(
                    pool.submit(contextvars.copy_context().run, self._read_prepared, chunk)
                )
                # With one thread, the caller's own work would be a second.
                while pending and (len(pending) > threads or threads == 1 or pending[0].done()):
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def read(self, image: ImageSource) -> Reading | ImageError:
        return self._read_prepared([self._prepare(image)])[0]

    def _prepare(self, source: ImageSource) -> _Prepared:
        try:
            image = load_image(source)
        except ImageError as error:
            return error
        fit = self.preprocessing.fit
        return (
            [fit(image.rotate(turn, expand=True)) for turn in _TURNS]
            if self.rotate
            else [fit(image)]
        )

    def _read_prepared(
        self, items: Sequence[ImageSource | _Prepared]
    ) -> list[Reading | ImageError]:
        check_deadline()
        with self._interpreting:
            items = [self._prepare(i) if _is_small_file(i) else i for i in items]
        prepared = [i if isinstance(i, list | ImageError) else self._prepare(i) for i in items]
        loaded = [turns for turns in prepared if isinstance(turns, list)]
        best = [self._best_turn(turns) if self.rotate else 0 for turns in loaded]
        crops = [turns[n] for turns, n in zip(loaded, best, strict=True)]
        read = map(
            with_notices, self.recogniser.read(crops, self._interpreting), (c.box for c in crops)
        )
        readings = (
            replace(r, rotation=_TURNS[n]) if n else r for r, n in zip(read, best, strict=True)
        )
        return [next(readings) if isinstance(turns, list) else turns for turns in prepared]

    def _best_turn(self, turns: list[Fitted]) -> int:
        # A word on its side can pass for one clear letter, so count letters, not just certainty.
        merits = [
            sum(2 * char.confidence**2 - 1 for char in reading.chars if char.text != " ")
            for reading in self.recogniser.by_sight().read(turns, self._interpreting)
        ]
        merits[0] += _UPRIGHT_FAVOUR
        return merits.index(max(merits))


def _is_small_file(item: object) -> TypeGuard[ImageSource]:
    if isinstance(item, str | os.PathLike):
        with contextlib.suppress(OSError, ValueError):  # the loader says what is wrong
            return Path(item).stat().st_size < _SMALL_FILE
    return isinstance(item, bytes) and len(item) < _SMALL_FILE

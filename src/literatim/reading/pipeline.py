"""Takes images through loading, the network and the decoder, on several threads and in order."""

import itertools
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeAlias

from literatim.errors import ImageError
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.resize import Fitted
from literatim.reading.decoder import Decoder
from literatim.reading.model import Model
from literatim.reading.results import Reading
from literatim.reading.sight import Sight, look

_CHUNK = 32
_TURNS = (0, 90, 180, 270)
_UPRIGHT_FAVOUR = 0.3  # settles texts such as NO and 69, which read both ways up

_Prepared: TypeAlias = list[Fitted] | ImageError  # one crop for each turn


@dataclass(frozen=True)
class Pipeline:
    model: Model
    decoder: Decoder
    rotate: bool

    def stream(self, images: Iterable[ImageSource], threads: int) -> Iterator[Reading | ImageError]:
        """Holds at most a chunk for each thread, and one more."""
        # A caller may reuse an array, or close an image, as soon as we ask for the next.
        items = (
            image if isinstance(image, str | bytes | os.PathLike) else self._prepare(image)
            for image in images
        )
        pending: deque[Future[list[Reading | ImageError]]] = deque()
        pool = ThreadPoolExecutor(threads, "literatim")
        try:
            while chunk := list(itertools.islice(items, _CHUNK)):
                pending.append(pool.submit(self._read_prepared, chunk))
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
        fit = self.model.config.preprocessing.fit
        return (
            [fit(image.rotate(turn, expand=True)) for turn in _TURNS]
            if self.rotate
            else [fit(image)]
        )

    def _read_prepared(
        self, items: Sequence[ImageSource | _Prepared]
    ) -> list[Reading | ImageError]:
        prepared = [i if isinstance(i, list | ImageError) else self._prepare(i) for i in items]
        crops = [crop for turns in prepared if isinstance(turns, list) for crop in turns]
        sights = iter(look(self.model, crops))
        return [
            self._best_turn([next(sights) for _ in turns]) if isinstance(turns, list) else turns
            for turns in prepared
        ]

    def _best_turn(self, sights: list[Sight]) -> Reading:
        if len(sights) == 1:
            return self.decoder.read(sights[0])
        # A word on its side can pass for one clear letter, so count letters, not just certainty.
        by_sight = Decoder(self.decoder.charset, self.decoder.calibration)
        merits = [
            sum(
                2 * char.confidence**2 - 1
                for char in by_sight.read(sight).chars
                if char.text != " "
            )
            for sight in sights
        ]
        merits[0] += _UPRIGHT_FAVOUR
        best = merits.index(max(merits))
        return replace(self.decoder.read(sights[best]), rotation=_TURNS[best])

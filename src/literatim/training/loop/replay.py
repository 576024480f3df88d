"""Shows recent images again, for a device that trains faster than its cores can render."""

from typing import Any

import torch
from torch import Tensor

from literatim.training.loop.task import Batch


class Replay:
    """Fills each new batch up with recent images of its size (data echoing, Choi et al., 2019).

    A batch becomes `repeats` times as large. Real and rendered images are replayed alike, so each
    kind keeps its share. They stay on the device that they came on.
    """

    def __init__(self, repeats: int, bytes_a_size: float) -> None:
        self._repeats, self._bytes = repeats, bytes_a_size
        self._recent: dict[torch.Size, _Ring] = {}

    def fill(self, batch: Batch) -> Batch:
        if self._repeats == 1:
            return batch
        count, size = len(batch.labels), batch.pixels.shape[1:]
        if size not in self._recent:
            capacity = max(int(self._bytes / size.numel()), count)
            self._recent[size] = _Ring(batch.pixels.new_empty((capacity, *size)))
        self._recent[size].add(batch.pixels, batch.labels)
        old = self._recent[size].sample(count * (self._repeats - 1))
        return Batch(torch.cat((batch.pixels, old.pixels)), batch.labels + old.labels)


class _Ring:
    """The latest images of one size. Once it is full, a new one takes the oldest one's place."""

    def __init__(self, pixels: Tensor) -> None:
        self._pixels, self._added = pixels, 0
        self._labels: list[Any] = [None] * len(pixels)

    def add(self, pixels: Tensor, labels: list[Any]) -> None:
        places = torch.arange(self._added, self._added + len(labels)) % len(self._labels)
        self._pixels[places] = pixels
        for at, label in zip(places.tolist(), labels, strict=True):
            self._labels[at] = label
        self._added += len(labels)

    def sample(self, count: int) -> Batch:
        places = torch.randint(min(self._added, len(self._labels)), (count,))
        return Batch(self._pixels[places], [self._labels[at] for at in places.tolist()])

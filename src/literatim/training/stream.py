"""The endless stream of training batches, each of one width."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from PIL import Image
from torch.utils.data import IterableDataset, get_worker_info

from literatim.data.holdout import Part
from literatim.imaging.load import Pixels
from literatim.imaging.resize import Preprocessing
from literatim.synth.augment import augment
from literatim.synth.renderer import Renderer
from literatim.text.charset import Charset
from literatim.training.sources import RealCrop, Sources

_MAX_SQUEEZE = 1.35  # a crop that is wider still than the widest batch is passed over


class Label(NamedTuple):
    text: str
    first_row: int | None  # how many characters stand in the top row; unknown in a real crop


class Batch(NamedTuple):
    pixels: torch.Tensor  # uint8 (batch, height, width, 3)
    labels: list[Label]


@dataclass(frozen=True)
class Stream(IterableDataset[Batch]):
    """Every batch has about the same area, so that processes take their steps together."""

    sources: Sources
    charset: Charset
    preprocessing: Preprocessing
    batch: int  # at a width of four heights
    random_ratio: float
    real_share: float
    seed: str

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(0)
        waiting: dict[int, list[tuple[Pixels, Label]]] = defaultdict(list)
        for pixels, label in self.examples():
            height, width = pixels.shape[:2]
            waiting[width].append((pixels, label))
            if len(waiting[width]) >= self.batch * 4 * height / width:
                images, labels = zip(*waiting.pop(width), strict=True)
                yield Batch(torch.from_numpy(np.stack(images)), list(labels))

    def examples(self) -> Iterator[tuple[Pixels, Label]]:
        height, widest = self.preprocessing.height, self.preprocessing.widths[-1]
        for crop, label in self._crops():
            pixels = self.preprocessing.fit(Image.fromarray(crop)).pixels
            if pixels.shape[1] <= widest:
                yield pixels, label
            elif pixels.shape[1] <= widest * _MAX_SQUEEZE:
                yield np.asarray(cv2.resize(pixels, (widest, height)), np.uint8), label

    def _crops(self) -> Iterator[tuple[Pixels, Label]]:
        worker = get_worker_info()
        seed = f"{self.seed}/{worker.id if worker else 0}"
        rng = random.Random(f"{seed}/real")
        renderer = Renderer(self.sources.materials, seed, self.random_ratio, self.charset)
        real = self.sources.real.parts[Part.TRAINING]
        unseen: list[RealCrop] = []
        while True:
            if real and rng.random() < self.real_share:
                unseen = unseen or rng.sample(real, len(real))
                sample = unseen.pop()
                yield augment(sample.pixels, rng), Label(sample.label, None)
            else:
                crop = renderer.draw()
                yield crop.pixels, Label(crop.text, len(crop.rows[0]))

"""The endless stream of training batches, each of one width."""

import itertools
import math
import random
from collections import defaultdict, deque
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
from literatim.models.config import ModelConfig
from literatim.synth.crops.mixed import MixedRenderer
from literatim.synth.crops.renderer import MAX_LENGTH, OwnRenderer, Plates, Renderer
from literatim.synth.effects.augment import augment
from literatim.synth.fonts.layout import Floats
from literatim.text.charset import Charset
from literatim.text.omissions import NONE, Omissions
from literatim.training.loop.task import Batch
from literatim.training.recipe import Data
from literatim.training.recognition.sources import Sources

_MAX_SQUEEZE = 1.35  # a rendered crop that is wider still than the widest batch is passed over
_GENTLE = 0.25  # of `hard_share`, for the datasets that are hard already
_LIKE_LENGTHS = 4  # characters
_INT8_CROPS = 200


class Label(NamedTuple):
    text: str
    first_row: int | None  # how many characters stand in the top row; unknown in a real crop
    boxes: Floats | None = None  # of a rendered crop's characters, from 0 to 1
    omissions: Omissions = NONE  # what a real crop's label leaves out


@dataclass(frozen=True)
class Stream(IterableDataset[Batch]):
    """Mixes rendered and real crops into batches of one width.

    Every batch has about the same area, so that processes take their steps together.
    """

    sources: Sources
    config: ModelConfig
    data: Data  # its shares
    batch: int  # at a width of four heights
    seed: str
    process: int = 0
    processes: int = 1

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(0)
        waiting: dict[tuple[int, int], list[tuple[Pixels, Label]]] = defaultdict(list)
        ready: deque[Batch] = deque()
        owed = 0
        # PARSeq's decoder works through every text's padding, once for each order.
        by_length = self.config.capabilities.modes and not self.config.preprocessing.fixed
        for pixels, label in self.examples():
            height, width = pixels.shape[:2]
            kind = (width, len(label.text) // _LIKE_LENGTHS if by_length else 0)
            waiting[kind].append((pixels, label))
            owed -= pixels.size
            share = 1 if self.config.preprocessing.fixed else 4 * height / width
            if len(waiting[kind]) >= self.batch * share:
                images, labels = zip(*waiting.pop(kind), strict=True)
                ready.append(Batch(torch.from_numpy(np.stack(images)), list(labels)))
            # Widths fill up at random. Making up for each batch before the next gives every step
            # the same rendering to do, or processes would wait for the unluckiest among them.
            if owed <= 0 and not ready:
                owed = 0
            while owed <= 0 and ready:
                owed += ready[0].pixels.numel()
                yield ready.popleft()

    def examples(self) -> Iterator[tuple[Pixels, Label]]:
        preprocessing = self.config.preprocessing
        widest = preprocessing.widths[-1]
        for crop, label in self._crops():
            pixels = preprocessing.apply(Image.fromarray(crop)).pixels
            if (excess := pixels.shape[1] / widest) > 1:
                if excess > _MAX_SQUEEZE and label.first_row is not None:
                    continue
                # A real line can't be cut without knowing where its letters are, so it goes whole.
                size = (widest * math.ceil(excess / _MAX_SQUEEZE), preprocessing.height)
                pixels = np.asarray(cv2.resize(pixels, size), np.uint8)
            yield pixels, label

    def _crops(self) -> Iterator[tuple[Pixels, Label]]:
        worker, data, own = get_worker_info(), self.data, self.sources.own
        workers, number = (worker.num_workers, worker.id) if worker else (1, 0)
        seed = f"{self.seed}/{self.process}/{number}"
        rng = random.Random(f"{seed}/real")
        longest, charset = (
            self.config.decoding.max_length or MAX_LENGTH,
            Charset(self.config.charset),
        )
        plates = own.plates if own else Plates.AS_WRITTEN
        general = MixedRenderer(
            self.sources.materials,
            seed,
            data.random_ratio,
            data.hard_share,
            charset=charset,
            max_length=longest,
            plates=plates,
            rare_share=data.rare_share,
        )
        special: Renderer = general
        if own:
            special = OwnRenderer(own.materials, own.strings, f"{seed}/own", longest, plates)
        real = self.sources.real.parts[Part.TRAINING]
        shard = real[self.process * workers + number :: self.processes * workers] or real
        shuffler = np.random.default_rng(rng.getrandbits(64))
        order = (int(at) for _ in itertools.count() for at in shuffler.permutation(len(shard)))
        # With no real crops, the user's own strings take their share too.
        own_share = data.own_share if shard else 1 - (1 - data.real_share) * (1 - data.own_share)
        own_share = 1 if data.vocabulary else own_share
        while True:
            if shard and rng.random() < data.real_share:
                sample = shard[next(order)]
                hard_share = data.hard_share
                if sample.dataset in self.sources.real.gentle:
                    hard_share *= _GENTLE
                hard = hard_share > 0 and rng.random() < hard_share
                height = self.config.preprocessing.height * 3 // 2
                pixels = augment(sample.pixels, rng, height, hard)
                yield pixels, Label(sample.label, None, None, sample.omissions)
            else:
                crop = (special if rng.random() < own_share else general).draw()
                boxes = None
                if self.config.preprocessing.fixed:  # else margins are trimmed, and boxes move
                    boxes = np.divide(crop.boxes, crop.pixels.shape[1::-1] * 2, dtype=np.float32)
                yield crop.pixels, Label(crop.text, len(crop.rows[0]), boxes)


def int8_crops(sources: Sources, config: ModelConfig) -> list[Pixels]:
    """Training crops, half of them real, to set the ranges of int8."""
    data = Data(real_share=0.5, rare_share=0.3 if sources.materials.languages else 0)
    stream = Stream(sources, config, data, 1, "int8")
    return [pixels for pixels, _ in itertools.islice(stream.examples(), _INT8_CROPS)]

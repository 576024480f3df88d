"""The detector's batches: patches of real and of rendered pages, shuffled."""

import random
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from literatim.synth.crops.renderer import Materials
from literatim.synth.pages.documents import DocumentRenderer
from literatim.synth.pages.streets import StreetRenderer
from literatim.training.detection.patches import Patch, cut_patch
from literatim.training.detection.sources import Pages
from literatim.training.loop.task import Batch, Shard

_DOCUMENTS = 0.55  # of rendered pages
_PATCHES_A_PAGE, _SHUFFLED = 5, 200


class PageStream(IterableDataset[Batch]):
    def __init__(self, pages: Pages, materials: Materials, real_share: float, shard: Shard) -> None:
        self._pages, self._materials, self._shard = pages, materials, shard
        self._real_share = real_share if pages.training else 0

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(0)
        shard, worker = self._shard, get_worker_info()
        rng = random.Random(f"{shard.seed}/{shard.process}/{worker.id if worker else 0}")
        documents, streets = (
            kind(self._materials, rng) for kind in (DocumentRenderer, StreetRenderer)
        )
        waiting: list[Patch] = []
        while True:
            while len(waiting) < _SHUFFLED + shard.batch:
                if is_real := rng.random() < self._real_share:
                    page = self._pages.draw(rng)
                else:
                    page = (documents if rng.random() < _DOCUMENTS else streets).draw()
                waiting += [cut_patch(page, rng, not is_real) for _ in range(_PATCHES_A_PAGE)]
            rng.shuffle(waiting)
            yield as_batch([waiting.pop() for _ in range(shard.batch)])


def as_batch(patches: list[Patch]) -> Batch:
    return Batch(torch.from_numpy(np.stack([p.pixels for p in patches])), [p.maps for p in patches])

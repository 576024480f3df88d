"""Scores a network during its run, on held-out real crops and on matched sets."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from PIL import Image

from literatim.data.holdout import Part
from literatim.imaging.load import Pixels
from literatim.imaging.preprocessing import Preprocessing
from literatim.metrics.reliance import measure_reliance
from literatim.recognition.batches import batches_of_one_width
from literatim.synth.crops.pairs import matched_sets
from literatim.text.protocol import Protocol
from literatim.training.recognition.objectives.base import Objective
from literatim.training.recognition.real import RealCrop
from literatim.training.recognition.sources import Sources

_BATCH_COLUMNS = 8192
_ENOUGH_TO_WATCH = 150  # crops


class Validation:
    def __init__(self, sources: Sources, preprocessing: Preprocessing, pairs: int) -> None:
        def fit(crop: Pixels) -> Pixels:
            return preprocessing.apply(Image.fromarray(crop)).pixels

        real = sources.held_out(Part.VALIDATION)
        self._real = real
        self._crops = [fit(crop.pixels) for crop in real]
        self._by_dataset = {
            name: (crops, [fit(crop.pixels) for crop in crops])
            for name, crops in held_out_by_dataset(sources).items()
        }
        sets = list(matched_sets(sources.unseen_fonts, sources.materials.words, pairs, seed=0))
        self._written = [each.strings for each in sets]
        self._pairs = [fit(image) for each in sets for image in each.images]

    def run(self, objective: Objective, device: torch.device) -> dict[str, float]:
        """Score the network, in percent. A growing `gap` means that it is learning words."""
        scores = {}
        objective.eval()
        if self._real:
            read = _transcribe(objective, self._crops, device)
            for name, protocol in (("accuracy", Protocol.FOLDED), ("exact", Protocol.EXACT)):
                right = [
                    crop.reads(text, protocol)
                    for crop, text in zip(self._real, read, strict=True)
                    if not protocol.skip_reason(crop.label)
                ]
                if 2 * len(right) > len(read):  # charset 36 says nothing of other scripts
                    scores[name] = 100 * sum(right) / len(right)
        for name, (crops, inputs) in self._by_dataset.items():
            texts = _transcribe(objective, inputs, device)
            scores[f"exact in {name}"] = 100 * fmean(map(RealCrop.reads, crops, texts))
        if self._written:
            pairs = measure_reliance(self._written, _transcribe(objective, self._pairs, device))
            scores |= {"words": pairs.words, "gap": pairs.gap, "autocorrected": pairs.autocorrected}
        objective.train()
        return scores


def held_out_by_dataset(sources: Sources) -> dict[str, list[RealCrop]]:
    """The held-out crops of each dataset that has enough of them, if there are several datasets."""
    names = {dataset.path: dataset.name for dataset in sources.real.datasets}
    crops = defaultdict(list)
    if len(set(names.values())) > 1:
        for crop in sources.all_held_out(Part.VALIDATION):
            crops[names[crop.dataset]].append(crop)
    return {name: own for name, own in crops.items() if len(own) >= _ENOUGH_TO_WATCH}


@torch.no_grad()
def _transcribe(objective: Objective, crops: Sequence[Pixels], device: torch.device) -> list[str]:
    read: dict[int, str] = {}
    for batch in batches_of_one_width(crops, _BATCH_COLUMNS):
        pixels = torch.from_numpy(np.stack([crops[number] for number in batch]))
        read.update(zip(batch, objective.transcribe(pixels.to(device)), strict=True))
    return [read[number] for number in range(len(crops))]

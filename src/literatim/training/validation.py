"""Scores a network during its run, on held-out real crops and on matched sets."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from literatim.data.holdout import Part
from literatim.imaging.load import Pixels
from literatim.imaging.preprocessing import Preprocessing
from literatim.metrics.reliance import measure_reliance
from literatim.synth.pairs import matched_sets
from literatim.text.protocol import Protocol
from literatim.training.objectives.base import Objective
from literatim.training.sources import Sources

_BATCH = 64


class Validation:
    def __init__(self, sources: Sources, preprocessing: Preprocessing, pairs: int) -> None:
        def fit(crop: Pixels) -> Pixels:
            return preprocessing.apply(Image.fromarray(crop)).pixels

        real = sources.held_out(Part.VALIDATION)
        self._real = real
        self._crops = [fit(crop.pixels) for crop in real]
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
        if self._written:
            pairs = measure_reliance(self._written, _transcribe(objective, self._pairs, device))
            scores |= {"words": pairs.words, "gap": pairs.gap, "autocorrected": pairs.autocorrected}
        objective.train()
        return scores


@torch.no_grad()
def _transcribe(objective: Objective, crops: Sequence[Pixels], device: torch.device) -> list[str]:
    by_width = defaultdict(list)
    for number, crop in enumerate(crops):
        by_width[crop.shape[1]].append(number)
    read: dict[int, str] = {}
    for numbers in by_width.values():
        for start in range(0, len(numbers), _BATCH):
            chosen = numbers[start : start + _BATCH]
            pixels = torch.from_numpy(np.stack([crops[number] for number in chosen]))
            read.update(zip(chosen, objective.transcribe(pixels.to(device)), strict=True))
    return [read[number] for number in range(len(crops))]

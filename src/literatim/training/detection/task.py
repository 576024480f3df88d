"""The task of training the detector, on patches of real and rendered pages."""

import itertools
import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from literatim.conversion.export import write_model
from literatim.errors import OptionError
from literatim.nets.architectures import restore_network
from literatim.synth.crops.renderer import Materials
from literatim.training.checkpoint import Checkpoint
from literatim.training.detection.patches import cut_patch
from literatim.training.detection.sources import Pages, as_canvas
from literatim.training.detection.stream import PageStream, as_batch
from literatim.training.loop.task import Batch, Shard
from literatim.training.recipe import Recipe

_VALIDATION_PATCHES, _RANGE_PATCHES, _BATCH = 480, 192, 16


class DetectionTask:
    phase_ends = (1.0,)

    def __init__(
        self, recipe: Recipe, start: Checkpoint, pages: Pages, materials: Materials
    ) -> None:
        if recipe.schedule.epochs:
            raise OptionError("a detector's schedule counts minutes or samples, and not epochs")
        self._recipe, self._pages, self._materials = recipe, pages, materials
        torch.manual_seed(recipe.seed + start.position.step)
        self.network = restore_network(start.config, start.weights)
        self.schedule, self.loss = recipe.schedule, _Loss(self.network)

    def batches(self, phase: int, shard: Shard) -> PageStream:
        return PageStream(self._pages, self._materials, self._recipe.data.real_share, shard)

    @torch.no_grad()
    def validate(self, device: torch.device) -> dict[str, float]:
        """Measure how far the found and the labelled cores overlap (Dice), on held-out pages."""
        rng, held_out = random.Random(0), self._pages.held_out[:_VALIDATION_PATCHES]
        if not held_out:
            return {}
        each = min(_VALIDATION_PATCHES // len(held_out), 16)
        patches = (cut_patch(p, rng, False) for p in map(as_canvas, held_out) for _ in range(each))
        sums = np.zeros(2)
        self.network.eval()
        while some := list(itertools.islice(patches, _BATCH)):
            pixels, maps = as_batch(some)
            found = (self.network(pixels.to(device))[:, 0] > 0).cpu().numpy()
            cores, _, weight = np.stack(maps, axis=1)
            weight = weight > 0
            sums += (2 * (found * cores * weight).sum(), ((found + cores) * weight).sum())
        self.network.train()
        return {"overlap": float(100 * sums[0] / max(sums[1], 1))}

    def export(self, end: Checkpoint, out: Path) -> None:
        ranges = None
        if self._recipe.int8:
            pixels = next(iter(self.batches(0, Shard("int8", _RANGE_PATCHES, 0, 1, None)))).pixels
            ranges = list(pixels.numpy().reshape(-1, 8 * pixels.shape[1], *pixels.shape[2:]))
        write_model(out, end.model_config, end.model_weights, ranges)


class _Loss(nn.Module):
    """Cross-entropy and Dice loss on the cores, and the error of the thickness inside them."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> Tensor:
        logits, guessed = self.network(batch.pixels).unbind(1)
        cores, thickness, weight = torch.from_numpy(np.stack(batch.labels, axis=1)).to(
            logits.device
        )
        entropy = functional.binary_cross_entropy_with_logits(logits, cores, weight)
        found = logits.sigmoid() * weight.clamp(max=1)
        # Each patch counts alike, so that a lone digit weighs as much as a page of prose.
        shared, total = (found * cores).sum((1, 2)), (found.square() + cores.square()).sum((1, 2))
        dice = 1 - ((2 * shared + 20) / (total + 20)).mean()
        inside = cores * (-thickness).exp()  # thin lines have few cells
        error = ((guessed - thickness).abs() * inside).sum() / (inside.sum() + 1)
        return (4 * entropy + dice + error) * len(logits)

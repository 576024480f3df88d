"""The task of training a recogniser, on rendered crops and then on real ones among them."""

from dataclasses import replace
from pathlib import Path

import torch
from torch.utils.data import IterableDataset

from literatim._util.logs import log
from literatim.conversion.export import write_model
from literatim.data.holdout import Part
from literatim.errors import OptionError
from literatim.nets.architectures import restore_network
from literatim.text.charset import Charset
from literatim.training.calibration.calibrate import calibrate
from literatim.training.checkpoint import Checkpoint, halved
from literatim.training.loop.task import Batch, Shard
from literatim.training.recipe import Recipe
from literatim.training.recognition.objectives import OBJECTIVES
from literatim.training.recognition.sources import Sources
from literatim.training.recognition.stream import Stream, int8_crops
from literatim.training.recognition.validation import Validation

_TIMING = 0.01  # of the run; after it the speed is known


class RecognitionTask:
    def __init__(self, recipe: Recipe, start: Checkpoint, sources: Sources) -> None:
        self._recipe, self._config, self._sources = recipe, start.config, sources
        self._real_crops = len(sources.real.parts[Part.TRAINING])
        self.schedule = recipe.schedule.counted(self._real_crops, recipe.data.real_share)
        torch.manual_seed(recipe.seed + start.position.step)
        self.network = restore_network(start.config, start.weights)
        if self.schedule.freeze_trunk:
            self.network.freeze_trunk()
        charset = Charset(start.config.charset)
        self.loss = OBJECTIVES[self.network.objective](self.network, charset, recipe.orders)
        if self.loss.needs_boxes and self._real_crops and recipe.data.real_share:
            raise OptionError(
                "segmentation learns from character boxes, which real crops lack; "
                "with data.real_share = 0 they serve for validation alone"
            )
        if sources.real.has_loose_labels and not self.loss.takes_loose_labels:
            raise OptionError("only a CTC model can learn from labels that leave something out")
        self._validation = Validation(sources, start.config.preprocessing, recipe.pairs)

    @property
    def phase_ends(self) -> tuple[float, float]:
        """The ends of the two phases. Real crops join with the decay, or at once."""
        schedule = self.schedule
        needs_speed = self._recipe.data.real_passes is not None and not schedule.samples
        return max(1 - (schedule.decay or 1), _TIMING * needs_speed), 1.0

    def batches(self, phase: int, shard: Shard) -> IterableDataset[Batch]:
        real_share = self._real_share(shard.run_samples) if phase else 0
        data = replace(self._recipe.data, real_share=real_share)
        return Stream(
            self._sources,
            self._config,
            data,
            shard.batch,
            shard.seed,
            shard.process,
            shard.processes,
        )

    def validate(self, device: torch.device) -> dict[str, float]:
        return self._validation.run(self.loss, device)

    def export(self, end: Checkpoint, out: Path) -> None:
        recipe, can = self._recipe, end.config.capabilities
        weights = halved(end.model_weights) if recipe.float16 else end.model_weights
        if not (can.is_ctc or can.modes):
            write_model(out, end.model_config, weights)
            return
        is_int8 = recipe.int8 and can.static_int8
        log.info("exporting to %s and calibrating", "int8" if is_int8 else "float32")
        ranges = int8_crops(self._sources, end.config) if is_int8 else None
        write_model(out, end.model_config, weights, ranges)
        log.info("%s", calibrate(out, self._sources, recipe.calibration_pairs).describe())

    def _real_share(self, run_samples: float | None) -> float:
        data = self._recipe.data
        if not run_samples or data.real_passes is None:
            return data.real_share
        with_real = run_samples * (1 - self.phase_ends[0])
        return min(data.real_share, data.real_passes * self._real_crops / with_real)

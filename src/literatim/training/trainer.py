"""The one training loop, for every network and objective."""

import json
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor
from torch.utils.data import DataLoader

from literatim.data.holdout import Part
from literatim.errors import TrainingError
from literatim.reading.config import ModelConfig
from literatim.text.charset import Charset
from literatim.training.checkpoint import CHECKPOINT, Checkpoint, Position, restore_network
from literatim.training.muon import build_optimisers
from literatim.training.objectives import build_objective
from literatim.training.recipe import Recipe
from literatim.training.sources import Sources
from literatim.training.stream import Batch, Stream
from literatim.training.validation import Validation

LOG = "log.jsonl"
_MAX_GRADIENT_NORM = 20.0


@dataclass(frozen=True)
class Status:
    position: Position
    progress: float  # from 0 to 1
    loss: float  # a running mean, for each crop
    scores: dict[str, float] = field(default_factory=dict)  # after a validation


class Trainer:
    """`start` is a checkpoint to resume, or one with no optimiser state, or with no tensors."""

    def __init__(
        self, recipe: Recipe, start: Checkpoint, sources: Sources, out: Path, on: Accelerator
    ) -> None:
        self._recipe, self._sources, self._out, self._accelerator = recipe, sources, out, on
        self._config: ModelConfig = start.config
        self._position = replace(start.position)
        self._charset = Charset(start.config.charset)
        torch.manual_seed(recipe.seed)
        self._network = restore_network(start.config, start.weights)
        self._network.to(on.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._objective = build_objective(recipe.objective, self._network, self._charset)
        self._shared = on.prepare(self._objective)
        precision = torch.bfloat16 if on.mixed_precision == "bf16" else torch.float32
        self._optimisers = build_optimisers(self._network, recipe.schedule.weight_decay, precision)
        start.restore(self._optimisers)
        self._validation = Validation(sources, start.config.preprocessing, recipe.pairs)
        self._loss = math.nan

    @property
    def progress(self) -> float:
        return self._recipe.schedule.progress(self._position.seconds, self._position.samples)

    def run(self, watch: Callable[[Status], None]) -> Checkpoint:
        """Train to the schedule's end. Only the main process validates, writes and is watched."""
        recipe, position = self._recipe, self._position
        saved = validated = position.seconds
        clock = time.monotonic()
        for batch in self._batches():
            self._step(batch)
            elapsed, clock = time.monotonic() - clock, time.monotonic()
            self._advance(len(batch.labels), elapsed)
            if not self._accelerator.is_main_process:
                continue
            scores = {}
            if self.progress == 1 or position.seconds - saved >= 60 * recipe.checkpoint_minutes:
                self._capture().save(self._out / CHECKPOINT)
                saved = position.seconds
            if self.progress == 1 or position.seconds - validated >= 60 * recipe.validation_minutes:
                scores = self._validate()
                validated = position.seconds
            watch(Status(position, self.progress, self._loss, scores))
        return self._capture()

    def _batches(self) -> Iterator[Batch]:
        """Synthetic crops at the constant rate, then real ones among them in the decay."""
        schedule, accelerator = self._recipe.schedule, self._accelerator
        for end, with_real in ((1 - schedule.decay, False), (1.0, True)):
            if self.progress >= end:
                continue
            # The seed moves on with the weights' age, so no run or resumption repeats a crop.
            age = self._config.history.samples + self._position.samples
            stream = Stream(
                self._sources,
                self._charset,
                self._config.preprocessing,
                batch=math.ceil(schedule.batch / accelerator.num_processes),
                random_ratio=self._recipe.data.random_ratio,
                real_share=self._real_share() if with_real else 0,
                seed=f"{self._recipe.seed}/{age}/{accelerator.process_index}",
            )
            for batch in DataLoader(stream, batch_size=None, num_workers=self._recipe.workers):
                yield batch._replace(pixels=batch.pixels.to(accelerator.device, non_blocking=True))
                if self.progress >= end:
                    break

    def _real_share(self) -> float:
        data, schedule = self._recipe.data, self._recipe.schedule
        whole_run = self._position.samples / self.progress if self.progress else schedule.samples
        if not whole_run:
            return data.real_share
        allowed = data.real_passes * len(self._sources.real.parts[Part.TRAINING])
        return min(data.real_share, allowed / (whole_run * schedule.decay))

    def _step(self, batch: Batch) -> None:
        schedule, accelerator = self._recipe.schedule, self._accelerator
        total: Tensor = self._shared(batch)
        # Batches of wide crops are smaller, so a fixed divisor gives each letter equal weight.
        accelerator.backward(total * accelerator.num_processes / schedule.batch)
        # Gradients are shared by now, so every process comes to the same verdict.
        norm = torch.nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT_NORM)
        if not norm.isfinite():
            raise TrainingError(
                f"the loss or its gradient is not finite at step {self._position.step + 1}. "
                f"{self._out / CHECKPOINT} was not touched: lower schedule.rate and resume"
            )
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate_at(self._position.step, self.progress)
            optimiser.step()
            optimiser.zero_grad()
        loss = total.item() / len(batch.labels)
        self._loss = loss if math.isnan(self._loss) else 0.99 * self._loss + 0.01 * loss

    def _advance(self, samples: int, seconds: float) -> None:
        """All processes go by the main one's clock, so that they end on the same step."""
        accelerator = self._accelerator
        mine = (samples, seconds * accelerator.is_main_process)
        shared = accelerator.reduce(torch.tensor(mine, device=accelerator.device), "sum").tolist()
        self._position.step += 1
        self._position.samples += round(shared[0])
        self._position.seconds += shared[1]

    def _validate(self) -> dict[str, float]:
        scores = self._validation.run(self._objective, self._accelerator.device)
        entry = asdict(self._position) | {"loss": self._loss} | scores
        with (self._out / LOG).open("a") as log:
            print(json.dumps({key: round(value, 3) for key, value in entry.items()}), file=log)
        return scores

    def _capture(self) -> Checkpoint:
        return Checkpoint.capture(self._config, self._position, self._network, self._optimisers)

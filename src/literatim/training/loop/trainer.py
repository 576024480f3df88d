"""The one training loop, for every task."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor

from literatim.errors import TrainingError
from literatim.training.checkpoint import CHECKPOINT, Checkpoint, TrainerState
from literatim.training.loop.averaging import Average
from literatim.training.loop.loading import STOP_SIGNALS, load_batches, worker_count
from literatim.training.loop.log import Log
from literatim.training.loop.muon import build_optimisers
from literatim.training.loop.replay import Replay
from literatim.training.loop.task import Batch, Shard, Task
from literatim.training.recipe import Recipe

_MAX_GRADIENT_NORM = 20.0
_LOG_EVERY = 0.01  # of the run


@dataclass(frozen=True)
class Status:
    position: TrainerState
    progress: float  # from 0 to 1
    loss: float  # a running mean, for each crop
    scores: dict[str, float] = field(default_factory=dict)  # after a validation


class Trainer:
    """Trains a task's network from `start`, which may also hold the optimisers' state."""

    def __init__(
        self, task: Task, recipe: Recipe, start: Checkpoint, out: Path, on: Accelerator
    ) -> None:
        self._task, self._recipe, self._out, self._accelerator = task, recipe, out, on
        self._network, self._schedule = task.network, task.schedule
        self._config, self._position = start.config, replace(start.position)
        self._network.to(on.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._shared = on.prepare(task.loss)
        self._optimisers = build_optimisers(
            self._network,
            self._schedule.weight_decay,
            torch.bfloat16 if on.mixed_precision == "bf16" else torch.float32,
            muon=self._schedule.optimiser == "muon",
        )
        self._average = Average(start.average, on.device)
        self._replay = Replay(recipe.data.repeats, 1e9 * recipe.data.replay_gigabytes)
        start.restore(self._optimisers)
        self._loss = math.nan
        self._asked_to_stop = self._stopping = False

    @property
    def progress(self) -> float:
        return self._schedule.progress(self._position.seconds, self._position.samples)

    def run(self, watch: Callable[[Status], None]) -> Checkpoint:
        """Train to the end or to a signal. Only the main process validates, writes and reports."""
        recipe, position = self._recipe, self._position
        saved = validated = position.seconds
        log, logged, clock = Log(self._out, position.step), self.progress, time.monotonic()
        with self._stopping_on_signal(), contextlib.closing(self._batches()) as batches:
            for batch in batches:
                self._step(batch)
                elapsed, clock = time.monotonic() - clock, time.monotonic()
                self._advance(len(batch.labels), elapsed)
                if not self._accelerator.is_main_process:
                    continue
                scores, last = {}, self.progress == 1 or self._stopping
                if last or position.seconds - saved >= 60 * recipe.checkpoint_minutes:
                    self._capture().save(self._out / CHECKPOINT)
                    saved = position.seconds
                if last or position.seconds - validated >= 60 * recipe.validation_minutes:
                    scores = self._task.validate(self._accelerator.device)
                    validated = position.seconds
                if scores or last or self.progress - logged >= _LOG_EVERY:
                    log.add(asdict(position) | {"loss": self._loss} | scores)
                    logged = self.progress
                watch(Status(position, self.progress, self._loss, scores))
        if self._accelerator.is_main_process:
            log.draw()
        return self._capture()

    @contextlib.contextmanager
    def _stopping_on_signal(self) -> Iterator[None]:
        """Let a signal end the run after the step in hand, so the weights are whole."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        usual = {
            number: signal.signal(number, lambda *_: setattr(self, "_asked_to_stop", True))
            for number in STOP_SIGNALS
        }
        try:
            yield
        finally:
            for number, handler in usual.items():
                signal.signal(number, handler)

    def _batches(self) -> Generator[Batch, None, None]:
        """Yield the batches of each phase that is still ahead."""
        recipe, accelerator = self._recipe, self._accelerator
        workers = worker_count(recipe.workers, accelerator.device, accelerator.num_processes)
        for phase, end in enumerate(self._task.phase_ends):
            if self.progress >= end or self._stopping:
                continue
            stream = self._task.batches(phase, self._shard())
            for batch in load_batches(stream, workers, accelerator.device):
                yield self._replay.fill(batch)
                if self.progress >= end or self._stopping:
                    break

    def _shard(self) -> Shard:
        samples, processes = self._position.samples, self._accelerator.num_processes
        return Shard(
            # The seed moves on with the weights' age, so no run or resumption repeats a sample.
            seed=f"{self._recipe.seed}/{self._config.history.samples + samples}",
            batch=math.ceil(self._schedule.batch / processes / self._recipe.data.repeats),
            process=self._accelerator.process_index,
            processes=processes,
            run_samples=samples / self.progress if self.progress else self._schedule.samples,
            samples=samples,
        )

    def _step(self, batch: Batch) -> None:
        schedule, accelerator = self._schedule, self._accelerator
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
        if self.progress > 1 - schedule.average and accelerator.is_main_process:
            self._average.add(self._network)
        loss, weight = total.item() / len(batch.labels), max(1 / (self._position.step + 1), 0.02)
        self._loss = loss if math.isnan(self._loss) else self._loss + weight * (loss - self._loss)

    def _advance(self, samples: int, seconds: float) -> None:
        """Count a step over all processes.

        All processes go by the main one's clock, so that they end on the same step.
        """
        accelerator = self._accelerator
        mine = (samples, seconds * accelerator.is_main_process, self._asked_to_stop)
        shared = accelerator.reduce(torch.tensor(mine, device=accelerator.device), "sum").tolist()
        self._position.step += 1
        self._position.samples += round(shared[0])
        self._position.seconds += shared[1]
        self._stopping = shared[2] > 0

    def _capture(self) -> Checkpoint:
        return Checkpoint.capture(
            self._config, self._position, self._network, self._optimisers, self._average.state
        )

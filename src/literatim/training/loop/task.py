"""What the trainer asks of the task that it is handed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from torch import nn
from torch.utils.data import IterableDataset

from literatim.training.checkpoint import Checkpoint
from literatim.training.recipe import Schedule


class Batch(NamedTuple):
    pixels: torch.Tensor  # uint8 (batch, height, width, 3)
    labels: list[Any]  # one for each image, in the task's own form


@dataclass(frozen=True)
class Shard:
    """One process's share of the batches, from here to the end of a phase."""

    seed: str  # which no other stretch of any run on these weights has had
    batch: int
    process: int
    processes: int
    run_samples: float | None  # that the whole run is expected to take, once that is known
    samples: int = 0  # that it has taken so far


class Task(Protocol):
    """A network, with its batches, loss, validation and export."""

    @property
    def network(self) -> nn.Module: ...

    @property
    def loss(self) -> nn.Module:
        """The module that holds the network, and maps a `Batch` to its summed loss."""

    @property
    def schedule(self) -> Schedule: ...

    @property
    def phase_ends(self) -> Sequence[float]:
        """The progress at which each phase ends. The last is 1."""

    def batches(self, phase: int, shard: Shard) -> IterableDataset[Batch]:
        """Return an endless stream of batches."""

    def validate(self, device: torch.device) -> dict[str, float]:
        """Score the network as it stands."""

    def export(self, end: Checkpoint, out: Path) -> None:
        """Write the model that users will run."""

"""Renders a training set once for all the runs that share it. That is a third of a run's time."""

import itertools
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import IterableDataset

from literatim.synth.crops.renderer import MAX_LENGTH
from literatim.training.checkpoint import Checkpoint
from literatim.training.loop.task import Batch, Shard
from literatim.training.recipe import Recipe
from literatim.training.recognition.sources import Sources
from literatim.training.recognition.stream import Label, Stream
from literatim.training.recognition.task import RecognitionTask

_MAX_BYTES = 1_500_000_000  # of one set


def is_worth_storing(recipe: Recipe) -> bool:
    """Whether its crops are of one size, few enough, and rendered by the core that trains."""
    assert recipe.model
    return (
        recipe.model.preprocessing.fixed
        and _count(recipe) * _row(recipe).itemsize <= _MAX_BYTES
        and not (recipe.workers or torch.cuda.is_available())
    )


class StoredTask(RecognitionTask):
    """Trains on the crops in a file, which it first renders if there is none."""

    def __init__(self, path: Path, recipe: Recipe, start: Checkpoint, sources: Sources) -> None:
        super().__init__(recipe, start, sources)
        self._path = path
        if not path.exists():
            data = replace(recipe.data, real_share=0)
            _store(Stream(sources, start.config, data, 1, str(recipe.seed)), recipe, path)

    def batches(self, phase: int, shard: Shard) -> IterableDataset[Batch]:
        return _Replay(self._path, shard.samples, shard.batch)


@dataclass(frozen=True)
class _Replay(IterableDataset[Batch]):
    path: Path
    start: int
    batch: int

    def __iter__(self) -> Iterator[Batch]:
        stored = np.load(self.path, mmap_mode="r")
        for start in range(self.start, len(stored), self.batch):
            rows = np.array(stored[start : start + self.batch])
            labels = [
                Label(text, len(text), boxes[: len(text)].copy())
                for text, boxes in zip(rows["text"].tolist(), rows["boxes"], strict=True)
            ]
            yield Batch(torch.from_numpy(rows["pixels"].copy()), labels)


def _store(stream: Stream, recipe: Recipe, path: Path) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    row, count = _row(recipe), _count(recipe)
    header = {"descr": row.descr, "fortran_order": False, "shape": (count,)}
    try:
        with partial.open("wb") as file:  # not mapped, so that a full disk is an error
            np.lib.format.write_array_header_1_0(file, header)
            for pixels, label in itertools.islice(stream.examples(), count):
                boxes = np.zeros((MAX_LENGTH, 4), np.float32)
                boxes[: len(label.text)] = label.boxes
                file.write(np.array((pixels, label.text, boxes), row).tobytes())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _count(recipe: Recipe) -> int:
    schedule = recipe.schedule
    return math.ceil((schedule.samples or 0) / schedule.batch) * schedule.batch


def _row(recipe: Recipe) -> np.dtype[np.void]:
    assert recipe.model
    size = recipe.model.preprocessing
    return np.dtype(
        [
            ("pixels", np.uint8, (size.height, size.widths[0], 3)),
            ("text", f"U{MAX_LENGTH}"),
            ("boxes", np.float32, (MAX_LENGTH, 4)),
        ]
    )

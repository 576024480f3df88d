"""Brings batches to the device, from worker processes where those help."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils.data import DataLoader, IterableDataset

from literatim._util.processes import usable_cores
from literatim.training.loop.task import Batch

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_READY = 8  # batches of each worker; workers take turns, so a slow batch would stall the others


def worker_count(wanted: int | None, device: torch.device, processes: int) -> int:
    """Workers for each training process. By default a GPU gets all spare cores, and a CPU none.

    They need `fork`, since the mapped crops and the open fonts can't be pickled.
    """
    if "fork" not in multiprocessing.get_all_start_methods():
        return 0
    if wanted is not None:
        return wanted
    return 0 if device.type == "cpu" else max(usable_cores() // processes - 1, 0)


def load_batches(
    stream: IterableDataset[Batch], workers: int, device: torch.device
) -> Iterator[Batch]:
    loader = DataLoader(
        stream,
        batch_size=None,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,
        prefetch_factor=_READY if workers else None,
        worker_init_fn=_give_way_to_the_trainer,
        collate_fn=_as_it_is,
        pin_memory=device.type == "cuda",
    )
    for batch in loader:
        yield batch._replace(pixels=batch.pixels.to(device, non_blocking=True))


def _as_it_is(batch: Any) -> Any:
    """Collate nothing.

    The default would make a shared tensor of each crop's boxes, and run out of descriptors.
    """
    return batch


def _give_way_to_the_trainer(_: int) -> None:
    """Lower a worker's priority, and make it ignore the signals that stop a run.

    A signal to the whole group would end the workers before the weights are saved.
    """
    os.nice(10)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)

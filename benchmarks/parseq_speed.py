"""PARSeq-S in ONNX Runtime beside the plain PyTorch module. Speed needs no trained weights."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import typer

from benchmarks.common import CORES, print_machine, print_table
from literatim.conversion.export import write_model
from literatim.nets.architectures import restore_network
from literatim.nets.parseq import Parseq
from literatim.recognition.parseq import modes
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.training.recipe import load_recipe
from literatim.training.recognition.torch_parseq import TorchParseq
from literatim.training.start import starting_point

_LENGTH = 7
_ROUNDS = {1: 30, 32: 5}  # for each size of batch


def main() -> None:
    print_machine()
    torch.set_num_threads(CORES)
    config = starting_point(load_recipe("parseq-s")).config
    network = restore_network(config, {}).eval()
    assert isinstance(network, Parseq)
    engines: dict[str, modes.ParseqModel] = {"PyTorch": TorchParseq(network)}
    for name, int8 in (("ONNX float32", None), ("ONNX int8", [])):
        with TemporaryDirectory() as scratch:
            write_model(Path(scratch), config, network.state_dict(), int8)
            engines[name] = OnnxParseq(Path(scratch), config, CORES)
    print_table(["engine", "batch", "crops a second", "times PyTorch"], _rows(engines))


def _rows(engines: dict[str, modes.ParseqModel]) -> Iterator[list[object]]:
    for batch, rounds in _ROUNDS.items():
        pixels = np.random.default_rng(0).integers(256, size=(batch, 32, 128, 3), dtype=np.uint8)
        times: dict[str, list[float]] = {name: [] for name in engines}
        for _ in range(rounds):
            for name, model in engines.items():  # in turn, so that the machine's drift is shared
                time.sleep(0.05)  # until the last engine's threads have stopped spinning
                start = time.perf_counter()
                image = model.encode(pixels)
                modes.refine(model, image, modes.left_to_right(model, image, batch, _LENGTH))
                times[name].append(time.perf_counter() - start)
        speeds = {name: batch / statistics.median(each) for name, each in times.items()}
        for name, speed in speeds.items():
            yield [name, batch, speed, f"{speed / speeds['PyTorch']:.2f}"]


if __name__ == "__main__":
    typer.run(main)

"""One run of a study: it trains, from its last checkpoint if it has one, and is scored."""

import itertools
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch

from literatim.conversion.export import write_model
from literatim.data.layouts import samples_in
from literatim.models.config import Decoding, ModelConfig
from literatim.reader.reader import Reader
from literatim.study.benchmark import Benchmark, Outcome
from literatim.study.plan import Run
from literatim.study.record import MAIN, Finished
from literatim.study.stored_crops import StoredTask
from literatim.training.checkpoint import Checkpoint
from literatim.training.recognition.task import RecognitionTask
from literatim.training.run import run_recipe


@dataclass(frozen=True)
class Trial:
    run: Run
    folder: Path
    benchmark: Benchmark
    rendered: Path | None  # the benchmark's rendered crops
    training_crops: Path | None  # where they are stored, if they are


def perform(trial: Trial, threads: int) -> Finished:
    run, folder, benchmark = trial.run, trial.folder, trial.benchmark
    torch.set_num_threads(threads)
    warnings.simplefilter("ignore", UserWarning)  # hints about single crops
    task = partial(StoredTask, trial.training_crops) if trial.training_crops else RecognitionTask
    run_recipe(run.recipe, folder, resume=True, recognition=task)
    config = ModelConfig.load(folder)
    if config.history.samples < (run.recipe.schedule.samples or 0):
        raise KeyboardInterrupt  # the trainer took it, to save its checkpoint
    by_sight = 0 if config.capabilities.is_ctc else None

    def evaluate(reader: Reader) -> Outcome:
        rendered = samples_in(filter(None, [trial.rendered]))
        images = (sample.image for sample in itertools.chain(benchmark.real_samples(), rendered))
        readings = reader.read_all(images, context=by_sight, effort="fast")
        return benchmark.score([reading.text for reading in readings])

    outcomes = {way: evaluate(reader) for way, reader in _readers(folder, config, threads).items()}
    return Finished(run.fingerprint(benchmark.fingerprint), config.history.samples, outcomes)


def _readers(folder: Path, config: ModelConfig, threads: int) -> dict[str, Reader]:
    if config.capabilities.modes:
        return {
            MAIN: Reader(folder, threads=threads, decode="ar", refine=0),
            "AR, refined": Reader(folder, threads=threads, decode="ar", refine=1),
            "NAR": Reader(folder, threads=threads, decode="nar", refine=0),
            "NAR, refined": Reader(folder, threads=threads, decode="nar", refine=2),
        }
    readers = {MAIN: Reader(folder, threads=threads)}
    if config.architecture.get("prediction") == "mutual":
        readers["its partner"] = Reader(_partner(folder, config), threads=threads)
    return readers


def _partner(folder: Path, config: ModelConfig) -> Path:
    """The segmentation half of a mutual pair, as a model folder of its own."""
    name = "segmentation"
    weights = {
        key.removeprefix(f"{name}."): weight
        for key, weight in Checkpoint.of_model(folder).weights.items()
        if key.startswith(f"{name}.")
    }
    alone = replace(
        config,
        architecture=config.architecture | {"prediction": name},
        decoding=Decoding(name, config.decoding.max_length),
    )
    write_model(folder / name, alone, weights)
    return folder / name

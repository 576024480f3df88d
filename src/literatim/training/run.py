"""A run from end to end: its sources, its training, and the model folder that it leaves."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from accelerate import Accelerator

from literatim._util.logs import log
from literatim._util.output import clear_partial_files, require_free
from literatim._util.progress import Update, progress
from literatim.errors import DataError, ModelError
from literatim.text.charset import Charset
from literatim.training.bundle import unpack
from literatim.training.checkpoint import CHECKPOINT, Checkpoint
from literatim.training.detection.sources import load_page_sources
from literatim.training.detection.task import DetectionTask
from literatim.training.loop.hardware import build_accelerator
from literatim.training.loop.task import Task
from literatim.training.loop.trainer import Status, Trainer
from literatim.training.recipe import RECIPE, Recipe
from literatim.training.recognition.outcome import Comparison, compare, verdict
from literatim.training.recognition.sources import Sources, load_sources
from literatim.training.recognition.task import RecognitionTask
from literatim.training.start import starting_model, starting_point, with_characters


@dataclass(frozen=True)
class Training:
    """What a run did."""

    out: Path
    """The model folder."""
    samples: int
    minutes: float
    finished: bool
    """False if a signal ended it early. The model is usable, and `resume` goes on."""
    wrote_model: bool
    """False in all but the first of several processes."""
    comparisons: tuple[Comparison, ...] = ()
    """Of the model before and after, on held-out crops."""

    def to_dict(self) -> dict[str, Any]:
        comparisons = list(map(asdict, self.comparisons))
        return asdict(self) | {"out": str(self.out), "comparisons": comparisons}


def run_recipe(
    recipe: Recipe,
    out: Path,
    resume: bool = False,
    recognition: Callable[[Recipe, Checkpoint, Sources], Task] = RecognitionTask,
) -> Training:
    """Train into `out`, which ends as a model folder. `recognition` builds a recogniser's task."""
    accelerator = build_accelerator()
    is_main, say = accelerator.is_main_process, accelerator.on_main_process(partial(log.info, "%s"))
    resuming = resume and (out / CHECKPOINT).exists()
    if not (resuming or (resume and (out / RECIPE).exists())):
        require_free(out, "--resume goes on with a run there, and --from starts from a model")
    start = Checkpoint.load(out / CHECKPOINT) if resuming else starting_point(recipe)
    with tempfile.TemporaryDirectory() as scratch:
        task: Task
        data, words, languages = unpack(recipe.data, Path(scratch))
        if start.config.capabilities.detects:
            pages, materials = load_page_sources(data, words)
            for line in (*pages.describe(), materials.fonts.describe()):
                say(line)
            task, sources = DetectionTask(recipe, start, pages, materials), None
        else:
            sources = load_sources(data, start.config, words, languages)
            for line in sources.describe():
                say(line)
            if added := _new_characters(start, sources, allowed=data.adapt and not resuming):
                say(f"adding {len(added)} characters to the model: {added}")
                start, recipe = with_characters(start, added), recipe.for_new_characters()
            task = recognition(recipe, start, sources)
        trainer = Trainer(task, recipe, start, out, accelerator)
        accelerator.wait_for_everyone()  # all have seen `out` before one writes to it
        if is_main:
            clear_partial_files(out)
            recipe.save(out)
        say(_describe(accelerator))
        with progress("training", 1, wanted=is_main) as update:
            end = trainer.run(partial(_report, update))
        accelerator.end_training()
        if not (finished := trainer.progress == 1):
            say("interrupted; --resume goes on from here. Writing the model as it stands")
        comparisons: tuple[Comparison, ...] = ()
        if is_main:
            task.export(end, out)
            comparisons = _compare_with_start(recipe, out, sources) if sources else ()
    samples, minutes = end.position.samples, end.position.seconds / 60
    return Training(out, samples, minutes, finished, is_main, comparisons)


def _new_characters(start: Checkpoint, sources: Sources, allowed: bool) -> str:
    added = Charset(start.config.charset).unknown("".join(sources.characters))
    if added and not allowed:
        raise DataError(f"the model lacks {added!r}; a new run with data.adapt adds them")
    return added


def _report(update: Update, status: Status) -> None:
    at = status.position
    note = f"{at.samples:,} crops, {at.samples / at.seconds:.0f} a second, loss {status.loss:.2f}"
    update(status.progress, note)
    if status.scores:
        scores = ", ".join(f"{name} {value:.1f}" for name, value in status.scores.items())
        log.info("%.1f min: %s; %s", at.seconds / 60, note, scores)


def _compare_with_start(recipe: Recipe, out: Path, sources: Sources) -> tuple[Comparison, ...]:
    try:
        before = starting_model(recipe)
    except ModelError as error:
        log.info("nothing to compare with: %s", error)
        return ()
    if not before:
        return ()
    comparisons = compare(before, out, sources)
    for line in (*(each.describe() for each in comparisons), verdict(comparisons)):
        log.info("%s", line)
    return tuple(comparisons)


def _describe(accelerator: Accelerator) -> str:
    count = accelerator.num_processes
    processes = "1 process" if count == 1 else f"{count} processes"
    precision = accelerator.mixed_precision.replace("no", "float32")
    return f"training on {accelerator.device.type} in {processes}, {precision}"

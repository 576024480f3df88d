"""A run from end to end: its sources, its training, and the model folder that it leaves."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from accelerate import Accelerator

from literatim.conversion.export import write_model
from literatim.errors import DataError, ModelError
from literatim.output import clear_partial_files, require_free
from literatim.text.charset import Charset
from literatim.training.bundle import unpack
from literatim.training.calibration import calibrate
from literatim.training.checkpoint import CHECKPOINT, Checkpoint
from literatim.training.hardware import build_accelerator
from literatim.training.outcome import compare, verdict
from literatim.training.recipe import RECIPE, Recipe
from literatim.training.sources import Sources, load_sources
from literatim.training.start import starting_model, starting_point, with_characters
from literatim.training.stream import int8_crops
from literatim.training.trainer import Status, Trainer

Say = Callable[[str], None]


def train(
    recipe: Recipe, out: Path, resume: bool, watch: Callable[[Status], None], say: Say
) -> bool:
    """Train into `out`, which ends as a model folder. True in the process that wrote it."""
    accelerator = build_accelerator()
    say = accelerator.on_main_process(say)
    resuming = resume and (out / CHECKPOINT).exists()
    if not (resuming or (resume and (out / RECIPE).exists())):
        require_free(out, "--resume goes on with a run there, and --from starts from a model")
    start = Checkpoint.load(out / CHECKPOINT) if resuming else starting_point(recipe)
    with tempfile.TemporaryDirectory() as scratch:
        data, config = recipe.data, start.config
        sources = unpack(data, config, Path(scratch)) if data.bundle else load_sources(data, config)
        for line in sources.describe():
            say(line)
        if added := Charset(config.charset).unknown("".join(sources.characters)):
            if resuming or not data.adapt:
                raise DataError(f"the model lacks {added!r}; a new run with data.adapt adds them")
            say(f"adding {len(added)} characters to the model: {added}")
            start = with_characters(start, added)
        trainer = Trainer(recipe, start, sources, out, accelerator)
        accelerator.wait_for_everyone()  # all have seen `out` before one writes to it
        if is_main := accelerator.is_main_process:
            clear_partial_files(out)
            recipe.save(out)
        say(_describe(accelerator))
        end = trainer.run(watch)
        accelerator.end_training()
        if trainer.progress < 1:
            say("interrupted; --resume goes on from here. Writing the model as it stands")
        if is_main:
            _finish(recipe, end, sources, out, say)
        return is_main


def _finish(recipe: Recipe, end: Checkpoint, sources: Sources, out: Path, say: Say) -> None:
    if end.config.has_dial:
        say(f"exporting{' to int8' * recipe.int8} and calibrating")
        ranges = int8_crops(sources, end.config) if recipe.int8 else None
        write_model(out, end.model_config, end.model_weights, ranges)
        say(calibrate(out, sources, recipe.calibration_pairs).describe())
    else:
        write_model(out, end.model_config, end.model_weights)
    try:
        before = starting_model(recipe)
    except ModelError as error:
        say(f"nothing to compare with: {error}")
        return
    if before:
        comparisons = compare(before, out, sources)
        for line in (*(each.describe() for each in comparisons), verdict(comparisons)):
            say(line)


def _describe(accelerator: Accelerator) -> str:
    count, precision = (
        accelerator.num_processes,
        accelerator.mixed_precision.replace("no", "float32"),
    )
    return (
        f"training on {accelerator.device.type} in {count} process{'es' * (count > 1)}, {precision}"
    )

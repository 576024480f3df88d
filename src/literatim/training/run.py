"""A run from end to end: where its weights start, its training, and the model folder it leaves."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from literatim.files import require_free
from literatim.reading.config import BUNDLED, ModelConfig
from literatim.text.charset import Charset
from literatim.training.bundle import unpack
from literatim.training.calibration import Calibrated, calibrate
from literatim.training.checkpoint import CHECKPOINT, Checkpoint, Position
from literatim.training.export import int8_crops, write_model
from literatim.training.hardware import build_accelerator
from literatim.training.recipe import RECIPE, Recipe
from literatim.training.sources import load_sources
from literatim.training.trainer import Status, Trainer


def train(
    recipe: Recipe,
    out: Path,
    resume: bool,
    watch: Callable[[Status], None],
    say: Callable[[str], None],
) -> Calibrated | None:
    """Train into `out`, which ends as a model folder. Processes but the main one return None."""
    accelerator = build_accelerator()
    say = accelerator.on_main_process(say)
    if not (resume and ((out / CHECKPOINT).exists() or (out / RECIPE).exists())):
        require_free(out, "--resume goes on with a run there, and --from starts from a model")
    start = _starting_point(recipe, out / CHECKPOINT)
    charset = Charset(start.config.charset)
    with tempfile.TemporaryDirectory() as scratch:
        data = recipe.data
        sources = (
            unpack(data, charset, Path(scratch)) if data.bundle else load_sources(data, charset)
        )
        for line in sources.describe():
            say(line)
        trainer = Trainer(recipe, start, sources, out, accelerator)
        accelerator.wait_for_everyone()  # all have seen `out` before one writes to it
        if accelerator.is_main_process:
            recipe.save(out)
        say(f"training on {accelerator.device.type} in {accelerator.num_processes} process(es)")
        end = trainer.run(watch)
        is_main = accelerator.is_main_process
        accelerator.end_training()
        if not is_main:
            return None
        say("exporting to int8 and calibrating")
        write_model(out, end.model_config, end.weights, int8_crops(sources, end.config))
        words = sources.materials.words
        return calibrate(out, sources.real, sources.unseen_fonts, words, recipe.calibration_pairs)


def _starting_point(recipe: Recipe, checkpoint: Path) -> Checkpoint:
    if checkpoint.exists():
        return Checkpoint.load(checkpoint)
    if recipe.model and not recipe.start:
        new = recipe.model
        return Checkpoint(
            ModelConfig(new.charset, new.preprocessing, new.architecture), Position(), {}
        )
    return Checkpoint.of_model(recipe.start or BUNDLED)

"""The real crops that the bundled model's run holds out."""

from dataclasses import replace
from pathlib import Path

from literatim.data.holdout import Part
from literatim.models.config import BUNDLED, ModelConfig
from literatim.training.recipe import load_recipe
from literatim.training.recognition.real import RealCrop
from literatim.training.recognition.sources import real_crops

FOLDERS = ("train", "loose", "extra")


def held_out_crops(data: Path, *folders: str) -> list[RealCrop]:
    """Those of the given folders, or of all.

    All are loaded either way, since the share that is held out depends on their number.
    """
    recipe = load_recipe("default-long")
    every = replace(recipe.data, real=tuple(data / folder for folder in FOLDERS))
    parts = real_crops(every, ModelConfig.load(BUNDLED)).parts
    crops = (*parts[Part.VALIDATION], *parts[Part.CALIBRATION])
    return [crop for crop in crops if crop.dataset.parent.name in (folders or FOLDERS)]

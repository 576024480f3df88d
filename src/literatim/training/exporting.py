"""Exports a model or a checkpoint on request, and measures what int8 changed."""

import itertools
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from literatim._util.output import new_output
from literatim.conversion.export import write_model
from literatim.data.layouts import samples_in
from literatim.data.sample import NoLabelsError
from literatim.errors import DataError
from literatim.imaging.files import SUFFIXES, find_images
from literatim.imaging.load import ImageSource, Pixels, load_image
from literatim.models.locate import model_folder
from literatim.reader.reader import Reader
from literatim.training.checkpoint import Checkpoint
from literatim.training.recipe import Data
from literatim.training.recognition.sources import load_sources
from literatim.training.recognition.stream import int8_crops

_MAX_IMAGES = 1000  # from each path


@dataclass(frozen=True)
class Agreement:
    crops: int
    same: int
    confidence_shift: float  # the mean, in points

    def describe(self) -> str:
        return (
            f"int8 reads {self.same:,} of {self.crops:,} crops as float32 does "
            f"({100 * self.same / self.crops:.1f}%); its confidence differs by "
            f"{self.confidence_shift:.1f} points on average"
        )


def images_in(paths: Iterable[Path]) -> list[ImageSource]:
    """The first images of each dataset or plain folder. One that can't be read is an error."""
    images: list[ImageSource] = []
    for path in paths:
        found: list[ImageSource] = [path]
        if path.suffix.lower() not in SUFFIXES:
            try:
                found = [each.image for each in itertools.islice(samples_in([path]), _MAX_IMAGES)]
            except NoLabelsError:
                found = [*itertools.islice(find_images(path), _MAX_IMAGES)]
        if not found:
            raise DataError(f"{path}: no images here")
        for image in found:
            load_image(image)
        images += found
    return images


def export(model: str, out: Path, int8: bool, images: Sequence[ImageSource] = ()) -> None:
    """Write a model or a checkpoint as a new model folder.

    Int8 ranges, where a model needs them, are set on rendered crops and on some of `images`.
    """
    if model.lower().endswith(".safetensors"):
        source = Checkpoint.load(Path(model))
    else:
        source = Checkpoint.of_model(model_folder(model))
    config = source.model_config
    ranges: list[Pixels] | None = [] if int8 else None
    if int8 and config.capabilities.static_int8:
        ranges = int8_crops(load_sources(Data(), config), config)
        own: Iterable[Image.Image] = map(load_image, images[:: len(images) // len(ranges) + 1])
        ranges += [config.preprocessing.apply(image).pixels for image in own]
    with new_output(out) as partial:
        write_model(partial, config, source.model_weights, ranges)


def agreement(int8: Path, images: Sequence[ImageSource]) -> Agreement:
    """Compare an int8 model with a float32 graph of its own weights."""
    source = Checkpoint.of_model(int8)
    with tempfile.TemporaryDirectory() as scratch:
        write_model(Path(scratch), source.config, source.weights)
        pairs = list(zip(*(Reader(f).read_all(images) for f in (int8, scratch)), strict=True))
    shift = sum(abs(one.confidence - other.confidence) for one, other in pairs) / len(pairs)
    return Agreement(len(pairs), sum(one.text == other.text for one, other in pairs), 100 * shift)

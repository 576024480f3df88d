"""Loads all that a run reads: the renderer's materials and the real crops, split three ways."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from literatim.data.holdout import Part, part_of
from literatim.data.layouts import find_datasets
from literatim.errors import DataError, ImageError
from literatim.imaging.load import Pixels, load_image
from literatim.synth.fonts import Fonts
from literatim.synth.renderer import Materials
from literatim.synth.textures import Textures
from literatim.synth.words import Words
from literatim.text.charset import Charset
from literatim.training.recipe import Data


@dataclass(frozen=True)
class RealCrop:
    pixels: Pixels
    label: str


@dataclass
class RealCrops:
    parts: dict[Part, list[RealCrop]] = field(default_factory=lambda: {p: [] for p in Part})
    left_out: list[str] = field(default_factory=list)  # each with its place and its reason

    def describe(self) -> list[str]:
        counts = ", ".join(f"{len(crops):,} for {part}" for part, crops in self.parts.items())
        lines = [f"left out {reason}" for reason in self.left_out]
        return [*lines, f"real crops: {counts}, {len(self.left_out):,} left out"]


@dataclass(frozen=True)
class Sources:
    materials: Materials
    unseen_fonts: Fonts
    real: RealCrops

    def describe(self) -> list[str]:
        return [*self.real.describe(), self.materials.fonts.describe()]


def load_sources(data: Data, charset: Charset, words: Words | None = None) -> Sources:
    real = load_real(data.real, charset)
    fonts = Fonts.for_training(data.fonts)
    materials = Materials(fonts, words or Words.western(), Textures(data.backgrounds))
    return Sources(materials, Fonts.held_out(data.fonts), real)


def load_real(paths: Iterable[Path], charset: Charset) -> RealCrops:
    real = RealCrops()
    for dataset in [dataset for path in paths for dataset in find_datasets(path)]:
        for sample in dataset:
            label = " ".join(sample.label.split())
            if unknown := charset.unknown(label):
                real.left_out.append(f"{sample.origin}: the charset lacks {unknown!r}")
                continue
            try:
                image = load_image(sample.image, sample.origin)
            except ImageError as error:
                real.left_out.append(str(error))
                continue
            if len(label) > 2 and image.height > 2 * image.width:
                real.left_out.append(f"{sample.origin}: too narrow for its label; is it turned?")
                continue
            real.parts[part_of(label)].append(RealCrop(np.asarray(image), label))
    if real.left_out and not any(real.parts.values()):
        raise DataError(f"no crop can be used; the first: {real.left_out[0]}")
    return real

"""Loads all that a detector's run reads: the real pages, and what the renderer draws from."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from literatim.data.dataset import Dataset, Role
from literatim.data.layouts import find_all
from literatim.data.sample import Region, Sample
from literatim.errors import DataError, ImageError
from literatim.imaging.load import load_image
from literatim.imaging.ribbons import Ribbon
from literatim.synth.crops.renderer import Materials
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts
from literatim.synth.pages.canvas import Canvas
from literatim.synth.strings.words import Words
from literatim.training.recipe import Data

_HELD_OUT_PERCENT = 7


@dataclass
class Pages:
    """Whole images with labelled regions. A small set is drawn more often than its size says."""

    training: list[list[Sample]] = field(default_factory=list)  # for each dataset
    held_out: list[Sample] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, datasets: Sequence[Dataset]) -> "Pages":
        """Hold a share of the pages out, unless a dataset is named for validation."""
        pages = cls()
        percent = 0 if any(each.role is Role.VALIDATION for each in datasets) else _HELD_OUT_PERCENT
        for dataset in datasets:
            if dataset.role is Role.TEST:
                pages.failures.append(f"{dataset.path}, since it is named as a test set")
                continue
            own: list[Sample] = []
            for page in dataset.pages():
                try:
                    load_image(content := page.content(), page.name)
                except ImageError as error:
                    pages.failures.append(str(error))
                    continue
                is_spared = bool(own) and zlib.crc32(content) % 100 < percent
                is_held_out = is_spared or dataset.role is Role.VALIDATION
                (pages.held_out if is_held_out else own).append(page)
            pages.training += [own] * bool(own)
        if pages.failures and not pages.training:
            raise DataError(f"no page can be trained on; left out {pages.failures[0]}")
        return pages

    def describe(self) -> list[str]:
        counts = f"{sum(map(len, self.training)):,} for training, {len(self.held_out):,} held out"
        return [f"real pages: {counts}", *(f"left out {failure}" for failure in self.failures)]

    def draw(self, rng: random.Random) -> Canvas:
        [own] = rng.choices(self.training, [len(each) ** 0.6 for each in self.training])
        return as_canvas(rng.choice(own))


def load_page_sources(data: Data, words: Words | None = None) -> tuple[Pages, Materials]:
    fonts, textures = Fonts.for_training(data.fonts), Textures(data.backgrounds)
    pages = Pages.load(find_all(data.real, whole=True))
    return pages, Materials(fonts, words or Words.western(), textures)


def as_canvas(page: Sample) -> Canvas:
    canvas = Canvas(np.asarray(load_image(page.image)))
    for region in page.regions or ():
        line = _lengthwise(region)
        if min(line.length, line.thickness) >= 1:
            (canvas.unlabelled if region.ignore else canvas.lines).append(line)
    return canvas


def _lengthwise(region: Region) -> Ribbon:
    """Make a tall region run down its length, unless it holds just a narrow letter or two."""
    line = Ribbon.of_polygon(region.polygon)
    is_short = region.text is not None and len(region.text) < 3
    return line.turned(90) if line.length < 0.7 * line.thickness and not is_short else line

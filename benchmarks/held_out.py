"""Compares model folders on crops that are neither trained on nor in a test set."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import typer

from benchmarks.common import CORES, folded_right, print_table
from benchmarks.real_crops import held_out_crops
from literatim import Reader
from literatim.data.layouts import samples_in
from literatim.imaging.load import ImageSource
from literatim.metrics.reliance import measure_reliance
from literatim.synth.crops.mixed import MixedRenderer
from literatim.synth.crops.pairs import MatchedSet, matched_sets
from literatim.synth.crops.renderer import Materials
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words

COLUMNS = ("held out", "training plates", "rendered", "words", "near misses", "random strings")
_SETS, _SEED, _SEVERITY = 1500, 3, 1.2
_RENDERED = 10_000

Labelled = list[tuple[ImageSource, str]]


@dataclass(frozen=True)
class HeldOut:
    real: Labelled
    plates: Labelled
    rendered: Labelled
    sets: list[MatchedSet]

    @classmethod
    def load(cls, data: Path) -> Self:
        fonts, words = Fonts.held_out(), Words.western()
        renderer = MixedRenderer(Materials(fonts, words, Textures()), _SEED, 0.5, 0.6)
        return cls(
            [(c.pixels, c.label) for c in held_out_crops(data, "train", "extra")],
            [(s.image, s.label) for s in samples_in([data / "plates" / "train.parquet"])],
            [(crop.pixels, crop.text) for crop in (renderer.draw() for _ in range(_RENDERED))],
            list(matched_sets(fonts, words, _SETS, _SEED, _SEVERITY)),
        )

    def score(self, model: Path, context: float | None) -> list[float]:
        """One figure for each of `COLUMNS`."""
        reader = Reader(model, threads=CORES)

        def read(images: list[ImageSource]) -> list[str]:
            return [reading.text for reading in reader.read_all(images, context=context)]

        def accuracy(crops: Labelled) -> float:
            texts = read([image for image, _ in crops])
            labels = (label for _, label in crops)
            return 100 * sum(map(folded_right, labels, texts)) / len(crops)

        texts = read([image for each in self.sets for image in each.images])
        matched = measure_reliance([each.strings for each in self.sets], texts)
        accuracies = map(accuracy, (self.real, self.plates, self.rendered))
        return [*accuracies, matched.words, matched.near_misses, matched.random]


def main(data: Path, models: list[Path]) -> None:
    """Each model's default is its own, so a gain there alone may be the dial's."""
    crops = HeldOut.load(data)
    contexts = {"0": 0, "default": None, "1": 1}
    print_table(
        ["model", "context", *COLUMNS],
        (
            [str(model), name, *crops.score(model, context)]
            for name, context in contexts.items()
            for model in models
        ),
    )


if __name__ == "__main__":
    typer.run(main)

"""Reading real plates from five degraded frames each, beside the surest single frame."""

import random
from pathlib import Path

import numpy as np
import typer

from benchmarks.common import folded_right, print_table
from literatim import Reader
from literatim.data.layouts import samples_in
from literatim.imaging.load import load_image
from literatim.synth.degrade import recede

_FRAMES = 5
_CAP = 0.5  # of a plate's height


def main(plates: Path) -> None:
    reader, rng, right = Reader(), random.Random(0), []
    for plate in samples_in([plates]):
        pixels = np.asarray(load_image(plate.image))
        frames = [recede(pixels, _CAP * len(pixels), rng) for _ in range(_FRAMES)]
        singles = list(reader.read_all(frames))
        readings = singles[0], max(singles, key=lambda r: r.confidence), reader.read_frames(frames)
        right.append([folded_right(plate.label, reading.text) for reading in readings])
    headings = ["plates", "one frame", "the surest frame", "`read_frames`"]
    print_table(headings, [[len(right), *(100 * np.mean(right, axis=0)).tolist()]])


if __name__ == "__main__":
    typer.run(main)

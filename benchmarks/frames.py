"""Reading real plates from five degraded frames each, beside the surest single frame."""

import random
from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.common import folded_right, print_table
from literatim import Reader
from literatim.data.layouts import samples_in
from literatim.imaging.load import Pixels, load_image
from literatim.synth.effects.degrade import add_noise, compress, recede


def five_ways(plate: Pixels, rng: random.Random) -> list[Pixels]:
    """Out of focus, shaken, noisy, small and compressed, and with a glare."""
    height, width = plate.shape[:2]
    glare = np.exp(-(((np.arange(width) / width - rng.uniform(0.15, 0.85)) / 0.08) ** 2))[:, None]
    return [
        cv2.GaussianBlur(plate, (0, 0), height * rng.uniform(0.04, 0.06)),
        cv2.blur(plate, (max(round(height * rng.uniform(0.15, 0.25)), 2), 1)),
        add_noise(
            cv2.resize(plate, None, fx=24 / height, fy=24 / height), rng.uniform(25, 45), rng
        ),
        compress(cv2.resize(plate, None, fx=16 / height, fy=16 / height, interpolation=3), 30),
        (plate + (255 - plate) * np.minimum(1.3 * glare, 1)).astype(np.uint8),
    ]


def all_blurred(plate: Pixels, rng: random.Random) -> list[Pixels]:
    return [recede(plate, len(plate) / 2, rng) for _ in range(5)]


def main(plates: Path) -> None:
    reader, rng, rows = Reader(), random.Random(0), []
    for name, degrade in (("Five ways", five_ways), ("All badly blurred", all_blurred)):
        right = []
        for plate in samples_in([plates]):
            frames = degrade(np.asarray(load_image(plate.image)), rng)
            singles = list(reader.read_all(frames))
            surest = max(singles, key=lambda reading: reading.confidence)
            readings = (*singles, surest, reader.read_frames(frames))
            right.append([folded_right(plate.label, reading.text) for reading in readings])
        *each, surest, fused = (100 * np.mean(right, axis=0)).tolist()
        rows.append([name, sum(each) / len(each), surest, fused])
    print_table(["frames", "one frame", "the surest frame", "`read_frames`"], rows)


if __name__ == "__main__":
    typer.run(main)

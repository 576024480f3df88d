"""Fits the weights of detection/evidence.py, on the pages that a detector's training held out."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer

from literatim import Reader
from literatim.data.layouts import find_all
from literatim.data.sample import Sample
from literatim.detection.base import Detector
from literatim.detection.evidence import features
from literatim.detection.registry import open_detector
from literatim.imaging.load import MAX_ASPECT, load_image
from literatim.metrics.regression import logistic_regression
from literatim.training.page_sources import Pages


def main(pages: Path, detector: str | None = None) -> None:
    reader, finder = Reader(), open_detector(detector, 2, "cpu")
    held_out = (page for page in Pages.load(find_all([pages])).held_out if page.transcript)
    rows = np.array([row for page in held_out for row in _regions(page, finder, reader)])
    weights = logistic_regression(rows[:, 1:], rows[:, 0])
    print(f"WEIGHTS = {tuple(weights.round(2).tolist())}  # from {len(rows):,} regions")


def _regions(page: Sample, finder: Detector, reader: Reader) -> Iterator[tuple[float, ...]]:
    """Yield for each region whether it lies on legible text, and then its features."""
    image = load_image(page.image)
    legible = [np.array(r.polygon, np.float32) for r in page.regions or () if not r.ignore]
    for found in finder.find(image):
        crop = found.ribbon.cut_from(image)
        if crop.width < MAX_ASPECT * crop.height and (reading := reader.read(crop)).text:
            along = (found.ribbon.part(at, 0, at, 1).centre[0] for at in np.linspace(0.1, 0.9, 7))
            is_text = any(cv2.pointPolygonTest(r, p, False) >= 0 for p in along for r in legible)
            yield is_text, *features(reading, found.score)


if __name__ == "__main__":
    typer.run(main)

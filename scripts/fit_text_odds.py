"""Fits the weights of page/evidence.py, on the pages that a detector's training held out."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer

from literatim.data.layouts import find_all
from literatim.data.sample import Sample
from literatim.detection.base import Detector
from literatim.detection.registry import open_detector
from literatim.imaging.load import load_image
from literatim.metrics.regression import logistic_regression
from literatim.models.locate import model_folder
from literatim.options import resolve
from literatim.page.evidence import features
from literatim.page.vertical import with_whole_columns
from literatim.reader.regions import RegionReader
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.ctc.graph import OnnxGraph
from literatim.recognition.ctc.recogniser import CtcRecogniser
from literatim.training.detection.sources import Pages


def main(pages: Path, detector: str | None = None) -> None:
    reader = CropReader(CtcRecogniser(OnnxGraph(model_folder(None))), resolve())
    finder = open_detector(detector, 2, "cpu")
    held_out = (page for page in Pages.load(find_all([pages])).held_out if page.transcript)
    rows = np.array([row for page in held_out for row in _regions(page, finder, reader)])
    weights = logistic_regression(rows[:, 1:], rows[:, 0])
    print(f"WEIGHTS = {tuple(weights.round(2).tolist())}  # from {len(rows):,} regions")


def _regions(page: Sample, finder: Detector, reader: CropReader) -> Iterator[tuple[float, ...]]:
    """Yield for each region whether it lies on legible text, and then its features."""
    image = load_image(page.image)
    legible = [np.array(r.polygon, np.float32) for r in page.regions or () if not r.ignore]
    regions = with_whole_columns(finder.find(image))
    passes = RegionReader(reader, image).read_greedily(regions)
    seen = reader.recognise([first.crop for _, first in passes])
    for found, crop in zip(regions, seen, strict=True):
        if crop.reading.text:
            along = (found.ribbon.part(at, 0, at, 1).centre[0] for at in np.linspace(0.1, 0.9, 7))
            is_text = any(cv2.pointPolygonTest(r, p, False) >= 0 for p in along for r in legible)
            yield is_text, *features(crop.reading, found.score)


if __name__ == "__main__":
    typer.run(main)

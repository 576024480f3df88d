"""Folders with no label file: labels beside their images, or in their names."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from literatim.data.sample import NoLabelsError, Sample
from literatim.data.text_list import numbered_lines
from literatim.errors import DataError
from literatim.imaging.files import find_images

BESIDE = ".gt.txt"
_NUMBERED = re.compile(r"\d+_(.*)_\d+")


def read_beside(folder: Path) -> Iterator[Sample]:
    """Read tesstrain's `name.gt.txt` for `name.png`, `name.bin.png` or `name.nrm.png`."""
    names = sorted(os.listdir(folder))  # noqa: PTH208 (a million Paths are heavy)
    labels = {name[: -len(BESIDE)]: name for name in names if name.lower().endswith(BESIDE)}
    paired = set()
    for image in map(Path, find_images(folder)):
        if image.parent != folder:
            continue
        stem = next(
            (s for s in (image.stem, image.name, Path(image.stem).stem) if s in labels), None
        )
        if stem is None:
            raise DataError(f"{image}: has no {image.stem}{BESIDE}; add it, or move the image away")
        paired.add(stem)
        yield _labelled(image, folder / labels[stem])
    for stem, name in labels.items():
        if stem not in paired and not stem.startswith("."):  # its image is reported as missing
            yield _labelled(folder / f"{stem}.png", folder / name)


def _labelled(image: Path, label: Path) -> Sample:
    lines = (line.strip() for _, line in numbered_lines(label))
    return Sample(image, " ".join(filter(None, lines)), f"{label}:1")


def read_names(folder: Path, apart_from: Sequence[Path] = ()) -> Iterator[Sample]:
    """Read labels from names such as MJSynth's `12_label_345.jpg`, or else whole names."""
    image, images = None, map(Path, find_images(folder))
    for image in (each for each in images if not any(map(each.is_relative_to, apart_from))):
        numbered = _NUMBERED.fullmatch(image.stem)
        yield Sample(image, numbered[1] if numbered else image.stem, str(image))
    if image is None:
        raise NoLabelsError(f"{folder}: no images in this folder")

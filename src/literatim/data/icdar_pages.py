"""ICDAR's ground truth for whole images: a text file for each, with a region on each line."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from literatim.data.regions import region_of
from literatim.data.sample import Region, Sample
from literatim.data.text_list import numbered_lines
from literatim.errors import DataError
from literatim.imaging.files import find_images

_NUMBER = r"-?\d+(?:\.\d+)?"
_NEXT = rf"\s*[,;\t]\s*{_NUMBER}"
# Four corners, or the six or more of a curved outline. The text may hold commas and digits.
_CORNERS = re.compile(
    rf"\s*({_NUMBER}{_NEXT}(?:(?:{_NEXT}{_NEXT}){{5,}}(?=[,;\t])|(?:{_NEXT}){{6}}))(?:[,;\t](.*))?"
)
_HEADING_LINES = 3
_QUOTED = re.compile(rf'"{_NUMBER}"([,;\t])')  # as a spreadsheet may save every cell
_EDGES = re.compile(rf'\s*({_NUMBER}(?:[\s,;]+{_NUMBER}){{3}})[\s,;]+"(.*)"\s*')


def is_icdar_page(path: Path) -> bool:
    try:
        return any(match for _, _, match in itertools.islice(_rows(path), 1 + _HEADING_LINES))
    except DataError:
        return False


def read_icdar_pages(path: Path) -> Iterator[Sample]:
    """Read `gt_NAME.txt` or `NAME.txt`, or a folder of them.

    The image NAME is in the same folder or below it, or else in a folder beside it.
    """
    folder = path if path.is_dir() else path.parent
    files = sorted(folder.glob("[!.]*.[tT][xX][tT]")) if path.is_dir() else [path]
    images = _by_stem(folder) or _by_stem(folder.absolute().parent, near=folder.absolute())
    for file in files:
        stem = file.stem.lower()
        image = images.get(stem) or images.get(stem.removeprefix("gt_"))
        if image or is_icdar_page(file):  # an empty file says that its image has no text
            missing = folder / f"{file.stem.removeprefix('gt_')}.jpg"
            yield Sample(image or missing, "", str(file), regions=tuple(_regions(file)))


def _by_stem(folder: Path, near: Path | None = None) -> dict[str, Path]:
    """Index images. Training and test sets reuse names, so the likest folder's name wins."""
    paths = list(map(Path, find_images(folder)))
    if near:
        own = set(re.findall(r"[a-z]+|\d+", near.name.lower()))
        paths.sort(
            key=lambda p: len(own.intersection(re.findall(r"[a-z]+|\d+", p.parent.name.lower())))
        )
    return {path.stem.lower(): path for path in paths}


def _rows(file: Path) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    for number, written in numbered_lines(file):
        quoted = _QUOTED.match(written)
        line = ",".join(next(csv.reader([written], delimiter=quoted[1]))) if quoted else written
        if line.strip(' \t,;"'):
            yield number, line, _CORNERS.fullmatch(line) or _EDGES.fullmatch(line)


def _regions(file: Path) -> Iterator[Region]:
    has_begun = False
    for number, line, match in _rows(file):
        if match:
            text, has_begun = match[2] and match[2].strip(), True
            yield region_of(re.findall(_NUMBER, match[1]), text, f"{file}:{number}")
        elif has_begun or re.match(rf"\W*{_NUMBER}\W+\d", line) or not is_icdar_page(file):
            raise DataError(f"{file}:{number}: expected x1,y1,…,x4,y4,text; found {line[:60]!r}")

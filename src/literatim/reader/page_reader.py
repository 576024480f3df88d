"""Reads a whole image: finds its lines, reads each as a crop, and keeps those that are text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from literatim.decoding.sighting import Lines, Sighting
from literatim.detection.assembly import as_reading
from literatim.detection.base import Detection, Detector
from literatim.detection.columns import (
    as_row,
    as_table_cells,
    downwards,
    is_vertical,
    with_whole_columns,
)
from literatim.detection.digits import with_lone_digits
from literatim.detection.layout import arrange
from literatim.errors import ImageError
from literatim.imaging.load import MAX_ASPECT
from literatim.imaging.margins import Box
from literatim.imaging.ribbons import Ribbon
from literatim.notices import PHOTO, is_photo_sized
from literatim.options import Options
from literatim.reader.pipeline import Pipeline, merit
from literatim.results import Reading

_UNSURE = 0.5  # the confidence below which a crop may be no crop
_ROOM_FOR_LINES = 64  # pixels, from which a lone letter may be a page that is too small to see
_FILLING, _LOST = 0.45, 0.25  # of a crop's height: text that fills it, and text that is lost in it
_CLEARER = 1.5  # letters, by which a page's reading must beat the crop's
# From each length on: the confidence's weight beside the detector's score, and their least sum.
_EVIDENCE = {4: (0.3, 0.8), 2: (0.4, 0.98), 0: (0.5, 1.03)}
_LIKELY = 0.8  # the score from which a region is read in full at once
_LEEWAY = 0.1  # of that sum, which a second look may make up
_DOCUMENT = 8  # pieces
_LONG = 10  # characters, from which clear letters are proof enough


@dataclass(frozen=True)
class _Way:
    """One way to read a region."""

    crop: Image.Image
    ribbon: Ribbon
    number: int  # of the region
    is_column: bool = False


@dataclass(frozen=True)
class PageReader:
    detector: Callable[[], Detector]
    pipeline: Pipeline[Any]
    glance: Callable[[], Pipeline[Any]]  # one view, by sight; no crop needs it
    options: Options
    threads: int

    @property
    def for_any_image(self) -> Pipeline[Any]:
        """The pipeline for crops, which notices a whole image among them."""
        return self.pipeline.reconsidering(self._reconsider)

    def lines(self, image: Image.Image, page: int = 1) -> Lines:
        return self._read(image, self.detector().find(image), page)

    def _reconsider(self, image: Image.Image, crop: Sighting, box: Box) -> Sighting:
        """Read what was taken for a crop as a whole image, if it turns out to be one."""
        reading, height, is_large = crop.reading, box[3] - box[1], is_photo_sized(box)
        is_odd = len(reading.text) < 3 and height >= _ROOM_FOR_LINES
        if reading.confidence >= _UNSURE and not (is_large or is_odd):
            return crop
        regions = self.detector().find(image)
        thickest = max((each.ribbon.thickness for each in regions), default=0) / height
        if thickest > _FILLING and not (is_large and len(regions) > 2):
            return crop
        if len(regions) < 3 and thickest > _LOST:
            return crop
        if not regions and not (is_large and reading.confidence < _UNSURE):
            return crop
        lines = self._read(image, regions)
        if len(lines) == 1 and all(is_vertical(p.region) and not p.is_column for p in lines[0]):
            return crop  # on its side, and only `rotate` turns a crop
        whole = as_reading(lines)
        is_junk = is_large and reading.confidence < _UNSURE and reading.literal == reading.text
        if merit(whole) < merit(reading) + _CLEARER and not is_junk:
            return crop
        models = whole.models or reading.models
        return replace(crop, reading=replace(whole, models=models), lines=lines)

    def _read(self, image: Image.Image, regions: Sequence[Detection], page: int = 1) -> Lines:
        pieces = self._pieces(image, with_whole_columns(regions), page)
        for column in [piece for piece in pieces if piece.is_column]:
            if cells := as_table_cells(column, pieces):
                pieces = [piece for piece in pieces if piece is not column]
                pieces += self._pieces(image, [Detection(cell, 1) for cell in cells], page)
        options = self.options
        is_free = (options["pattern"], options["lexicon"], options["allow"]) == (None, None, None)
        if is_free and options["context"] != 0:
            pieces = with_lone_digits(pieces)
        return arrange(pieces, join=options["pattern"] is None and options["lexicon"] is None)

    def _worth_reading(self, ways: list[_Way], regions: Sequence[Detection]) -> list[_Way]:
        """Glance at the doubtful regions. Most are no text, and would each get a second look."""
        counts = Counter(way.number for way in ways)
        doubtful = [w for w in ways if regions[w.number].score < _LIKELY or counts[w.number] > 1]
        hopeless = set()
        for way, seen in zip(
            doubtful, self.glance().stream((w.crop for w in doubtful), self.threads), strict=True
        ):
            leeway = _LEEWAY if counts[way.number] == 1 else 0
            if isinstance(seen, ImageError) or not (
                seen.reading.confidence >= _UNSURE
                or is_text(seen.reading, regions[way.number].score + leeway)
            ):
                hopeless.add(id(way))
        return [way for way in ways if id(way) not in hopeless]

    def _pieces(
        self, image: Image.Image, regions: Sequence[Detection], page: int
    ) -> list[Sighting]:
        ways = [way for n, found in enumerate(regions) for way in _ways(image, found.ribbon, n)]
        ways = self._worth_reading(ways, regions)
        seen = self.pipeline.stream((way.crop for way in ways), self.threads)
        best: dict[int, Sighting] = {}
        for way, sighting in zip(ways, seen, strict=True):
            if isinstance(sighting, ImageError):
                continue  # a sliver
            known, reading = best.get(way.number), sighting.reading
            if known is None or merit(reading) > merit(known.reading):
                best[way.number] = replace(
                    sighting,
                    reading=replace(reading, warning=None) if reading.warning == PHOTO else reading,
                    cut_along=way.ribbon,
                    image_size=image.size,
                    page=page,
                    is_column=way.is_column,
                )
        kept = [each for n, each in best.items() if is_text(each.reading, regions[n].score)]
        return kept + _cells_among([each for each in best.values() if each.reading.text], kept)


def is_text(reading: Reading, score: float) -> bool:
    """Whether the detector and the recogniser, taken together, saw text.

    Many things pass for a letter or two, so the shorter a reading is, the more it needs.
    """
    length = len(reading.text)
    weight, needed = next(pair for least, pair in _EVIDENCE.items() if length >= least)
    is_clear = length >= _LONG and merit(reading) > length / 2
    return bool(length) and (is_clear or score + weight * reading.confidence >= needed)


def _cells_among(seen: Sequence[Sighting], kept: Sequence[Sighting]) -> list[Sighting]:
    """Of the pieces that were not kept, those that read well and stand in a row of a document."""
    if len(kept) < _DOCUMENT:
        return []
    known = set(map(id, kept))
    rows, sizes = np.array([(p.region.centre[:, 1].mean(), p.region.thickness) for p in kept]).T

    def is_in_a_row(region: Ribbon) -> bool:
        offsets = np.abs((rows - region.centre[:, 1].mean(), sizes - region.thickness))
        return bool((offsets < 0.25 * sizes).all(axis=0).any())

    rest = (each for each in seen if id(each) not in known and each.reading.confidence >= _UNSURE)
    return [each for each in rest if is_in_a_row(each.region)]


def _ways(image: Image.Image, ribbon: Ribbon, number: int) -> Iterator[_Way]:
    """A vertical region may be read downwards, upwards, or as upright letters."""
    if not is_vertical(ribbon):
        yield _Way(_within_limit(ribbon.cut_from(image)), ribbon, number)
        return
    down = downwards(ribbon)
    crop = _within_limit(down.cut_from(image))
    if row := as_row(crop.transpose(Image.Transpose.ROTATE_270)):
        yield _Way(row, down, number, is_column=True)
    yield _Way(crop, down, number)
    yield _Way(crop.transpose(Image.Transpose.ROTATE_180), down.turned(180), number)


def _within_limit(crop: Image.Image) -> Image.Image:
    """Pad a line that is too long for its height to be taken as a crop."""
    if (lacking := -(-crop.width // MAX_ASPECT) - crop.height) <= 0:
        return crop
    return Image.fromarray(
        np.pad(np.asarray(crop), ((lacking // 2 + 1,) * 2, (0, 0), (0, 0)), "edge")
    )

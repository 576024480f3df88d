"""Reads the regions that a detector found, and keeps those that are text."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from literatim._util.threads import map_in_threads
from literatim.decoding.notices import PHOTO
from literatim.detection.base import Detection
from literatim.imaging.ribbons import Ribbon
from literatim.page.evidence import FAINT, HOPEFUL, KEPT, text_odds
from literatim.page.pieces import Sighting
from literatim.page.vertical import as_row, downwards, is_vertical
from literatim.reader.pipeline import Glance, Pipeline, merit

_CHUNK, _CHUNKS_A_THREAD = 16, 3  # small ones, since a second look makes some ten times as long
_SLOPED = 0.12  # the sine of the angle from which a line's stems may be vertical, or square to it
_LEGIBLE = 0.5  # a confidence
_DOCUMENT = 8  # pieces


class Way(NamedTuple):
    """One way to read a region."""

    crop: Image.Image
    ribbon: Ribbon
    is_column: bool = False


class _Piece(NamedTuple):
    sighting: Sighting
    is_text: bool


@dataclass(frozen=True)
class RegionReader:
    pipeline: Pipeline[Any]
    image: Image.Image
    page: int
    threads: int

    def read(self, regions: Sequence[Detection]) -> list[Sighting]:
        # The longest go first, so that the threads finish together.
        regions = sorted(
            (region for region in regions if region.score >= FAINT),
            key=lambda region: -region.score * region.ribbon.length / region.ribbon.thickness,
        )
        size = min(math.ceil(len(regions) / (_CHUNKS_A_THREAD * self.threads)), _CHUNK) or 1
        chunks = [regions[start : start + size] for start in range(0, len(regions), size)]
        done = map_in_threads(self._read_chunk, chunks, self.threads, ahead=len(chunks))
        pieces = list(itertools.chain.from_iterable(done))
        kept = [piece.sighting for piece in pieces if piece.is_text]
        return kept + _cells_among([each.sighting for each in pieces if not each.is_text], kept)

    def glance(self, regions: Sequence[Detection]) -> list[tuple[Way, Glance]]:
        """Glance at each region in each way that it may run, and return the best of each."""
        ways = [list(_ways(self.image, region.ribbon)) for region in regions]
        glances = iter(self.pipeline.glance([way.crop for own in ways for way in own]))
        return [
            max(zip(own, glances, strict=False), key=lambda pair: merit(pair[1].reading))
            for own in ways
        ]

    def _read_chunk(self, regions: Sequence[Detection]) -> list[_Piece]:
        """Glance first: many regions are no text, and each of those would get a second look."""
        hopeful = [
            (region, way, glance)
            for region, (way, glance) in zip(regions, self.glance(regions), strict=True)
            if text_odds(glance.reading, region.score) > HOPEFUL
            or glance.reading.confidence >= _LEGIBLE
        ]
        seen = self.pipeline.finish([glance.crop for _, _, glance in hopeful])
        return [
            _Piece(self._placed(sighting, way), text_odds(sighting.reading, region.score) > KEPT)
            for (region, way, _), sighting in zip(hopeful, seen, strict=True)
            if sighting.reading.text
        ]

    def _placed(self, sighting: Sighting, way: Way) -> Sighting:
        reading = sighting.reading
        return replace(
            sighting,
            reading=replace(reading, warning=None) if reading.warning == PHOTO else reading,
            cut_along=way.ribbon,
            image_size=self.image.size,
            page=self.page,
            is_column=way.is_column,
        )


def _cells_among(rest: Sequence[Sighting], kept: Sequence[Sighting]) -> list[Sighting]:
    """Of the pieces that were not kept, those that read well and stand in a row of a document."""
    if len(kept) < _DOCUMENT:
        return []
    rows, sizes = np.array([(p.region.centre[:, 1].mean(), p.region.thickness) for p in kept]).T

    def is_in_a_row(region: Ribbon) -> bool:
        offsets = np.abs((rows - region.centre[:, 1].mean(), sizes - region.thickness))
        return bool((offsets < 0.25 * sizes).all(axis=0).any())

    return [p for p in rest if p.reading.confidence >= _LEGIBLE and is_in_a_row(p.region)]


def _ways(image: Image.Image, ribbon: Ribbon) -> Iterator[Way]:
    """Cut a region in each way that its text may run.

    A sloped line is turned or sheared. A vertical one runs down, up, or in upright letters.
    """
    if not is_vertical(ribbon):
        yield Way(ribbon.cut_from(image), ribbon)
        if _SLOPED < abs(ribbon.direction[1]) < ribbon.direction[0]:
            sheared = ribbon.sheared_upright()
            yield Way(sheared.cut_from(image), sheared)
        return
    down = downwards(ribbon)
    crop = down.cut_from(image)
    if row := as_row(crop.transpose(Image.Transpose.ROTATE_270)):
        yield Way(row, down, is_column=True)
    yield Way(crop, down)
    yield Way(crop.transpose(Image.Transpose.ROTATE_180), down.turned(180))

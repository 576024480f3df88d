"""Reads a whole image: finds its lines, reads each as a crop, and lays them out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image

from literatim.decoding.notices import is_photo_sized
from literatim.detection.base import Detection, Detector
from literatim.imaging.margins import Box
from literatim.options import Options
from literatim.page.assembly import as_reading
from literatim.page.digits import with_lone_digits
from literatim.page.layout import arrange
from literatim.page.pieces import Lines, Sighting
from literatim.page.vertical import as_table_cells, is_vertical, with_whole_columns
from literatim.reader.pipeline import Pipeline, merit
from literatim.reader.regions import RegionReader

_UNSURE = 0.5  # the confidence below which a crop may be no crop
_ROOM_FOR_LINES = 64  # pixels, from which a lone letter may be a page that is too small to see
_FILLING, _LOST = 0.45, 0.25  # of a crop's height: text that fills it, and text that is lost in it
_CLEARER = 1.5  # letters, by which a page's reading must beat the crop's


@dataclass(frozen=True)
class PageReader:
    detector: Callable[[], Detector]
    pipeline: Pipeline[Any]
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
        reader = RegionReader(self.pipeline, image, page, self.threads)
        pieces = reader.read(with_whole_columns(regions))
        for column in [piece for piece in pieces if piece.is_column]:
            if cells := as_table_cells(column, pieces):
                pieces = [piece for piece in pieces if piece is not column]
                pieces += reader.read([Detection(cell, 1) for cell in cells])
        options = self.options
        is_free = (options["pattern"], options["lexicon"], options["allow"]) == (None, None, None)
        if is_free and options["context"] != 0:
            pieces = with_lone_digits(pieces)
        return arrange(pieces, join=options["pattern"] is None and options["lexicon"] is None)

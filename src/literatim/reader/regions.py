"""Reads the regions that a detector found, and keeps those that are text."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from PIL import Image

from literatim._util.threads import SERIAL, Executor
from literatim.decoding.notices import PHOTO
from literatim.detection.base import Detection
from literatim.page.evidence import (
    BOX_THRESHOLD,
    MIN_LEGIBLE,
    MIN_TEXT_LOGIT,
    PREFILTER_LOGIT,
    cells_among,
    text_logit,
)
from literatim.page.orientations import Orientation, orientations
from literatim.page.pieces import Piece
from literatim.page.vertical import as_table_cells, with_whole_columns
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.crops import GreedyPass, PreparedCrop, RecognisedCrop, legibility

_CHUNK, _CHUNKS_A_THREAD = 16, 3  # small ones, since a second look makes some ten times as long


class _Candidate(NamedTuple):
    piece: Piece
    is_text: bool


@dataclass(frozen=True)
class RegionReader:
    crops: CropReader
    image: Image.Image
    executor: Executor = SERIAL

    def read(self, regions: Sequence[Detection]) -> list[Piece]:
        pieces = self._read(with_whole_columns(regions))
        for stack in [piece for piece in pieces if piece.is_stacked]:
            if cells := as_table_cells(stack, pieces):
                pieces = [piece for piece in pieces if piece is not stack]
                pieces += self._read([Detection(cell, 1) for cell in cells])
        return pieces

    def read_greedily(self, regions: Sequence[Detection]) -> list[tuple[Orientation, GreedyPass]]:
        """Read each region in each of its orientations, and return the most legible of each."""
        cuts = [list(orientations(self.image, region.ribbon)) for region in regions]
        prepared = [self._prepare(cut.crop) for own in cuts for cut in own]
        passes = iter(self.crops.read_greedily(prepared))
        return [
            max(zip(own, passes, strict=False), key=lambda pair: legibility(pair[1].reading))
            for own in cuts
        ]

    def _read(self, regions: Sequence[Detection]) -> list[Piece]:
        # The longest go first, so that the threads finish together.
        regions = sorted(
            (region for region in regions if region.score >= BOX_THRESHOLD),
            key=lambda region: -region.score * region.ribbon.length / region.ribbon.thickness,
        )
        size = min(math.ceil(len(regions) / (_CHUNKS_A_THREAD * self.executor.width)), _CHUNK) or 1
        chunks = [regions[start : start + size] for start in range(0, len(regions), size)]
        done = self.executor.map(self._read_chunk, chunks, ahead=len(chunks))
        found = list(itertools.chain.from_iterable(done))
        kept = [piece for piece, is_text in found if is_text]
        return kept + cells_among([piece for piece, is_text in found if not is_text], kept)

    def _read_chunk(self, regions: Sequence[Detection]) -> list[_Candidate]:
        """Read greedily first: many regions are no text, and each would get a second look."""
        likely = [
            (region, cut, first.crop)
            for region, (cut, first) in zip(regions, self.read_greedily(regions), strict=True)
            if text_logit(first.reading, region.score) > PREFILTER_LOGIT
            or first.reading.confidence >= MIN_LEGIBLE
        ]
        crops = self.crops.recognise([crop for _, _, crop in likely])
        return [
            _Candidate(
                self._placed(crop, cut), text_logit(crop.reading, region.score) > MIN_TEXT_LOGIT
            )
            for (region, cut, _), crop in zip(likely, crops, strict=True)
            if crop.reading.text
        ]

    def _prepare(self, image: Image.Image) -> PreparedCrop:
        crop = self.crops.prepare(image)
        return replace(crop, input=replace(crop.input, is_straightened=True))

    def _placed(self, crop: RecognisedCrop, cut: Orientation) -> Piece:
        piece = Piece(crop, cut.ribbon, self.image.size, cut.is_stacked)
        if crop.reading.warning == PHOTO:
            return piece.with_reading(replace(crop.reading, warning=None))
        return piece

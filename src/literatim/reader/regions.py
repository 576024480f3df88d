"""Cuts out the regions of an image, and reads them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PIL import Image, ImageOps

from literatim._util.threads import SERIAL, Executor
from literatim.decoding.notices import NO_MATCH, PHOTO
from literatim.detection.base import Detection
from literatim.page import turning
from literatim.page.evidence import (
    MIN_LEGIBLE,
    PREFILTER_LOGIT,
    text_logit,
)
from literatim.page.orientations import Orientation, orientations
from literatim.page.pieces import Frame, Piece
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.crops import GreedyPass, RecognisedCrop, legibility
from literatim.results import Reading

_CHUNK, _CHUNKS_A_THREAD = 16, 3  # small ones, since a second look makes some ten times as long


@dataclass(frozen=True)
class RegionReader:
    crops: CropReader
    image: Image.Image
    executor: Executor = SERIAL
    frame: Frame | None = None  # if `image` is not as it was given

    def upright_turn(self, regions: Sequence[Detection]) -> int:
        """Read samples of the lines, and find the quarter turn that makes the image upright."""
        ribbons = [region.ribbon for region in regions]
        longest = turning.longest_lines(self.image, ribbons)
        if not ribbons or turning.is_clear(self._greedy_readings(longest)):
            return 0
        for count in turning.sample_counts(ribbons):
            samples = turning.samples_by_turn(self.image, ribbons, count)
            readings = {turn: self._greedy_readings(own) for turn, own in samples.items()}
            if count < len(ribbons) and turning.is_surely_upright(readings):
                return 0
        return turning.best_turn(readings)

    def read_mirrored(
        self, regions: Sequence[Detection]
    ) -> list[tuple[Detection, Reading, Reading]]:
        """Give each region with its greedy reading, and with that of its mirror image."""
        cuts = [region.ribbon.cut_from(self.image) for region in regions]
        plain, mirrored = (
            self._greedy_readings(cuts),
            self._greedy_readings(map(ImageOps.mirror, cuts)),
        )
        return list(zip(regions, plain, mirrored, strict=True))

    def read(self, regions: Sequence[Detection], on_paper: bool) -> list[tuple[Detection, Piece]]:
        """Read each region that may be text. `on_paper`, every one may."""
        # The longest go first, so that the threads finish together.
        regions = sorted(regions, key=lambda each: -each.ribbon.length / each.ribbon.thickness)
        size = min(math.ceil(len(regions) / (_CHUNKS_A_THREAD * self.executor.width)), _CHUNK) or 1
        chunks = [regions[start : start + size] for start in range(0, len(regions), size)]
        done = self.executor.map(partial(self._read_chunk, on_paper), chunks, ahead=len(chunks))
        return list(itertools.chain.from_iterable(done))

    def read_greedily(self, regions: Sequence[Detection]) -> list[tuple[Orientation, GreedyPass]]:
        """Read each region in each of its orientations, and return the most legible of each."""
        cuts = [list(orientations(self.image, region)) for region in regions]
        prepared = [self.crops.prepare(cut.crop, is_cut_out=True) for own in cuts for cut in own]
        passes = iter(self.crops.read_greedily(prepared))
        return [
            max(zip(own, passes, strict=False), key=lambda pair: legibility(pair[1].reading))
            for own in cuts
        ]

    def _read_chunk(
        self, on_paper: bool, regions: Sequence[Detection]
    ) -> list[tuple[Detection, Piece]]:
        """Read greedily first: many regions are no text, and each would get a second look."""
        likely = []
        for region, (cut, first) in zip(regions, self.read_greedily(regions), strict=True):
            is_likely = (
                text_logit(first.reading, region.score) > PREFILTER_LOGIT
                or first.reading.confidence >= MIN_LEGIBLE
            )
            if is_likely or on_paper:
                likely.append(
                    (region, cut, first.crop if is_likely else replace(first.crop, source=None))
                )
        crops = self.crops.recognise([crop for _, _, crop in likely])
        return [
            (region, self._placed(crop, cut))
            for (region, cut, _), crop in zip(likely, crops, strict=True)
            if crop.reading.warning != NO_MATCH
        ]

    def _greedy_readings(self, images: Iterable[Image.Image]) -> list[Reading]:
        prepared = [self.crops.prepare(image, may_turn=False, is_cut_out=True) for image in images]
        return [first.reading for first in self.crops.read_greedily(prepared)]

    def _placed(self, crop: RecognisedCrop, cut: Orientation) -> Piece:
        piece = Piece(crop, cut.ribbon, self.frame or Frame(self.image.size), cut.is_stacked)
        if crop.reading.warning == PHOTO:
            return piece.with_reading(replace(crop.reading, warning=None))
        return piece

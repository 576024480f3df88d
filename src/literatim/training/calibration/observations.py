"""Reads crops once, so that any number of settings can be tried on their candidate texts."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from literatim.decoding.candidates import Candidates
from literatim.decoding.decoder import CtcDecoder, build_decoder
from literatim.decoding.emissions import Views
from literatim.imaging.load import Pixels, load_image
from literatim.models.config import Context, ModelConfig
from literatim.options import Options, resolve
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.ctc.graph import OnnxGraph
from literatim.recognition.ctc.recogniser import CtcRecogniser

_BATCH = 64
_SEARCH_WEIGHT = 0.6  # heavy, so that the candidates hold what any weight would choose


class Observed(NamedTuple):
    """A crop's candidates at each effort."""

    fast: Candidates
    normal: Candidates


@dataclass(frozen=True)
class Observer:
    recogniser: CtcRecogniser

    @classmethod
    def of(cls, folder: Path) -> "Observer":
        return cls(CtcRecogniser(OnnxGraph(folder)))

    def observe(self, crops: Iterable[Pixels]) -> list[Observed]:
        decoder = decoder_at(self.recogniser.config, _SEARCH_WEIGHT)
        observed = []
        for views in self._views(crops, resolve()):
            fast = decoder.candidates(views[:1])
            observed.append(Observed(fast, decoder.candidates(views) if len(views) > 1 else fast))
        return observed

    def literals(self, crops: Iterable[Pixels]) -> list[str]:
        """Read by sight, in one view."""
        return [first.greedy.text for [first] in self._views(crops, resolve(effort="fast"))]

    def _views(self, crops: Iterable[Pixels], options: Options) -> Iterator[Views]:
        reader = CropReader(self.recogniser, options)
        prepared = (reader.prepare(load_image(crop)) for crop in crops)
        while batch := list(itertools.islice(prepared, _BATCH)):
            yield from reader.views_of(batch)


def decoder_at(config: ModelConfig, lm_weight: float) -> CtcDecoder:
    return build_decoder(replace(config, context=Context(lm_weight)), resolve(context=1))


def texts_at(config: ModelConfig, lm_weight: float, observed: Iterable[Observed]) -> list[str]:
    """The text of each crop at the normal effort and this weight."""
    decoder = decoder_at(config, lm_weight)
    return [decoder.ranked(each.normal).text for each in observed]

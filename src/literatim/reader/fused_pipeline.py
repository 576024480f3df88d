"""The pipeline of `effort="best"`, in which a second model reads the crops that stay unsure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.emissions import Emissions
from literatim.errors import OptionError
from literatim.options import Options
from literatim.reader.pipeline import LoadedCrop, Pipeline
from literatim.recognition.base import Judge, Recogniser
from literatim.recognition.fusion import needs_second_opinion, read_with_opinion
from literatim.results import Reading


class FusedPipeline(Pipeline[Emissions]):
    def __init__(self, first: Recogniser[Any], second: Recogniser[Any], options: Options) -> None:
        super().__init__(first, options)
        if not isinstance(self._decoder, CtcDecoder):
            raise OptionError("this model can't be the first under effort 'best', only the second")
        own = options | Options(rotate=False, alternatives=0)
        if not second.config.capabilities.context:
            own |= Options(context=None, language="en", vocabulary=None)
        self._second = Pipeline(second, own)
        if not isinstance(judge := second.decoder(own), Judge):
            raise OptionError("second_model must be a CTC model or PARSeq, which can score a text")
        self._ctc, self._judge, self._second_name = self._decoder, judge, second.name

    def _recognise(self, crops: Sequence[LoadedCrop]) -> list[Reading]:
        readings = []
        for crop, views in zip(crops, self._views(crops), strict=True):
            candidates = self._ctc.candidates(views)
            if not (crop.source and needs_second_opinion(candidates)):
                readings.append(self._ctc.read(views, candidates))
                continue
            [outputs] = self._second.views_of([crop.source])
            opinion = self._judge.opinion(outputs)
            reading = read_with_opinion(self._ctc, views, candidates, opinion, crop.source.width)
            readings.append(replace(reading, models=(self._second_name,)))
        return readings

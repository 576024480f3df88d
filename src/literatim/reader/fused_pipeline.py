"""The pipeline of `effort="best"`, in which a second model reads the crops that stay unsure."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.emissions import Emissions, Views
from literatim.errors import OptionError
from literatim.options import Options
from literatim.page.pieces import Sighting
from literatim.reader.pipeline import LoadedCrop, Pipeline, only_emissions
from literatim.recognition.base import Judge, Recogniser
from literatim.recognition.fusion import fuse, needs_second_opinion


class FusedPipeline(Pipeline[Emissions]):
    def __init__(self, first: Recogniser[Any], second: Recogniser[Any], options: Options) -> None:
        super().__init__(first, options)
        if not isinstance(self.decoder, CtcDecoder):
            raise OptionError("this model can't be the first under effort 'best', only the second")
        own = options | Options(rotate=False, alternatives=0)
        if not second.config.capabilities.context:
            own |= Options(context=None, language="en", vocabulary=None)
        self._second = Pipeline(second, own)
        if not isinstance(judge := second.decoder(own), Judge):
            raise OptionError("second_model must be a CTC model or PARSeq, which can score a text")
        self._ctc, self._judge, self._second_name = self.decoder, judge, second.name

    def _recognise(self, crops: Sequence[LoadedCrop]) -> list[Sighting]:
        return list(map(self._sighting, crops, self._views(crops)))

    def _sighting(self, crop: LoadedCrop, views: Views) -> Sighting:
        candidates = self._ctc.candidates(views)
        if not (crop.source and needs_second_opinion(candidates)):
            return Sighting(self._ctc.read(views, candidates), partial(self._opinion, views), views)
        [outputs] = self._second.views_of([crop.source])
        width = crop.source.width
        fused = fuse(self._ctc, views, candidates, self._judge.opinion(outputs), width)
        left, scale = views[0].left, (views[0].right - views[0].left) / width
        theirs = [view.moved(left, scale) for view in only_emissions(outputs)]
        reading = replace(fused.reading, models=(self._second_name,))
        return Sighting(reading, lambda: fused, views, theirs)

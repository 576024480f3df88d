"""The stage from crops to readings: preprocessing, the network, rounds of views, and decoding."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim._util.deadline import check_deadline
from literatim.decoding.candidates import NBest
from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.notices import with_notices
from literatim.errors import OptionError
from literatim.imaging.views import source_of
from literatim.options import Options
from literatim.recognition.base import Recogniser, Scorer
from literatim.recognition.crops import GreedyPass, PreparedCrop, RecognisedCrop, legibility
from literatim.recognition.fusion import FusedDecoder, Fusion, needs_second_model

_TURNS = (0, 90, 180, 270)
_UPRIGHT_FAVOUR = 0.3  # settles texts such as NO and 69, which read both ways up


class CropReader:
    """A recogniser under one set of resolved options. It starts no threads.

    A `second` model reads the crops that stay unsure, and the two are fused.
    """

    def __init__(
        self, recogniser: Recogniser[Any], options: Options, second: Recogniser[Any] | None = None
    ) -> None:
        self._recogniser, self.decoder = recogniser, recogniser.decoder(options)
        self._turns = _TURNS if options["rotate"] else _TURNS[:1]
        self.looks_again = options["effort"] != "fast"
        self._second = second and self._with_second(second, options)

    def prepare(
        self, image: Image.Image, may_turn: bool = True, is_cut_out: bool = False
    ) -> PreparedCrop:
        """Preprocess a crop. With `rotate`, take the turn in which most characters are clear.

        A region that `is_cut_out` of a page has been straightened, and has its margins.
        """
        turns = [
            self._turned(image, turn, is_cut_out) for turn in (self._turns if may_turn else (0,))
        ]
        if len(turns) == 1:
            return turns[0]
        return max(
            self.read_greedily(turns),
            key=lambda each: legibility(each.reading) + _UPRIGHT_FAVOUR * (each.crop.rotation == 0),
        ).crop

    def read_greedily(self, crops: Sequence[PreparedCrop]) -> list[GreedyPass]:
        """Read in the cheapest way, to choose the crops that are worth `recognise`."""
        outputs = self._first_views(crops)
        decoded = self._recogniser.greedy_decoder().decode([[each] for each in outputs])
        return [
            GreedyPass(replace(crop, first=output), best.reading)
            for crop, output, best in zip(crops, outputs, decoded, strict=True)
        ]

    def recognise(self, crops: Sequence[PreparedCrop]) -> list[RecognisedCrop]:
        check_deadline()
        batch = self.views_of(crops)
        if self._second:
            return list(map(self._with_both_models, crops, batch))
        return list(map(self._recognised, crops, batch, self.decoder.decode(batch)))

    def views_of(self, crops: Sequence[PreparedCrop]) -> list[list[Any]]:
        """Run the network on each crop, and then on round after round of the unsure ones' views."""
        seen = [[output] for output in self._first_views(crops)]
        looks = [
            self._recogniser.second_look(crop.source, crop.input, first) if crop.source else None
            for crop, [first] in zip(crops, seen, strict=True)
        ]
        unsure = [(look, own) for look, own in zip(looks, seen, strict=True) if look]
        while any(wanted := [look.next_round(own) for look, own in unsure]):
            check_deadline()
            outputs = iter(self._recogniser.infer(list(itertools.chain(*wanted))))
            for (_, own), inputs in zip(unsure, wanted, strict=True):
                own += itertools.islice(outputs, len(inputs))
        return [look.views(own) if look else own for look, own in zip(looks, seen, strict=True)]

    def score(self, crop: RecognisedCrop, texts: Sequence[str]) -> NDArray[np.float64]:
        """Each text's log-probability on a crop, or NaN for one that can't be spelt."""
        if self._second and crop.fusion:
            return self._second[1].score(crop.views, crop.fusion, texts)
        return self.require_scorer().score(crop.views, texts)

    def require_scorer(self) -> Scorer[Any]:
        if not isinstance(self.decoder, Scorer):
            raise OptionError("this needs a model that can score a text: a CTC model, or PARSeq")
        return self.decoder

    def _with_second(
        self, second: Recogniser[Any], options: Options
    ) -> tuple["CropReader", FusedDecoder]:
        if not isinstance(self.decoder, CtcDecoder):
            raise OptionError("this model can't be the first under effort 'best', only the second")
        own = options | Options(rotate=False, alternatives=0)
        if not second.config.capabilities.is_ctc:
            own |= Options(context=None, language="en", vocabulary=None)
        reader = CropReader(second, own)
        if not isinstance(reader.decoder, Scorer):
            raise OptionError("second_model must be a CTC model or PARSeq, which can score a text")
        return reader, FusedDecoder(self.decoder, reader.decoder)

    def _with_both_models(self, crop: PreparedCrop, views: list[Any]) -> RecognisedCrop:
        assert self._second
        second, decoder = self._second
        candidates = decoder.first.candidates(views)
        if not (crop.source and needs_second_model(candidates)):
            best = NBest(decoder.first.read(views, candidates), candidates.probs)
            return self._recognised(crop, views, best)
        [outputs] = second.views_of([second.prepare(crop.source)])
        [theirs] = second.decoder.decode([outputs])
        fusion = Fusion.of(views, candidates, outputs, theirs, crop.source.width)
        reading, probs = decoder.decode(views, fusion)
        best = NBest(replace(reading, models=(second._recogniser.name,)), probs)
        return replace(self._recognised(crop, views, best), fusion=fusion)

    def _recognised(self, crop: PreparedCrop, views: list[Any], best: NBest) -> RecognisedCrop:
        models, box = (self._recogniser.name, *best.reading.models), crop.input.box
        reading = with_notices(replace(best.reading, rotation=crop.rotation, models=models), box)
        rest = best.reading.confidence, crop.input.pixels
        return RecognisedCrop(reading, best.probs, views, crop.size, box, None, *rest)

    def _turned(self, image: Image.Image, turn: int, is_cut_out: bool) -> PreparedCrop:
        turned = image.rotate(turn, expand=True) if turn else image
        crop = self._recogniser.preprocess(turned)
        if is_cut_out:
            crop = replace(crop, is_straightened=True)
        source = source_of(turned, crop.box, len(crop.pixels)) if self.looks_again else None
        return PreparedCrop(crop, source, image.size, turn)

    def _first_views(self, crops: Sequence[PreparedCrop]) -> list[Any]:
        new = iter(self._recogniser.infer([crop.input for crop in crops if crop.first is None]))
        return [next(new) if crop.first is None else crop.first for crop in crops]

"""The recogniser for PARSeq models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from literatim.decoding.constraint import constraint_for
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Preprocessed
from literatim.models.config import ModelConfig
from literatim.options import Options, changed_in
from literatim.recognition.batches import batches_of_one_width
from literatim.recognition.parseq.decoder import Encoded, ParseqDecoder
from literatim.recognition.parseq.graphs import is_large
from literatim.recognition.parseq.modes import ParseqModel
from literatim.text.charset import Charset

_DEFAULT_REFINEMENTS = {"ar": 1, "nar": 2}
_MAX_REFINEMENTS = 100
_NEED_A_LANGUAGE_MODEL = ("context", "language", "vocabulary")


class ParseqRecogniser:
    def __init__(
        self,
        model: ParseqModel,
        config: ModelConfig,
        decode: str | None,
        refine: int | None,
        name: str,
    ) -> None:
        if decode not in (None, "ar", "nar"):
            raise OptionError(f"decode is 'ar' or 'nar', not {decode!r}")
        if refine is not None and not (isinstance(refine, int) and 0 <= refine <= _MAX_REFINEMENTS):
            raise OptionError(f"refine must be from 0 to {_MAX_REFINEMENTS}, not {refine!r}")
        self.name, self.threads_share_a_crop = name, is_large(config)
        self.config, self._model, self._refine = config, model, refine
        self._mode, self._charset = decode or config.decoding.mode, Charset(config.charset)

    def preprocess(self, image: Image.Image) -> Preprocessed:
        return self.config.preprocessing.apply(image)

    def infer(self, crops: Sequence[Preprocessed]) -> list[Encoded]:
        encoded = {}
        for numbers in batches_of_one_width([crop.pixels for crop in crops]):
            memory = self._model.encode(np.stack([crops[number].pixels for number in numbers]))
            for row, number in enumerate(numbers):
                encoded[number] = Encoded([a[row : row + 1] for a in memory], crops[number].box)
        return [encoded[number] for number in range(len(crops))]

    def second_look(self, source: Image.Image, crop: Preprocessed, first: Encoded) -> None:
        return None

    def decoder(self, options: Options) -> ParseqDecoder:
        for name in changed_in(options):
            if name in _NEED_A_LANGUAGE_MODEL:
                raise OptionError(
                    f"{name} can't apply to PARSeq, whose knowledge of words is in its weights. "
                    "A lexicon can, and each reading's `literal` uses no character context"
                )
        constraint, own = constraint_for(self._charset, options), self.config.decoding
        if constraint and (self._mode != "ar" or self._refine):
            raise OptionError(
                "allow, pattern and lexicon steer PARSeq from left to right: "
                "they need decode 'ar', and no refinement"
            )
        usual = own.refinements if self._mode == own.mode else _DEFAULT_REFINEMENTS[self._mode]
        refinements = usual if self._refine is None else self._refine
        return replace(
            self.greedy_decoder(),
            mode=self._mode,
            refinements=refinements,
            constraint=constraint,
            alternatives=options["alternatives"],
        )

    def greedy_decoder(self) -> ParseqDecoder:
        return ParseqDecoder(self._model, self._charset, self.config.calibration, "nar", 0)

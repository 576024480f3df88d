"""The recogniser for PARSeq models."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from literatim.decoding.constraint import constraint_for
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Preprocessed
from literatim.models.config import ModelConfig
from literatim.options import Options, changed_in
from literatim.recognition.parseq.decoder import Encoded, ParseqDecoder
from literatim.recognition.parseq.modes import ParseqModel
from literatim.text.charset import Charset

_DEFAULT_REFINEMENTS = {"ar": 1, "nar": 2}
_MAX_REFINEMENTS = 100
_NEED_A_LANGUAGE_MODEL = ("context", "language", "vocabulary")


class ParseqRecogniser:
    threads_share_a_crop = True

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
        self.name = name
        self.config, self._model, self._refine = config, model, refine
        self._mode, self._charset = decode or config.decoding.mode, Charset(config.charset)

    def preprocess(self, image: Image.Image) -> Preprocessed:
        return self.config.preprocessing.apply(image)

    def infer(self, crops: Sequence[Preprocessed]) -> list[Encoded]:
        if not crops:
            return []
        memory = self._model.encode(np.stack([crop.pixels for crop in crops]))
        return [
            Encoded([array[row : row + 1] for array in memory], *crop.box[2:])
            for row, crop in enumerate(crops)
        ]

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
        return ParseqDecoder(
            self._model, self._charset, self._mode, refinements, constraint, options["alternatives"]
        )

    def greedy_decoder(self) -> ParseqDecoder:
        return ParseqDecoder(self._model, self._charset, "nar", 0)

"""The recogniser for PP-OCR models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim.decoding.beam import Probs
from literatim.decoding.candidates import MIN_GREEDY_PROB, NBest
from literatim.decoding.decoder import CtcDecoder, build_decoder
from literatim.decoding.emissions import Emissions, Views
from literatim.errors import ModelError
from literatim.imaging.load import Pixels
from literatim.imaging.preprocessing import Preprocessed, Preprocessing
from literatim.models.config import Calibration, Context, ModelConfig
from literatim.models.hub import PPOCR_GRAPH, PPOCR_SETTINGS
from literatim.models.session import open_session
from literatim.options import Options
from literatim.recognition.base import SecondLook
from literatim.recognition.ppocr.classes import ClassList, listed_in
from literatim.recognition.ppocr.direction import in_logical_order
from literatim.results import Alternative, Reading
from literatim.text.charset import BLANK, Charset

HEIGHT, TRAINED_WIDTH, MAX_WIDTH = 48, 320, 3200
_MIN_WIDTH, _GRID = 64, 16
_CONTEXT = Context(weight=0.4, default=0.1)  # it knows words already
_TRIMMING = Preprocessing()


class PpocrRecogniser:
    threads_share_a_crop = False

    def __init__(self, path: Path, name: str, device: str) -> None:
        """`path` is a folder as PaddlePaddle publishes it, or an ONNX file."""
        graph = path / PPOCR_GRAPH if path.is_dir() else path
        self.name, self._session = name, open_session(graph, device=device)
        [given, *_], [output, *_] = self._session.get_inputs(), self._session.get_outputs()
        if given.shape[1:2] != [3] or len(output.shape) != 3:
            raise ModelError(f"{graph}: not a PP-OCR recogniser, which maps an image to frames")
        own = self._session.get_modelmeta().custom_metadata_map.get("character")
        if own and not path.is_dir():
            entries = own.removesuffix("\n").split("\n")
        else:
            entries = listed_in(graph.with_name(PPOCR_SETTINGS))
        self._input, self._classes = given.name, ClassList(entries)
        classes = self._run(np.zeros((HEIGHT, _MIN_WIDTH, 3), np.uint8)).shape[1]
        if classes != len(entries) + 2:
            raise ModelError(
                f"{graph}: it has {classes:,} classes, and its {len(entries):,} characters need "
                f"{len(entries) + 2:,}"
            )
        characters = self._classes.charset.characters
        self.config = ModelConfig(
            characters, Preprocessing(HEIGHT), {"name": "ppocr"}, context=_CONTEXT
        )

    def preprocess(self, image: Image.Image) -> Preprocessed:
        """Trim plain margins, and resize to the crop's own width."""
        box = left, top, right, bottom = _TRIMMING.apply(image).box
        width = min(max(math.ceil(HEIGHT * (right - left) / (bottom - top)), 1), MAX_WIDTH)
        resized = image.resize((width, HEIGHT), Image.Resampling.BILINEAR, box, reducing_gap=2.0)
        padded = max(math.ceil(width / _GRID + 1) * _GRID, _MIN_WIDTH)
        return _padded(Preprocessed(np.asarray(resized), box), padded)

    def infer(self, crops: Sequence[Preprocessed]) -> list[Emissions]:
        return list(map(self._infer_one, crops))

    def second_look(
        self, source: Image.Image, crop: Preprocessed, first: Emissions
    ) -> SecondLook[Emissions] | None:
        """Read an unsure crop again at the width that the model was trained on, which is slower."""
        is_sure = first.greedy.prob >= MIN_GREEDY_PROB and first.greedy.text
        return None if is_sure or crop.pixels.shape[1] >= TRAINED_WIDTH else _AtTrainedWidth(crop)

    def decoder(self, options: Options) -> "PpocrDecoder | CtcDecoder":
        return self._spelling_out(build_decoder(self.config, options))

    def greedy_decoder(self) -> "PpocrDecoder | CtcDecoder":
        return self._spelling_out(CtcDecoder(Calibration(), is_greedy=True))

    def _spelling_out(self, decoder: CtcDecoder) -> "PpocrDecoder | CtcDecoder":
        return PpocrDecoder(decoder, spelt) if (spelt := self._classes.spelt_out) else decoder

    def _infer_one(self, crop: Preprocessed) -> Emissions:
        probs, charset = self._classes.live(self._run(crop.pixels))
        left, top, right, bottom = crop.box
        # The frames go on over the padding, where no span may.
        shown = min(HEIGHT * (right - left) / (bottom - top), MAX_WIDTH) / crop.pixels.shape[1]
        knots = ((min(shown, 1) * len(probs), right),)
        return in_logical_order(Emissions(probs, charset, len(probs), left, right, knots))

    def _run(self, pixels: Pixels) -> Probs:
        bgr = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C") / 127.5 - 1
        return self._session.run(None, {self._input: bgr})[0][0]


@dataclass(frozen=True)
class _AtTrainedWidth:
    crop: Preprocessed

    def next_round(self, seen: Sequence[Emissions]) -> list[Preprocessed]:
        return [_padded(self.crop, TRAINED_WIDTH)] if len(seen) == 1 else []

    def views(self, seen: Sequence[Emissions]) -> list[Emissions]:
        return _over_one_charset(seen)


@dataclass(frozen=True)
class PpocrDecoder:
    """Spells out the entries of several code points, for which the decoder has stand-ins."""

    decoder: CtcDecoder
    spelt_out: dict[int, str]

    def decode(self, batch: Sequence[Views]) -> list[NBest]:
        return [
            NBest(self._spelt(reading), {t.translate(self.spelt_out): p for t, p in probs.items()})
            for reading, probs in self.decoder.decode(batch)
        ]

    def score(self, views: Views, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.decoder.score(views, texts)

    def _spelt(self, reading: Reading) -> Reading:
        spelt = self.spelt_out
        return replace(
            reading,
            text=reading.text.translate(spelt),
            literal=reading.literal.translate(spelt),
            chars=tuple(
                replace(c, text=part) for c in reading.chars for part in c.text.translate(spelt)
            ),
            alternatives=tuple(
                Alternative(a.text.translate(spelt), a.confidence) for a in reading.alternatives
            ),
        )


def _padded(crop: Preprocessed, width: int) -> Preprocessed:
    """Pad on the right with mid-grey, as the model's authors do."""
    more = width - crop.pixels.shape[1]
    return replace(
        crop, pixels=np.pad(crop.pixels, ((0, 0), (0, more), (0, 0)), constant_values=128)
    )


def _over_one_charset(views: Views) -> list[Emissions]:
    """Give all views the classes that are live in any of them."""
    charset = Charset("".join(dict.fromkeys("".join(view.charset.characters for view in views))))
    widened = []
    for view in views:
        probs = np.zeros((len(view.probs), charset.classes), np.float32)
        probs[:, [BLANK, *charset.encode(view.charset.characters)]] = view.probs
        widened.append(replace(view, probs=probs, charset=charset))
    return widened

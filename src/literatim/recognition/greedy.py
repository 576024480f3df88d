"""Models whose graph does all the choosing: those that predict by attention or segmentation."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim.decoding.candidates import NBest
from literatim.decoding.spans import Token, chars_of
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Preprocessed
from literatim.models.config import GRAPH, ModelConfig
from literatim.models.session import open_session, require_classes
from literatim.options import Options, changed_in
from literatim.recognition.parseq.modes import Floats, greedy_classes
from literatim.results import Reading
from literatim.text.charset import Charset

GreedyText = tuple[list[Token], float]  # and the probability of the whole

# Probabilities of being a character: of each pixel in a region, and of its surest one. CA-FCN's
# single threshold of 240/255 loses the faint letters of a briefly trained network.
PIXEL_THRESHOLD, PEAK_THRESHOLD = 0.6, 0.8


def _decode_attention(probs: Floats, x_positions: Floats) -> GreedyText:
    """Take the best class of each of (steps, classes), up to the first end."""
    classes, best = greedy_classes(probs), probs.max(1).tolist()
    tokens = list(map(Token, classes, best, x_positions.tolist()))
    return tokens, math.prod(best[: len(classes) + 1])


def _decode_segmentation(probs: Floats) -> GreedyText:
    """Read each connected region of (rows, columns, classes) as a character, from the left."""
    tokens, ink = [], 1 - probs[:, :, 0]
    for rows, columns in _regions(ink > PIXEL_THRESHOLD):
        if ink[rows, columns].max() <= PEAK_THRESHOLD:
            continue
        mean = probs[rows, columns, 1:].mean(0)
        place = (sum(columns) / len(columns) + 0.5) / probs.shape[1]
        tokens.append(Token(int(mean.argmax()) + 1, float(mean.max()), place))
    return sorted(tokens, key=lambda token: token.place), math.prod(t.prob for t in tokens)


def _regions(mask: NDArray[np.bool_]) -> Iterator[tuple[list[int], list[int]]]:
    left = {(row, column) for row, column in np.argwhere(mask).tolist()}
    while left:
        region = [left.pop()]
        for y, x in region:  # it grows as it is walked
            near = left & {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}
            left -= near
            region += near
        yield [y for y, _ in region], [x for _, x in region]


# By method of decoding: from one crop's outputs to its characters.
GREEDY_DECODERS: dict[str, Callable[..., GreedyText]] = {
    "attention": _decode_attention,
    "segmentation": _decode_segmentation,
}


class GraphOutputs(NamedTuple):
    arrays: list[Floats]  # of one crop
    width: float  # of its image


class GreedyRecogniser:
    """Runs such a model. It is its own decoder, since it takes no options."""

    threads_share_a_crop = False

    def __init__(self, folder: Path, config: ModelConfig, name: str, device: str) -> None:
        self.name = name
        self.config, self._charset = config, Charset(config.charset)
        self._session = open_session(folder / GRAPH, device=device)
        require_classes(self._session, self._charset.classes, folder)

    def preprocess(self, image: Image.Image) -> Preprocessed:
        return self.config.preprocessing.apply(image)

    def infer(self, crops: Sequence[Preprocessed]) -> list[GraphOutputs]:
        if not crops:
            return []
        outputs = self._session.run(None, {"pixels": np.stack([crop.pixels for crop in crops])})
        return [GraphOutputs(own, crop.box[2]) for crop, *own in zip(crops, *outputs, strict=True)]

    def second_look(self, source: Image.Image, crop: Preprocessed, first: GraphOutputs) -> None:
        return None

    def decoder(self, options: Options) -> "GreedyRecogniser":
        for name in changed_in(options):
            if name not in ("rotate", "effort"):
                method = self.config.decoding.method
                raise OptionError(f"{name} can't apply to a model that predicts by {method}")
        return self

    def greedy_decoder(self) -> "GreedyRecogniser":
        return self

    def decode(self, batch: Sequence[Sequence[GraphOutputs]]) -> list[NBest]:
        readings = []
        for [(arrays, width)] in batch:
            tokens, confidence = GREEDY_DECODERS[self.config.decoding.method](*arrays)
            text = self._charset.decode(token.class_id for token in tokens)
            chars = chars_of(text, text, tokens, 0, width)
            reading = Reading(text, min(confidence, 1.0), text, chars)
            readings.append(NBest(reading, {text: reading.confidence}))
        return readings

"""Models whose graph does all the choosing: those that predict by attention or segmentation."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.spans import Token, chars_of
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Fitted
from literatim.models.config import GRAPH, ModelConfig
from literatim.models.session import open_session, require_classes
from literatim.options import Options
from literatim.recognition.parseq.modes import Floats, spelled
from literatim.results import Reading
from literatim.text.charset import Charset

Spelled = tuple[list[Token], float]  # and the probability of the whole

# Probabilities of being a character: of each pixel in a region, and of its surest one. CA-FCN's
# single threshold of 240/255 loses the faint letters of a briefly trained network.
_INK, _PEAK = 0.6, 0.8


def _by_steps(chances: Floats, places: Floats) -> Spelled:
    """(steps, classes), up to the first end."""
    classes, best = spelled(chances), chances.max(1).tolist()
    return list(map(Token, classes, best, places.tolist())), math.prod(best[: len(classes) + 1])


def _by_regions(chances: Floats) -> Spelled:
    """(rows, columns, classes). Each connected region is a character, read from left to right."""
    tokens, ink = [], 1 - chances[:, :, 0]
    for rows, columns in _regions(ink > _INK):
        if ink[rows, columns].max() <= _PEAK:
            continue
        mean = chances[rows, columns, 1:].mean(0)
        place = (sum(columns) / len(columns) + 0.5) / chances.shape[1]
        tokens.append(Token(int(mean.argmax()) + 1, float(mean.max()), place))
    return sorted(tokens, key=lambda token: token.place), math.prod(t.chance for t in tokens)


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
SPELLERS: dict[str, Callable[..., Spelled]] = {"attention": _by_steps, "segmentation": _by_regions}


class GreedyEngine:
    """It is its own recogniser, since it takes no options."""

    threads_share_a_crop = False

    def __init__(self, folder: Path, config: ModelConfig) -> None:
        self.config, self._charset = config, Charset(config.charset)
        self._session = open_session(folder / GRAPH)
        require_classes(self._session, self._charset.classes, folder)

    def recogniser(self, options: Options) -> "GreedyEngine":
        for name, value in vars(options).items():
            if value != getattr(Options(), name):
                raise OptionError(
                    f"{name} can't apply to a model that predicts by {self.config.decoding.method}"
                )
        return self

    def by_sight(self) -> "GreedyEngine":
        return self

    def read(self, crops: Sequence[Fitted], interpreting: Lock) -> list[Reading]:
        if not crops:
            return []
        outputs = self._session.run(None, {"pixels": np.stack([crop.pixels for crop in crops])})
        spell, readings = SPELLERS[self.config.decoding.method], []
        with interpreting:
            for crop, *own in zip(crops, *outputs, strict=True):
                tokens, confidence = spell(*own)
                text = self._charset.decode(token.number for token in tokens)
                chars = chars_of(text, text, tokens, crop.box[2])
                readings.append(Reading(text, min(confidence, 1.0), text, chars))
        return readings

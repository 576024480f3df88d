"""A reading together with its evidence and its place, which verifying and finding go on from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from literatim.decoding.candidates import Opinion
from literatim.decoding.emissions import Emissions, Views
from literatim.imaging.ribbons import Quad, Ribbon
from literatim.results import Reading

_MARGIN = 0.12  # of a row's height; spans are estimates, and would cut wide letters


@dataclass(frozen=True)
class Sighting:
    """What was seen in one crop."""

    reading: Reading
    opinion: Callable[[], Opinion]  # which scores any text
    views: Views = ()  # of the first model, if that is a CTC model
    second_views: Views = ()  # and of the second, if it took part
    size: tuple[int, int] = (1, 1)  # of the crop, before `rotate` turned it
    band: tuple[float, float] = (0, 1)  # of its height: where the text is, once margins are trimmed
    cut_along: Ribbon | None = None  # if it was cut from a whole image
    image_size: tuple[int, int] | None = None  # of that image
    page: int = 1
    is_column: bool = False  # of upright letters
    lines: "Lines | None" = None  # their pieces, if it is a whole image

    @cached_property
    def region(self) -> Ribbon:
        """Where the crop lies in its image, as it was read: upright."""
        return (self.cut_along or Ribbon.of_box(0, 0, *self.size)).turned(self.reading.rotation)

    @property
    def width(self) -> int:
        """That of the crop which the reading's spans refer to."""
        return self.size[self.reading.rotation // 90 % 2]

    @property
    def clearest(self) -> Emissions:
        """The view that shows the reading best."""
        texts = self.reading.text, self.reading.literal
        return max(
            (*self.views, *self.second_views),
            key=lambda view: (*(view.greedy.text == text for text in texts), view.greedy.prob),
        )

    @property
    def row_height(self) -> float:
        """In pixels of the crop."""
        rows = 1 + max((char.row for char in self.reading.chars), default=0)
        return self.size[1 - self.reading.rotation // 90 % 2] * (self.band[1] - self.band[0]) / rows

    def place_of(self, start: int, end: int) -> Ribbon:
        """Locate these characters of the reading. An empty range takes in both its neighbours."""
        chars = self.reading.chars
        if not (own := chars[start:end] or chars[max(start - 1, 0) : end + 1]):
            return self.region
        rows, edges = 1 + max(char.row for char in chars), [x for char in own for x in char.span]
        return self.between(min(edges), max(edges), own[0].row / rows, (own[-1].row + 1) / rows)

    def polygon_of(self, place: Ribbon) -> Quad:
        """The four corners of a place, kept inside the image."""
        corners = np.clip(place.quad, 0, self.image_size or self.size).tolist()
        a, b, c, d = ((x, y) for x, y in corners)
        return a, b, c, d

    def doubt_share(self, start: int, end: int) -> float:
        """A line is right if all its words are. They share its doubt as their characters do."""
        doubts = [(1.001 - char.confidence) * (char.text != " ") for char in self.reading.chars]
        return sum(doubts[start:end]) / sum(doubts) if doubts else 1.0

    def between(self, left: float, right: float, top: float = 0, bottom: float = 1) -> Ribbon:
        """Locate a stretch of the crop, given in its pixels and in shares of its height."""
        top, bottom = np.interp((top, bottom), (0, 1), self.band).tolist()
        margin = _MARGIN * (bottom - top) * self.region.thickness / max(self.region.length, 1)
        start, end = max(left / self.width - margin, 0), min(right / self.width + margin, 1)
        return self.region.part(min(start, end), top, end, bottom)


Lines: TypeAlias = tuple[tuple[Sighting, ...], ...]  # of a whole image, each in its pieces

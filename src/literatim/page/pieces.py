"""A page as it was recognised: blocks of lines, whose pieces keep their evidence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from literatim.imaging.pages import PageImage
from literatim.imaging.ribbons import Point, Quad, Ribbon
from literatim.page.boxes import Box
from literatim.page.readings import part_of
from literatim.recognition.crops import RecognisedCrop
from literatim.results import WORD_MARGIN, Reading


class Frame(NamedTuple):
    """How the image that is read lies in the image that was given."""

    size: tuple[int, int]  # as it is read: upright
    rotation: int = 0
    zoom: float = 1

    def polygon_of(self, place: Ribbon) -> Quad:
        return self.placed(place.quad)

    def placed(self, quad: Iterable[Point]) -> Quad:
        """Bring four corners into the given image, and keep them inside it."""
        width, height = self.size
        corners = [
            (x if 0 <= x <= width else width * (x > 0), y if 0 <= y <= height else height * (y > 0))
            for x, y in quad
        ]
        for turn in range(self.rotation // 90):
            corners = [(self.size[1 - turn % 2] - y, x) for x, y in corners]
        a, b, c, d = ((round(x / self.zoom, 1), round(y / self.zoom, 1)) for x, y in corners)
        return a, b, c, d


@dataclass(frozen=True)
class Piece:
    """A recognised crop, in its place on a page. It is a line, or a part of one such as a cell."""

    crop: RecognisedCrop
    cut_along: Ribbon
    frame: Frame
    is_stacked: bool = False  # its letters are upright, one below the other
    is_initial: bool = False  # a drop cap, whose word goes on in the next piece
    span: tuple[int, int] | None = None  # in the crop's text, if it is only a part of that
    boxes: tuple[Box, ...] = ()  # of its words, once the page has been laid out

    @classmethod
    def filling_its_page(cls, crop: RecognisedCrop) -> "Piece":
        return cls(crop, Ribbon.of_box(0, 0, *crop.size), Frame(crop.size))

    @cached_property
    def reading(self) -> Reading:
        reading = self.crop.reading
        if not self.span:
            return reading
        return part_of(reading, *self.span, self.crop.confidence_in(*self.span))

    def with_reading(self, reading: Reading) -> "Piece":
        return replace(self, crop=replace(self.crop, reading=reading))

    def with_text(self, text: str) -> "Piece":
        """Replace its characters one for one, and mark those that change as inferred."""
        chars = tuple(
            char if char.text == new else replace(char, text=new, inferred=True)
            for char, new in zip(self.reading.chars, text, strict=True)
        )
        others = tuple(each for each in self.reading.alternatives if each.text != text)
        return self.with_reading(replace(self.reading, text=text, chars=chars, alternatives=others))

    def part(self, start: int, end: int, boxes: tuple[Box, ...]) -> "Piece":
        """Take some words of a whole piece."""
        is_whole = end - start == len(self.reading.text)
        return replace(self, span=None if is_whole else (start, end), boxes=boxes)

    @property
    def word_boxes(self) -> Sequence[Box]:
        """A box for each word. Where those are not known, the spans give them."""
        words = list(re.finditer(r"[^ ]+", self.reading.text))
        if len(self.boxes) == len(words):
            return self.boxes
        return [Box.around(self.place_of(*word.span()), np.eye(2)) for word in words]

    def confidence_in(self, start: int, end: int) -> float:
        offset = self.span[0] if self.span else 0
        return self.crop.confidence_in(offset + start, offset + end)

    @cached_property
    def region(self) -> Ribbon:
        """Where the whole crop lies on its page, as it was read: upright."""
        return self.cut_along.turned(self.crop.reading.rotation)

    @property
    def place(self) -> Ribbon:
        """Where its own part of the crop lies."""
        if not self.span:
            return self.region
        left, right = self.reading.chars[0].span[0], self.reading.chars[-1].span[1]
        return self.region.part(left / self.width, 0, right / self.width, 1).grown(WORD_MARGIN, 0)

    @property
    def width(self) -> int:
        """That of the crop which the reading's spans refer to."""
        return self.crop.upright_size[0]

    @property
    def row_height(self) -> float:
        """In pixels of the crop."""
        rows = 1 + max((char.row for char in self.reading.chars), default=0)
        return (self.crop.box[3] - self.crop.box[1]) / rows

    def place_of(self, start: int, end: int) -> Ribbon:
        """Locate these characters of the reading. An empty range takes in both its neighbours."""
        chars = self.reading.chars
        if not (own := chars[start:end] or chars[max(start - 1, 0) : end + 1]):
            return self.region
        rows, edges = 1 + max(char.row for char in chars), [x for char in own for x in char.span]
        return self.between(min(edges), max(edges), own[0].row / rows, (own[-1].row + 1) / rows)

    def polygon_of(self, place: Ribbon) -> Quad:
        return self.frame.polygon_of(place)

    def between(self, left: float, right: float, top: float = 0, bottom: float = 1) -> Ribbon:
        """Locate a stretch of the crop, given in its pixels and in shares of its text's height."""
        band = np.divide(self.crop.box[1::2], self.crop.upright_size[1])
        top, bottom = np.interp((top, bottom), (0, 1), band).tolist()
        margin = WORD_MARGIN * (bottom - top) * self.region.thickness / max(self.region.length, 1)
        start, end = max(left / self.width - margin, 0), min(right / self.width + margin, 1)
        return self.region.part(min(start, end), top, end, bottom)


Line: TypeAlias = tuple[Piece, ...]


class Block(NamedTuple):
    lines: tuple[Line, ...]  # a table's rows
    cells: tuple[tuple[Line, ...], ...] = ()  # the same pieces by row and column, in a table

    @classmethod
    def of_text(cls, lines: Iterable[Line]) -> "Block":
        return cls(tuple(lines))

    @classmethod
    def of_table(cls, rows: Sequence[Sequence[Line]]) -> "Block":
        lines = (tuple(piece for cell in row for piece in cell) for row in rows)
        return cls(tuple(lines), tuple(map(tuple, rows)))


@dataclass(frozen=True)
class Page:
    """All that was read in one image. A crop is a page of one line, which may be empty."""

    blocks: tuple[Block, ...]  # in reading order
    size: tuple[int, int]
    name: str = ""
    number: int = 1
    dpi: float | None = None
    rotation: int = 0
    is_crop: bool = False
    is_in_document: bool = False
    direction: tuple[float, float] = (1, 0)  # of its rows, once it is upright
    is_a_photo: bool = False  # so its ink has not been accounted for
    unread: tuple[Quad, ...] = ()

    @classmethod
    def of(
        cls, page: PageImage, blocks: tuple[Block, ...], rotation: int = 0, is_crop: bool = False
    ) -> "Page":
        facts = page.size, page.name, page.number, page.dpi
        return cls(blocks, *facts, rotation, is_crop, page.is_in_document)

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def pieces(self) -> Iterator[Piece]:
        return (piece for line in self.lines for piece in line)

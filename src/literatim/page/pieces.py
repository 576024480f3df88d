"""A page as it was recognised: blocks of lines, whose pieces keep their evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from literatim.imaging.pages import PageImage
from literatim.imaging.ribbons import Quad, Ribbon
from literatim.recognition.crops import RecognisedCrop
from literatim.results import BlockKind, Reading

_MARGIN = 0.12  # of a row's height; spans are estimates, and would cut wide letters


@dataclass(frozen=True)
class Piece:
    """A recognised crop, in its place on a page. It is a line, or a part of one such as a cell."""

    crop: RecognisedCrop
    cut_along: Ribbon
    page_size: tuple[int, int]
    is_stacked: bool = False  # its letters are upright, one below the other

    @classmethod
    def filling_its_page(cls, crop: RecognisedCrop) -> "Piece":
        return cls(crop, Ribbon.of_box(0, 0, *crop.size), crop.size)

    @property
    def reading(self) -> Reading:
        return self.crop.reading

    def with_reading(self, reading: Reading) -> "Piece":
        return replace(self, crop=replace(self.crop, reading=reading))

    @cached_property
    def region(self) -> Ribbon:
        """Where the crop lies on its page, as it was read: upright."""
        return self.cut_along.turned(self.reading.rotation)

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
        """The four corners of a place, kept inside the page."""
        a, b, c, d = ((x, y) for x, y in np.clip(place.quad, 0, self.page_size).tolist())
        return a, b, c, d

    def doubt_share(self, start: int, end: int) -> float:
        """A line is right if all its words are. They share its doubt as their characters do."""
        doubts = [(1.001 - char.confidence) * (char.text != " ") for char in self.reading.chars]
        return sum(doubts[start:end]) / sum(doubts) if doubts else 1.0

    def between(self, left: float, right: float, top: float = 0, bottom: float = 1) -> Ribbon:
        """Locate a stretch of the crop, given in its pixels and in shares of its text's height."""
        band = np.divide(self.crop.box[1::2], self.crop.upright_size[1])
        top, bottom = np.interp((top, bottom), (0, 1), band).tolist()
        margin = _MARGIN * (bottom - top) * self.region.thickness / max(self.region.length, 1)
        start, end = max(left / self.width - margin, 0), min(right / self.width + margin, 1)
        return self.region.part(min(start, end), top, end, bottom)


Line: TypeAlias = tuple[Piece, ...]


class Block(NamedTuple):
    lines: tuple[Line, ...]
    kind: BlockKind = "text"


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

    @classmethod
    def of(
        cls, page: PageImage, blocks: tuple[Block, ...], rotation: int = 0, is_crop: bool = False
    ) -> "Page":
        facts = page.image.size, page.name, page.number, page.dpi
        return cls(blocks, *facts, rotation, is_crop, page.is_in_document)

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def pieces(self) -> Iterator[Piece]:
        return (piece for line in self.lines for piece in line)

"""The words of an image's pages, with their places and just enough evidence to score a claim."""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from literatim.decoding.emissions import Emissions
from literatim.decoding.sparse import SparseEmissions
from literatim.imaging.ribbons import Quad
from literatim.matching.shapes import Shapes
from literatim.page.boxes import Box, box_of
from literatim.page.pieces import Block, Page, Piece
from literatim.recognition.crops import RecognisedCrop
from literatim.text.charset import RAISED_DIGITS, UNKNOWN

_EDGE = 0.115  # of a page's height, in which its running head or its footer stands
_MIN_LINES = 8  # of a page that has such
_PAGE_NUMBER = re.compile(r"(?i)(page|seite|p[aá]gina) ?\d+( ?(/|[a-z]{2,3}) ?\d+)?|- \d+ -")


class Cell(NamedTuple):
    table: tuple[int, int]  # its page and block
    row: int
    column: int


@dataclass(frozen=True, eq=False)
class SeenWord:
    piece: Piece  # the whole of it
    start: int
    end: int
    shapes: Shapes | None
    box: Box
    page: int
    block: int
    line: int  # in its page. A table's row is one.
    cell: Cell | None = None
    is_furniture: bool = False  # of a running head, a footer or a page number

    @cached_property
    def text(self) -> str:
        return self.piece.reading.text[self.start : self.end]

    @property
    def is_clear(self) -> bool:
        chars = self.piece.reading.chars[self.start : self.end]
        return UNKNOWN not in self.text and min(char.confidence for char in chars) > 0.7

    @property
    def is_struck(self) -> bool:
        return len(self.text) > 1 and bool(self.shapes and self.shapes.are_struck(*self._edges))

    @property
    def hides_a_raised_end(self) -> bool:
        """Whether its ink ends in a raised mark that its text lacks, or has as a plain digit."""
        is_read = self.text[-1] in RAISED_DIGITS + "'\"*°®™%"
        return not is_read and bool(self.shapes and self.shapes.end_raised(*self._edges))

    @property
    def may_be_a_power(self) -> bool:
        """Whether it reads as a whole number, though its last digits are raised."""
        return (
            len(self.text) > 1 and self.text.lstrip("$€£").isdecimal() and self.hides_a_raised_end
        )

    @property
    def _edges(self) -> tuple[int, int]:
        chars = self.piece.reading.chars
        return chars[self.start].span[0], chars[self.end - 1].span[1]

    def gap_to(self, other: "SeenWord") -> float:
        """The ems to a later word of its row, or infinity."""
        size = min(self.box.height, other.box.height)
        is_level = other.page == self.page and self.box.overlap_down(other.box) > 0.4 * size
        is_after = is_level and other.box.x > self.box.x
        return (other.box.left - self.box.right) / size if is_after else float("inf")


class PageWords(NamedTuple):
    words: list[SeenWord]
    text: str
    crop: Piece | None  # if the page is one
    may_hide_text: bool  # some of it is unread, or it is a photo, in which text is easily missed

    @property
    def is_crop(self) -> bool:
        return self.crop is not None


def words_on(page: Page) -> PageWords:
    """Take a page's words, and let go of most of its emissions."""
    words, lines = list[SeenWord](), itertools.count()
    wholes: dict[int, tuple[Piece, Shapes | None]] = {}
    for number, block in enumerate(page.blocks):
        for row, line in enumerate(block.lines):
            at = next(lines)
            for column, piece in _with_columns(block, row, line):
                if id(piece.crop) not in wholes:
                    crop = piece.crop if page.is_crop else _compacted(piece.crop)
                    wholes[id(piece.crop)] = (
                        replace(piece, crop=crop, span=None),
                        Shapes.of(piece.crop),
                    )
                whole, shapes = wholes[id(piece.crop)]
                cell = Cell((page.number, number), row, column) if block.cells else None
                offset, found = (piece.span or (0,))[0], re.finditer(r"[^ ]+", piece.reading.text)
                words += (
                    SeenWord(
                        whole,
                        offset + w.start(),
                        offset + w.end(),
                        shapes,
                        box,
                        page.number,
                        number,
                        at,
                        cell,
                    )
                    for w, box in zip(found, piece.word_boxes, strict=False)
                )
    text = "\n".join(" ".join(piece.reading.text for piece in line) for line in page.lines)
    crop_itself = next(page.pieces) if page.is_crop else None
    return PageWords(
        _with_furniture(words, page), text, crop_itself, bool(page.unread) or page.is_a_photo
    )


def with_dense_views(crop: RecognisedCrop) -> RecognisedCrop:
    views = [view.dense() if isinstance(view, SparseEmissions) else view for view in crop.views]
    return replace(crop, views=views)


def polygon_around(words: Sequence[SeenWord]) -> Quad:
    """The place of some words, as far as they stand in the first one's piece."""
    own = list(itertools.takewhile(lambda word: word.piece is words[0].piece, words))
    start, end = min(word.start for word in own), max(word.end for word in own)
    return own[0].piece.polygon_of(own[0].piece.place_of(start, end))


def _with_columns(block: Block, row: int, line: Sequence[Piece]) -> Iterator[tuple[int, Piece]]:
    cells = block.cells[row] if block.cells else [line]
    return ((column, piece) for column, cell in enumerate(cells) for piece in cell)


def _compacted(crop: RecognisedCrop) -> RecognisedCrop:
    views = [SparseEmissions.of(v) if isinstance(v, Emissions) else v for v in crop.views]
    return replace(crop, views=views, thumbnail=None)


def _with_furniture(words: list[SeenWord], page: Page) -> list[SeenWord]:
    """Mark the short blocks in small type that stand apart at the top and the bottom of a page."""
    if not words or words[-1].line + 1 < _MIN_LINES:
        return _with_page_number(words)
    height = next(page.pieces).frame.size[1]
    size = statistics.median(word.box.height for word in words)
    blocks = [list(own) for _, own in itertools.groupby(words, lambda word: word.block)]
    boxes = list(map(box_of, blocks))

    def is_furniture(own: list[SeenWord], box: Box) -> bool:
        is_at_top = box.bottom < _EDGE * height
        if own[-1].line - own[0].line > 1 or not (is_at_top or box.top > (1 - _EDGE) * height):
            return False
        others = [other for other in boxes if other.overlap_down(box) < 0]
        gap = min(
            (-other.overlap_down(box) for other in others if (other.y > box.y) == is_at_top),
            default=0,
        )
        is_last = sum((other.y < box.y) == is_at_top for other in others) <= 2
        return is_last and gap > 0.6 * size and max(w.box.height for w in own) < 1.4 * size

    marked = {
        own[0].block for own, box in zip(blocks, boxes, strict=True) if is_furniture(own, box)
    }
    return _with_page_number(
        [replace(word, is_furniture=True) if word.block in marked else word for word in words]
    )


def _with_page_number(words: list[SeenWord]) -> list[SeenWord]:
    """Mark a first or last line that says which page this is, wherever it stands."""
    lines = [list(own) for _, own in itertools.groupby(words, lambda word: word.line)]
    numbers = {
        own[0].line
        for own in lines[:1] + lines[-1:]
        if _PAGE_NUMBER.fullmatch(" ".join(word.text for word in own))
    }
    return [replace(word, is_furniture=True) if word.line in numbers else word for word in words]

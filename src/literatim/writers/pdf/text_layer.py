"""Lays a page's words, invisibly, over their ink."""

import math
from collections.abc import Sequence
from typing import TypeAlias

from bidi import get_display
from pikepdf import Matrix, Name, Page

from literatim.results import Photo
from literatim.writers.pdf.font import InvisibleFont
from literatim.writers.runs import Run, is_right_to_left

Box: TypeAlias = tuple[float, float, float, float]  # left, bottom, right and top, as PDF has it

_SIZE = 0.8  # of a run's height
# In ems. Poppler joins words across a narrower space, and ends the line at a wider one.
_LEAST_SPACE, _WIDEST_SPACE = 0.2, 0.7
_JUSTIFIED = 2.0  # a gap up to this is a space, and the word before is widened to keep it one


def pixels_to_page(photo: Photo, box: Box, rotation: int = 0) -> Matrix:
    """Map the pixels of a page as it is shown, turned clockwise by `rotation`, to its own space."""
    left, bottom, right, top = box
    centred = Matrix(1 / photo.width, 0, 0, -1 / photo.height, -0.5, 0.5)
    placed = Matrix(right - left, 0, 0, top - bottom, (left + right) / 2, (bottom + top) / 2)
    return centred @ Matrix().rotated(rotation) @ placed


def add_text(page: Page, runs: Sequence[Run], to_page: Matrix, font: InvisibleFont) -> None:
    """Put the text before the page's own content, whose state may leak into what follows."""
    if not runs:
        return
    shown = (_shown(run, to_page, font) for run in runs)
    page.add_resource(font.object, Name.Font, font.name)
    page.contents_add("\n".join(["q BT 3 Tr", *shown, "ET Q\n"]).encode(), prepend=True)


def _shown(run: Run, to_page: Matrix, font: InvisibleFont) -> str:
    (x, y), size = run.direction, _SIZE * run.height
    a, b, c, d, e, f = (Matrix(x, y, y, -x, *run.origin) @ to_page).shorthand
    unit = math.hypot(c, d)  # taken out of the matrix, so that the font has its true size
    axes = " ".join(f"{value / unit:.5f}" for value in (a, b, c, d))
    extents = zip(map(run.extent_of, run.words), run.words, strict=True)
    words = [(start / size, end / size, word.text) for (start, end), word in extents]
    if is_right_to_left(run.text):  # a PDF holds text of either direction from the left
        words = sorted((start, end, get_display(text)) for start, end, text in words)
    parts, at = list[str](), 0.0
    following = [start for start, *_ in words[1:]] + [words[-1][1] + _LEAST_SPACE]
    for (start, end, text), next_start in zip(words, following, strict=True):
        skip = max(start - at, 0)
        if next_start - end < _JUSTIFIED:
            end = max(end, next_start - _WIDEST_SPACE)
        word, width = font.encode(text, min(end, next_start - _LEAST_SPACE) - at - skip)
        at += skip + width
        space, gap = font.encode(" ", min(max(next_start - at, _LEAST_SPACE), 1))
        at += gap
        parts += f"{-1000 * skip:.0f}", word, space
    # The last space stands apart. PDFium would sort lines that start level with each other, as
    # they do on a page that lies on its side.
    text = f"[{' '.join(parts[:-1])}] TJ {parts[-1]} Tj"
    return f"{font.name} {size * unit:.2f} Tf {axes} {e:.2f} {f:.2f} Tm {text}"

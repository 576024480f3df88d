"""Tells text from its look-alikes, by what the detector and the recogniser saw of a region."""

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from literatim.decoding.notices import UNKNOWN_CHARACTER
from literatim.detection.base import Detection, Kind
from literatim.imaging.morphology import runs
from literatim.imaging.ribbons import Ribbon
from literatim.page.boxes import Box
from literatim.page.ink import Ink
from literatim.page.pieces import Piece
from literatim.results import Char, Reading
from literatim.text.charset import UNKNOWN

# A logistic regression, which scripts/fit_text_odds.py fits on held-out pages.
WEIGHTS = (-7.89, 7.75, 2.89, 0.72, 1.37)
MIN_TEXT_LOGIT = 1.25  # below it, few regions are read right and many are no text
PREFILTER_LOGIT = 0.25  # after the greedy pass, since a second look may make up the rest
BOX_THRESHOLD = 0.5  # of the detector's score; a region below it is never kept, so it is not read
MIN_LEGIBLE = 0.5  # the confidence of a cell that is kept for its place alone
_DOCUMENT = 8  # pieces, from which an image is taken for a document
_SURE_SCORE = 0.75  # of the detector, from which a region on paper is text whatever it reads as
# Mean confidences of a reading's characters:
_WORTH_RETURNING, _CLEAR_MARK = 0.6, 0.8
_BY_SHAPE = {Kind.BULLET: "•", Kind.DASH: "-", Kind.QUOTES: '"' * 3, Kind.APOSTROPHES: "'" * 3}
_SHAPE_CONFIDENCE = 0.95
_SCRATCHES = " .,'`·_|~:;"  # what dirt and the ends of rules read as
_RINGS = ("0", "O", "o")
_LONG = 12  # characters; more prove no more


def features(reading: Reading, score: float) -> tuple[float, ...]:
    """Many things pass for a letter or two, so the number of clear ones counts."""
    seen = [char.confidence for char in reading.chars if char.text != " "]
    clear = min(sum(each**4 for each in seen), _LONG)
    return 1.0, score, reading.confidence, sum(seen) / len(seen), math.log1p(clear)


def text_logit(reading: Reading, score: float) -> float:
    """The log odds that a region is legible text. `score` is the detector's certainty."""
    if not reading.text:
        return -math.inf
    return sum(map(operator.mul, WEIGHTS, features(reading, score)))


def sort_out(
    found: Sequence[tuple[Detection, Piece]], ink: Ink | None, may_mark: bool
) -> tuple[list[Piece], list[Ribbon]]:
    """Keep the pieces that are text. Returns them, and the places of text that can't be read.

    Illegible text that stands among other lines is kept as `UNKNOWN`, unless a constraint forbids
    such marks.
    """
    is_text = [_is_text(region, piece.reading) for region, piece in found]
    kept = [piece for (_, piece), is_kept in zip(found, is_text, strict=True) if is_kept]
    if not kept and not ink:
        return [], []
    axes = ink.axes if ink else np.eye(2)
    lines, unread = np.reshape([Box.around(p.region, axes) for p in kept], (-1, 4)), []
    is_document = len(kept) >= _DOCUMENT
    for (region, piece), is_kept in zip(found, is_text, strict=True):
        if is_kept:
            continue
        reading, box = piece.reading, Box.around(piece.region, axes)
        is_legible = bool(reading.text) and _confidence_in_shape(piece) >= MIN_LEGIBLE
        in_a_row, in_a_block = _neighbours(box, lines)
        if region.kind in _BY_SHAPE:
            if may_mark and (in_a_row or (in_a_block and len(_BY_SHAPE[region.kind]) > 1)):
                kept.append(_as_one_mark(piece, _BY_SHAPE[region.kind], _SHAPE_CONFIDENCE))
        elif region.kind is Kind.INITIAL:
            if len(reading.text) == 1 and reading.text.isalnum() and reading.confidence > 0.3:
                kept.append(piece)
            elif may_mark and reading.text:
                kept.append(_as_one_mark(piece, UNKNOWN, 0))
        elif region.kind is Kind.MARKS:
            if (in_a_row or in_a_block or is_document) and _is_clear_mark(piece, in_a_row):
                kept.append(piece)
            elif may_mark and in_a_row and in_a_block and ink and _is_a_letter(box, ink):
                kept.append(_as_one_mark(piece, UNKNOWN, 0))
        elif region.is_faint:
            continue
        elif in_a_row and is_document and is_legible:
            kept.append(piece)
        elif ink and _is_surely_text(region, box, ink, in_a_row or in_a_block):
            if _mean_confidence(reading) > _WORTH_RETURNING and (in_a_row or in_a_block):
                kept.append(piece)
            elif may_mark and (in_a_row or in_a_block):
                kept.append(_as_one_mark(piece, UNKNOWN, 0))
            else:
                unread.append(piece.region)
    return kept, unread


def _is_text(region: Detection, reading: Reading) -> bool:
    return region.kind is Kind.LINE and text_logit(reading, region.score) > MIN_TEXT_LOGIT


def _mean_confidence(reading: Reading) -> float:
    seen = [char.confidence for char in reading.chars if char.text != " "]
    return sum(seen) / len(seen) if seen else 0.0


def _neighbours(box: Box, lines: np.ndarray) -> tuple[bool, bool]:
    """Whether text of its size stands in a box's row, and whether some is just above or below."""
    left, top, right, bottom = lines.T
    sizes = bottom - top
    is_alike = (box.height > 0.6 * sizes) & (box.height < 1.6 * sizes)
    down = np.abs((top + bottom) / 2 - box.y) / sizes
    is_near = (np.maximum(left - box.right, box.left - right) < 3 * sizes) & (down < 2.6)
    return bool((is_alike & (down < 0.3)).any()), bool((is_alike & is_near).any())


def _is_clear_mark(piece: Piece, in_a_row: bool) -> bool:
    """Whether ink that the detector passed over reads clearly, and as more than a scratch."""
    reading = piece.reading
    if not reading.text.strip(_SCRATCHES + ("" if in_a_row else "-1lI/")):
        return False
    confidence = max(_mean_confidence(reading), in_a_row * _confidence_in_shape(piece))
    return confidence > _CLEAR_MARK and UNKNOWN not in reading.text


def _confidence_in_shape(piece: Piece) -> float:
    """A lone ring is surely text, though it is a 0 or an O by even odds."""
    text, probs = piece.reading.text, piece.crop.probs
    rings = sum(probs.get(each, 0) for each in _RINGS) if text in _RINGS else 0
    return max(piece.reading.confidence, rings)


def _is_a_letter(box: Box, ink: Ink) -> bool:
    """Whether a box holds ink of a letter's height and darkness, with plain paper around it."""
    inked = ink.box_of_ink(box)
    if not (inked and 0.38 < inked.height / box.height < 0.9 and inked.width > 0.25 * inked.height):
        return False
    is_dark = ink.darkness[ink.window(inked)].max() > 0.6 * ink.contrast
    return bool(is_dark) and ink.is_whole(inked) and ink.is_on_plain_paper(box)


def _is_surely_text(region: Detection, box: Box, ink: Ink, has_neighbours: bool) -> bool:
    """Whether a region holds a row of separate marks on clean paper, unlike a barcode's bars."""
    is_ink = ink.is_ink[ink.window(box)]
    if has_neighbours and box.width < 2 * box.height:
        return _is_a_letter(box, ink)
    least = _SURE_SCORE - 0.1 * has_neighbours
    if region.score < least or box.width < 2 * box.height or not is_ink.size:
        return False
    if not ink.is_on_plain_paper(box):
        return False
    middle = is_ink[len(is_ink) // 3 : -len(is_ink) // 3]
    is_barred = middle.all(axis=0).sum() > 0.85 * middle.any(axis=0).sum()
    marks = len(runs(is_ink.any(axis=0)))
    return marks > 0.5 * box.width / box.height and not is_barred and 0.05 < is_ink.mean() < 0.45


def _as_one_mark(piece: Piece, mark: str, confidence: float) -> Piece:
    edges = itertools.pairwise(piece.width * at // len(mark) for at in range(len(mark) + 1))
    chars = tuple(Char(c, confidence, False, span) for c, span in zip(mark, edges, strict=True))
    warning = UNKNOWN_CHARACTER if mark == UNKNOWN else None
    reading = replace(piece.reading, text=mark, literal=mark, chars=chars, alternatives=())
    marked = piece.with_reading(replace(reading, confidence=confidence, warning=warning))
    return replace(marked, crop=replace(marked.crop, probs={mark: confidence}))

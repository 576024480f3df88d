"""Tells which of a page's words a PDF holds as text already."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from pikepdf import Array, Dictionary, Matrix, Name, Page

from literatim.imaging.pdf import OwnText
from literatim.results import Word
from literatim.writers.runs import Run

_LARGER = 2.5  # times a word's height, from which a character over it is a watermark's


def not_held(runs: Sequence[Run], own: OwnText, page: Page, to_page: Matrix) -> list[Run]:
    """Leave out the words that the page has as text; or all, if it has most of them.

    What was typed into a form or a note is left out too. It would stay when that is cleared.
    """
    boxes = np.reshape(own.places, (-1, 4))
    middles, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    typed = np.reshape(_typed_into(page), (-1, 2, 2))

    def corners(word: Word) -> np.ndarray:
        return np.array([to_page.transform(corner) for corner in word.polygon])

    def is_held(word: Word) -> bool:
        at = corners(word)
        is_inside = ((at.min(axis=0) < middles) & (middles < at.max(axis=0))).all(axis=1)
        is_alike = sizes < _LARGER * np.hypot(*(at[3] - at[0]))
        return bool(2 * (is_inside & is_alike).sum() > len(word.text))

    def is_typed(word: Word) -> bool:
        middle = corners(word).mean(axis=0)
        return bool(((typed.min(axis=1) < middle) & (middle < typed.max(axis=1))).all(axis=1).any())

    words = [word for run in runs for word in run.words if not (len(typed) and is_typed(word))]
    new = {id(word) for word in words if not (len(boxes) and is_held(word))}
    if 2 * len(new) <= len(words):
        return []
    kept = (tuple(word for word in run.words if id(word) in new) for run in runs)
    return [dataclasses.replace(run, words=k) for run, k in zip(runs, kept, strict=True) if k]


def _typed_into(page: Page) -> list[list[float]]:
    """The rectangles of the notes and the filled fields."""
    notes = page.obj.get("/Annots")
    return [
        list(map(float, rectangle.as_list()))
        for note in (notes.as_list() if isinstance(notes, Array) else ())
        if isinstance(note, Dictionary)
        and (
            note.get("/Subtype") == Name.FreeText or "/V" in note or "/V" in note.get("/Parent", ())
        )
        and isinstance(rectangle := note.get("/Rect"), Array)
        and len(rectangle) == 4
    ]

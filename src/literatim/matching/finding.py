"""Finds the matches of a pattern or a lexicon in the lines of an image, and places them."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from literatim.decoding.confidence import Evidence, confidence_of
from literatim.decoding.emissions import Emissions
from literatim.decoding.spotting import Frame, Spot, Spotter, frames_of
from literatim.imaging.ribbons import Ribbon
from literatim.models.config import Calibration
from literatim.page.pieces import Page, Piece
from literatim.results import Match
from literatim.text.charset import BLANK
from literatim.text.lm.codes import is_code

_NEIGHBOURING = 1.5  # thicknesses between two pieces, up to which one code may run across them
_LETTER = 0.12  # of a row's height: how far a letter reaches from the frame that emits it


class _Place(NamedTuple):
    piece: Piece
    view: Emissions
    frame: int


def matches_in(page: Page, spotter: Spotter, calibration: Calibration) -> list[Match]:
    matches = []
    for line in page.lines:
        frames, places, walls = _end_to_end(line)
        for spot in spotter.spots(frames, walls):
            own = [place for place in places[spot.start : spot.end] if place]
            parts = [
                _part(list(group)) for _, group in itertools.groupby(own, lambda p: id(p.piece))
            ]
            polygon = own[0].piece.polygon_of(Ribbon.spanning(parts))
            confidence = _confidence(spot, calibration)
            matches.append(Match(spot.text, confidence, polygon, page.number, spot.literal))
    return matches


def _end_to_end(line: Sequence[Piece]) -> tuple[list[Frame], list[_Place | None], set[int]]:
    """Join the frames of a line's pieces, with spaces between. No match crosses a wide gap."""
    frames: list[Frame] = []
    places: list[_Place | None] = []
    walls = set()
    for before, piece in zip((None, *line), line, strict=False):
        if before and _gap(before.region, piece.region) > _NEIGHBOURING:
            walls.add(len(frames))
        view = piece.crop.clearest
        wide = _wide_gaps(view, piece.row_height)
        for time, frame in enumerate(frames_of(view)):
            if time in wide:
                walls.add(len(frames))
                frames.append({" ": 1.0})
                places.append(None)
            if time % view.row_length == 0:
                frames.append({" ": 1.0})
                places.append(None)
            frames.append(frame)
            places.append(_Place(piece, view, time))
    return frames, places, walls


def _wide_gaps(view: Emissions, row_height: float) -> set[int]:
    """The frames that start a character far from the one before it."""
    inked = np.flatnonzero(~np.isin(view.greedy.path, (BLANK, view.charset.index.get(" ", BLANK))))
    is_far = (
        np.diff(view.x_of((inked % view.row_length).tolist())) > (_NEIGHBOURING + 1) * row_height
    )
    return set((inked[:-1][is_far] + 1).tolist())


def _gap(one: Ribbon, other: Ribbon) -> float:
    return float((other.centre[0] - one.centre[-1]) @ one.direction) / one.thickness


def _part(places: Sequence[_Place]) -> Ribbon:
    piece, view, _ = places[0]
    times = np.array([place.frame for place in places])
    rows, columns = np.divmod(times if view.order is None else view.order[times], view.row_length)
    count = max(1 + max((char.row for char in piece.reading.chars), default=0), rows.max() + 1)
    left, right = view.x_of((columns.min(), columns.max() + 1))
    reach = _LETTER * piece.row_height
    return piece.between(left - reach, right + reach, rows.min() / count, (rows.max() + 1) / count)


def _confidence(spot: Spot, calibration: Calibration) -> float:
    evidence = Evidence(spot.prob, spot.prob, None, len(spot.text), is_code(spot.text))
    return confidence_of(evidence, calibration) / spot.tries

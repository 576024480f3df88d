"""Settles a lone 0 or 1, which has no neighbour in its own crop to tell it from O or l."""

from collections.abc import Sequence

import numpy as np

from literatim.page.pieces import Piece
from literatim.text.lookalikes import DIGIT_FOR_TWIN

_REACH = 12.0  # thicknesses


def with_lone_digits(pieces: Sequence[Piece]) -> list[Piece]:
    """Take such a letter for a digit where its column or row has numbers, and no lone letters."""
    texts = [piece.reading.text for piece in pieces]
    centres = np.array([piece.region.centre.mean(axis=0) for piece in pieces])
    is_number = np.array([any(map(str.isdigit, t)) and not any(map(str.isalpha, t)) for t in texts])
    is_letter = np.array([len(t) == 1 and t.isalpha() and t not in DIGIT_FOR_TWIN for t in texts])
    settled = list(pieces)
    for at, piece in enumerate(pieces):
        if digit := DIGIT_FOR_TWIN.get(texts[at]):
            across, down = np.abs(centres - centres[at]).T / piece.region.thickness
            column, row = (across < 0.8) & (down < _REACH), (down < 0.4) & (across < _REACH)
            near = column if (column & (is_number | is_letter)).any() else row
            if (near & is_number).any() and not (near & is_letter).any():
                settled[at] = piece.with_text(digit)
    return settled

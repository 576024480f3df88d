"""What every decoder says of each character: where it lies, and whether it was inferred."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from literatim.results import Char
from literatim.text.edits import changed


class Token(NamedTuple):
    class_id: int
    prob: float
    place: float  # from 0 at the left edge to 1 at the right


def chars_of(
    text: str, literal: str, tokens: Sequence[Token], left: float, right: float
) -> tuple[Char, ...]:
    inferred = changed(literal, text)
    # Attention can stray, but the characters are known to run from left to right.
    edges = edges_between(sorted(token.place for token in tokens), 0.5) if tokens else []
    spans = itertools.pairwise(
        round(left + min(max(edge, 0), 1) * (right - left)) for edge in edges
    )
    return tuple(
        Char(text[at], min(token.prob, 1.0), at in inferred, span)
        for at, (token, span) in enumerate(zip(tokens, spans, strict=True))
    )


def edges_between(centres: list[float], lone_reach: float) -> list[float]:
    """Turn characters' centres into their edges. Neighbours meet half way."""
    reach = (centres[-1] - centres[0]) / (2 * len(centres) - 2) if len(centres) > 1 else lone_reach
    between = [(one + other) / 2 for one, other in itertools.pairwise(centres)]
    return [centres[0] - reach, *between, centres[-1] + reach]

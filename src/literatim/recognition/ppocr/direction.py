"""Puts the frames of right-to-left text, which the model emits from the left, in logical order."""

import unicodedata
from dataclasses import replace

import numpy as np

from literatim.decoding.emissions import Emissions
from literatim.text.charset import BLANK

_RIGHT_TO_LEFT = ("R", "AL")  # of Unicode's bidirectional classes


def in_logical_order(emissions: Emissions) -> Emissions:
    """Reorder a line's frames by Unicode's bidirectional algorithm, and mirror its brackets.

    CTC reads the same backwards, so patterns, lexicons and scores then work as for any text.
    """
    path, charset = emissions.greedy.path, emissions.charset
    frames = np.flatnonzero(path != BLANK)
    text = charset.decode(path[frames].tolist())
    kinds = list(map(unicodedata.bidirectional, text))
    if not (backwards := sum(kind in _RIGHT_TO_LEFT for kind in kinds)):
        return emissions
    from bidi.mirror import MIRRORED

    is_latin_line = kinds.count("L") > 2 * backwards  # Latin names are common in such lines
    # Each character has the frames half way to its neighbours.
    parts = np.split(np.arange(len(path)), (frames[:-1] + frames[1:]) // 2 + 1)
    probs, order = emissions.probs.copy(), []
    for at, is_reversed in _reordered(text, "L" if is_latin_line else "R"):
        order.append(parts[at][:: -1 if is_reversed else 1])
        if is_reversed and (other := charset.index.get(MIRRORED.get(text[at], ""))):
            pair = np.array([path[frames[at]], other])
            probs[np.ix_(parts[at], pair)] = probs[np.ix_(parts[at], pair[::-1])]
    whole = np.concatenate(order)
    return replace(emissions, probs=probs[whole], order=whole)


def _reordered(text: str, direction: str) -> list[tuple[int, bool]]:
    """The place of each character in its new order, and whether it runs from right to left."""
    from bidi import algorithm

    state = algorithm.get_empty_storage()
    state |= {"base_dir": direction, "base_level": algorithm.PARAGRAPH_LEVELS[direction]}
    # The algorithm drops invisible characters, so a combining mark stands in for each.
    visible = ("\u0301" if unicodedata.category(each) in ("Cf", "Cc") else each for each in text)
    algorithm.get_embedding_levels("".join(visible), state)
    for at, character in enumerate(state["chars"]):
        character["at"] = at
    for step in (
        algorithm.explicit_embed_and_overrides,
        algorithm.resolve_weak_types,
        algorithm.resolve_neutral_types,
        algorithm.resolve_implicit_levels,
        algorithm.reorder_resolved_levels,
    ):
        step(state, False)
    return [(each["at"], each["level"] % 2 == 1) for each in state["chars"]]

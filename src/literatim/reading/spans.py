"""What every decoder says of each character: where it lies, and whether it was inferred."""

import difflib
import itertools


def edges_between(centres: list[float], lone_reach: float) -> list[float]:
    """A network marks a character at one point, so neighbours meet half way between theirs."""
    reach = (centres[-1] - centres[0]) / (2 * len(centres) - 2) if len(centres) > 1 else lone_reach
    between = [(one + other) / 2 for one, other in itertools.pairwise(centres)]
    return [centres[0] - reach, *between, centres[-1] + reach]


def changed(literal: str, text: str) -> set[int]:
    """The places in `text` that `literal` does not account for."""
    if literal == text:
        return set()
    if len(literal) == len(text):
        differing = {at for at in range(len(text)) if literal[at] != text[at]}
    else:
        differing = set(range(len(text)))
    blocks = difflib.SequenceMatcher(None, literal, text, autojunk=False).get_matching_blocks()
    kept = {at for _, start, size in blocks for at in range(start, start + size)}
    return min(differing, set(range(len(text))) - kept, key=len)

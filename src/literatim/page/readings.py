"""Takes a part of a reading, and joins several into one."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from literatim.decoding.notices import UNKNOWN_CHARACTER
from literatim.results import Alternative, Char, Reading
from literatim.text.charset import UNKNOWN


def part_of(reading: Reading, start: int, end: int, confidence: float) -> Reading:
    """Take some words, with the part of each other text that stands in their place."""
    text = reading.text[start:end]
    others: dict[str, float] = {}
    for other in reading.alternatives:
        if (own := _aligned(reading.text, start, end, other.text)) != text:
            others.setdefault(own, min(other.confidence, 1 - confidence))
    is_spared = reading.warning == UNKNOWN_CHARACTER and UNKNOWN not in text
    return replace(
        reading,
        text=text,
        confidence=confidence,
        literal=_aligned(reading.text, start, end, reading.literal),
        chars=reading.chars[start:end],
        alternatives=tuple(Alternative(*each) for each in others.items()),
        warning=None if is_spared else reading.warning,
    )


def _aligned(text: str, start: int, end: int, other: str) -> str:
    if other == text:
        return text[start:end]
    edits = Levenshtein.editops(text, other)
    added = [edit.src_pos for edit in edits if edit.tag == "insert"]
    lost = [edit.src_pos for edit in edits if edit.tag == "delete"]
    first = start + sum(at < start for at in added) - sum(at < start for at in lost)
    last = end + sum(at <= end for at in added) - sum(at < end for at in lost)
    return other[first:last].strip()


def joined(parts: Sequence[Reading], gaps: Sequence[str]) -> Reading:
    """Join readings whose spans are in one image. `gaps` has the space, or none, after each."""
    chars = list[Char]()
    for gap, part in zip(("", *gaps), parts, strict=False):
        if gap:
            following = part.chars[0]
            span = min(chars[-1].span[1], following.span[0]), following.span[0]
            chars.append(Char(gap, 1.0, False, span, following.row))
        chars += part.chars

    def spaced(texts: Sequence[str]) -> str:
        return "".join(gap + text for gap, text in zip(("", *gaps), texts, strict=False))

    texts = [part.text for part in parts]
    confidence = math.prod(part.confidence for part in parts) if parts else 0.0
    others = [
        (confidence * other.confidence / (part.confidence or 1), at, other.text)
        for at, part in enumerate(parts)
        for other in part.alternatives
    ]
    count = max((len(part.alternatives) for part in parts), default=0)
    return Reading(
        spaced(texts),
        confidence,
        spaced([part.literal for part in parts]),
        tuple(chars),
        tuple(
            Alternative(spaced([*texts[:at], text, *texts[at + 1 :]]), chance)
            for chance, at, text in sorted(others, reverse=True)[:count]
        ),
        parts[0].rotation if parts else 0,
        next((part.warning for part in parts if part.warning), None),
        tuple(dict.fromkeys(name for part in parts for name in part.models)),
    )

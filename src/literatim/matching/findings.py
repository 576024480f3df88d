"""A difference, with what would mend it and how it bears on the confidence."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from literatim.matching.claims import Claim, ClaimWord, Span
from literatim.matching.document import SeenWord, polygon_around
from literatim.results import Difference, Verdict


class Mend(NamedTuple):
    start: int
    end: int
    text: str


class Finding(NamedTuple):
    difference: Difference
    chance: float = 0.0  # by which it scales the probability of the claim
    mends: Sequence[Mend] = ()


def difference_at(
    claim: Claim,
    span: Span,
    seen: Sequence[SeenWord],
    verdict: Verdict,
    near: Sequence[SeenWord] = (),
    counts: bool = True,
) -> Difference:
    """`near` gives the place, where nothing is seen."""
    place = seen or near
    polygon, page = (polygon_around(place), place[0].page) if place else (None, 1)
    return Difference(
        claim.source[slice(*span)], text_of(seen), *span, verdict, polygon, page, counts
    )


def text_of(words: Sequence[SeenWord]) -> str:
    """Join words, and with no hyphen those that a line's end has parted."""
    text = ""
    for before, word in zip((None, *words), words, strict=False):
        is_parted = (
            before
            and before.gap_to(word) > 1
            and re.search(r"[a-z]-$", text)
            and word.text[0].islower()
        )
        is_glued = not before or before.piece.is_initial
        text = (text[:-1] if is_parted else text if is_glued else text + " ") + word.text
    return text


def escaped(text: str, claim: Claim, is_html: bool = False) -> str:
    """Spell the page's text so that it is no markup in the claim."""
    if claim.markup == "json":
        return json.dumps(text, ensure_ascii=False)[1:-1]
    if claim.markup == "html" or is_html:
        return html.escape(text, quote=False)
    return re.sub(r"\||<(?=[a-zA-Z/!])", r"\\\g<0>", text) if claim.markup == "markdown" else text


def replacing(claim: Claim, words: Sequence[ClaimWord], text: str, is_html: bool) -> list[Mend]:
    """Put `text` in the place of some words, and keep the markup in and between them."""
    spans = [
        s
        for one, other in zip(words, [*words[1:], None], strict=True)
        for s in (*one.spans, *([(one.end, other.start)] if other else ()))
    ]
    old = " ".join(word.text for word in words)
    same = 0
    while same < min(len(old), len(text)) and old[same] == text[same]:
        same += 1
    end = len(old)
    while end > same and len(text) > same and old[end - 1] == text[-1]:
        end, text = end - 1, text[:-1]
    at = spans[same][0] if same < end or not same else spans[same - 1][1]
    gone = (
        span
        for span, c in zip(spans[same:end], old[same:end], strict=True)
        if c != " " or claim.source[slice(*span)].isspace()
    )
    mends = [
        Mend(at, at, escaped(text[same:], claim, is_html)),
        *(Mend(left, right, "") for left, right in gone),
    ]
    if not text and end == len(old) and claim.source[words[0].start - 1 : words[0].start] == " ":
        mends.append(Mend(words[0].start - 1, words[0].start, ""))
    return mends


def mended(source: str, mends: Iterable[Mend]) -> str:
    parts, at = [], 0
    for start, end, text in sorted(mends, key=lambda mend: mend[:2]):
        if start >= at:
            parts += [source[at:start], text]
        at = max(at, end)
    return "".join([*parts, source[at:]])


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    given = set(verdicts)
    return (
        "contradicted"
        if "contradicted" in given
        else "unsure"
        if "unsure" in given
        else "confirmed"
    )

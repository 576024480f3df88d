"""Weighs a claim against what was seen in one crop, by sight alone."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from literatim.decoding.contradiction import margin_to_contradict
from literatim.matching.strictness import Counted, Strictness
from literatim.page.pieces import Piece
from literatim.recognition.crops import Score
from literatim.results import Verdict
from literatim.text.charset import FULL, UNKNOWN, Charset
from literatim.text.lookalikes import are_twins, as_read

Span = tuple[int, int]

CONFIRMING = 0.2  # nats by which a claim must lead every rival
CONTRADICTING = 5.0  # nats by which it must trail a perfectly clear reading
_CONTRADICTING_A_MARK = 11.0  # on a page, where dirt passes for a full stop or an accent
_MARGIN_FOR_TWINS = 4.0  # extra nats between characters that many fonts draw alike
_MARGIN_ON_A_PAGE = 1.5  # since a page has hundreds of chances for a false alarm
_LONG = 14  # characters, beyond which a line's doubt is shared among its words
_MAX_EDITS = 12  # that are scored, of one crop or word
_LATIN = Charset(FULL)
_UNPUNCTUATED = Strictness(ignore_punctuation=True)
_SYMBOL = r"[$€£¥%&@#<>=+☐☑]|\((?=[\d$€£])|(?<=\d)\)"


@dataclass(frozen=True)
class Edit:
    claimed: Span
    seen: Span  # in the reading's text
    verdict: Verdict
    chance: float  # by which it scales the probability of the claim


@dataclass(frozen=True)
class ClaimScorer:
    """Scores claims against one piece of a page."""

    piece: Piece
    score: Score
    strictness: Strictness
    is_in_a_page: bool = False

    @property
    def text(self) -> str:
        return self.piece.reading.text

    def edits(self, claim: str, claimed: Span, seen: Span) -> list[Edit]:
        """Compare a part of the claim with a part of the reading."""
        ours, theirs = self._counted(self.text, seen), self._counted(claim, claimed)
        blocks = _unlike(ours.text, theirs.text.replace(UNKNOWN, "\0"))
        if not blocks:
            doubts = (b for rival in self._close_rivals for b in _unlike(self._all.text, rival))
            first = sum(start < seen[0] for start, _ in self._all.spans)
            inside = ((a - first, b - first) for (a, b), _ in doubts)
            ranges = {
                (max(a, 0), min(b, len(ours.text)))
                for a, b in inside
                if _meets(a, b, len(ours.text))
            }
            return [
                Edit(theirs.span_of(*r), ours.span_of(*r), "unsure", 1) for r in _merged(ranges)
            ]
        changes = [(ours.span_of(*a), theirs.span_of(*b)) for a, b in blocks]
        margins = self._margins([(at, claim[slice(*own)]) for at, own in changes])
        sure = self.certainty(seen)
        edits = []
        for (at, own), margin in zip(changes, margins, strict=True):
            # In many faces these two are the very same shape, and a page has hundreds of them.
            is_a_stem = {self.text[slice(*at)], claim[slice(*own)]} == {"I", "l"}
            if self.is_in_a_page and is_a_stem and margin < CONTRADICTING:
                continue
            is_clear = margin > self._needed(seen, self.text[slice(*at)], claim[slice(*own)])
            if self.is_in_a_page and self._is_slight(at, claim[slice(*own)]):
                is_clear = (
                    is_clear and margin > _CONTRADICTING_A_MARK and not self._is_at_an_end(at)
                )
            chance = 1 - sure if math.isnan(margin) else min(math.exp(-max(margin, 0)), 1 - sure)
            edits.append(Edit(own, at, "contradicted" if is_clear else "unsure", chance))
        return edits

    def certainty(self, seen: Span) -> float:
        """The probability that this part of the reading is right, in all that counts."""
        own = self._probs.get(self.text, 0)
        forgiven = (self._classes.get(self._all.text, 0) - own) / max(1 - own, 1e-6)
        crop = self.piece.crop
        whole = crop.unzeroed if UNKNOWN in self.text else crop.reading.confidence
        if UNKNOWN in self.text[slice(*seen)]:
            return 0.0
        return (whole + (1 - whole) * min(forgiven, 1)) ** self._share(seen)

    @property
    def has_close_rivals(self) -> bool:
        return len(self._probs) > 1 and bool(self._close_rivals)

    def _is_slight(self, seen: Span, claimed: str) -> bool:
        """Whether a change is only in an accent, or in punctuation that is no part of a number."""
        (start, end), text = seen, self.text
        around = text[max(start - 3, 0) : start], text[end : end + 3]
        ours, theirs = (_letters(each.join(around)) for each in (text[start:end], claimed))
        return ours == theirs

    def _is_at_an_end(self, seen: Span) -> bool:
        """Whether nothing was read there, at the crop's edge, where a small mark is easily cut."""
        return seen[0] == seen[1] and seen[0] in (0, len(self.text))

    def _share(self, seen: Span) -> float:
        return self.piece.crop.doubt_share(*seen) if seen != (0, len(self.text)) else 1.0

    def _needed(self, seen: Span, written: str, claimed: str) -> float:
        if UNKNOWN in written:
            return math.inf
        doubt = -math.log(max(self._classes.get(self._all.text, 0), 1e-9)) * self._share(seen)
        doubt *= min(_LONG / max(seen[1] - seen[0], 1), 1)
        margin = margin_to_contradict(CONTRADICTING, doubt)
        margin += _MARGIN_FOR_TWINS * are_twins(written, claimed)
        return margin + _MARGIN_ON_A_PAGE * self.is_in_a_page

    def _margins(self, changes: list[tuple[Span, str]]) -> list[float]:
        """The nats by which the reading beats each change to it. NaN, where it can't be spelt."""
        if len(changes) > _MAX_EDITS:
            return self._margins(changes[:_MAX_EDITS]) + [math.nan] * (len(changes) - _MAX_EDITS)
        groups = [list(dict.fromkeys(self._spellings(*change))) for change in changes]
        together = self.text
        for (start, end), claimed in reversed(changes):
            together = together[:start] + claimed + together[end:]
        texts = [self.text, together, *itertools.chain(*groups)]
        own, whole, *scores = self.score(self.piece.crop, texts).tolist()
        remaining = iter(scores)
        best = (np.fmax.reduce(list(itertools.islice(remaining, len(group)))) for group in groups)
        return [own - (each if math.isnan(each) else np.fmax(each, whole)) for each in best]

    def _spellings(self, seen: Span, claimed: str) -> Iterator[str]:
        """The reading with this change, in each way that makes no difference to the claim."""
        (start, end), text = seen, self.text
        before = max((b for _, b in self._all.spans if b <= start), default=0)
        after = min((a for a, _ in self._all.spans if a >= end), default=len(text))
        written = " ".join(unicodedata.normalize("NFC", claimed).split())
        forms = {written, written.replace(" ", ""), self.strictness.counted(claimed).text}
        forms |= {as_read(form, _LATIN) for form in forms if UNKNOWN not in as_read(form, _LATIN)}
        if self.strictness.ignore_case:
            forms |= {case(form) for form in forms for case in (str.upper, str.capitalize)}
        cuts = {(start, end), (before, end), (start, after), (before, after)}
        cuts |= {(after, after)} if start == end else set()
        for (left, right), form in itertools.product(sorted(cuts), sorted(forms)):
            yield " ".join((text[:left] + form + text[right:]).split())

    def _counted(self, text: str, span: Span) -> Counted:
        own = self.strictness.counted(text[slice(*span)])
        return Counted(own.text, [(a + span[0], b + span[0]) for a, b in own.spans])

    @property
    def _probs(self) -> dict[str, float]:
        return self.piece.crop.probs

    @cached_property
    def _all(self) -> Counted:
        return self.strictness.counted(self.text)

    @cached_property
    def _classes(self) -> dict[str, float]:
        """The probability of each text, as far as it counts."""
        classes: dict[str, float] = {}
        for text, prob in self._probs.items():
            counted = self.strictness.counted(text).text
            classes[counted] = classes.get(counted, 0) + prob
        return classes

    @cached_property
    def _close_rivals(self) -> list[str]:
        least = self._classes.get(self._all.text, 0) * math.exp(-CONFIRMING)
        return [t for t, prob in self._classes.items() if t != self._all.text and prob > least]


def _letters(text: str) -> str:
    """A text without its accents and its punctuation. Symbols and a number's signs stay."""
    text = unicodedata.normalize("NFD", _UNPUNCTUATED.counted(re.sub(_SYMBOL, _named, text)).text)
    return "".join(character for character in text if not unicodedata.combining(character))


def _named(symbol: re.Match[str]) -> str:
    return unicodedata.name(symbol[0])


def _unlike(one: str, other: str) -> list[tuple[Span, Span]]:
    """The stretches in which two texts differ."""
    blocks = []
    for is_equal, group in itertools.groupby(
        Levenshtein.opcodes(one, other), lambda e: e.tag == "equal"
    ):
        if not is_equal:
            first, *_ = edits = list(group)
            blocks.append(
                ((first.src_start, edits[-1].src_end), (first.dest_start, edits[-1].dest_end))
            )
    return blocks


def _meets(start: int, end: int, length: int) -> bool:
    return 0 <= start <= length if start == end else start < length and end > 0


def _merged(spans: set[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged

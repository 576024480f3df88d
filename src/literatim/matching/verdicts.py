"""Gives the verdict on a claim about a crop, or on a transcript of a whole image."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from literatim.errors import OptionError
from literatim.matching.pairing import Pair, PlainWord, pair_up
from literatim.matching.scoring import ClaimScorer, Edit, Span
from literatim.matching.strictness import Strictness
from literatim.page.pieces import Page
from literatim.recognition.crops import Score
from literatim.results import Difference, Verdict, Verification

MAX_CLAIM = 20_000  # characters
_CLEAR = 0.5  # the certainty from which a word can't be something else altogether
_MAX_SCORED = 1000  # characters of a claim that a crop could hold


class _Word(NamedTuple):
    token: PlainWord
    span: Span


def require_claim(claim: object) -> str:
    if not isinstance(claim, str):
        raise OptionError(f"the text to verify must be a string, not {claim!r:.60}")
    if len(claim) > MAX_CLAIM:
        raise OptionError(f"the text to verify is over the limit of {MAX_CLAIM:,} characters")
    return claim


def verify_pages(
    pages: Sequence[Page], claim: str, strictness: Strictness, score: Score
) -> Verification:
    lines = [
        [ClaimScorer(piece, page.number, score, strictness) for piece in line]
        for page in pages
        for line in page.lines
    ]
    if pages[0].is_crop:
        return _verify_crop(lines[0][0], claim)
    return _verify_lines(lines, claim, strictness)


def _verify_crop(scorer: ClaimScorer, claim: str) -> Verification:
    """A crop must say the whole claim, and no more. Differences are of characters."""
    seen = 0, len(scorer.text)
    edits = scorer.edits(claim, (0, min(len(claim), _MAX_SCORED)), seen)
    differences = [_difference(claim, e.claimed, scorer, e.seen, e.verdict) for e in edits]
    return _verification(claim, scorer.text, differences, _chance(scorer, seen, edits))


def _verify_lines(
    lines: Sequence[Sequence[ClaimScorer]], claim: str, strictness: Strictness
) -> Verification:
    """A whole image may say more than the claim. Differences are of words."""
    scorers = [(row, scorer) for row, line in enumerate(lines) for scorer in line]
    seen = [w for n, (row, own) in enumerate(scorers) for w in _words(own.text, strictness, row, n)]
    claimed = list(_words(claim, strictness))
    page = _Page(claim, claimed, seen, [scorer for _, scorer in scorers])
    pairs = pair_up([word.token for word in claimed], [word.token for word in seen])
    weighed = [each for pair in pairs for each in page.weigh(pair)]
    differences = [difference for difference, _ in weighed if difference]
    missing, unclaimed = list(page.missing(pairs)), list(page.unclaimed(pairs, bool(claimed)))
    confidence = 0 if missing or (seen and not claimed) else math.prod(c for _, c in weighed)
    text = "\n".join(" ".join(scorer.text for scorer in line) for line in lines)
    return _verification(claim, text, differences + missing + unclaimed, confidence)


class _Page(NamedTuple):
    claim: str
    claimed: Sequence[_Word]
    seen: Sequence[_Word]
    scorers: Sequence[ClaimScorer]

    def weigh(self, pair: Pair) -> Iterator[tuple[Difference | None, float]]:
        """Judge a pair, piece by piece. Only equal words span several pieces."""
        own = self.claimed[pair.claimed.start].span[0], self.claimed[pair.claimed[-1]].span[1]
        parts = list(self._by_piece(pair.seen))
        for scorer, span in parts:
            if len(parts) == 1:
                edits = scorer.edits(self.claim, own, span)
            else:
                edits = scorer.edits(scorer.text, span, span)
            verdict = _overall(edit.verdict for edit in edits)
            difference = _difference(self.claim, own, scorer, span, verdict) if edits else None
            yield difference, _chance(scorer, span, edits)

    def missing(self, pairs: Sequence[Pair]) -> Iterator[Difference]:
        """A word is surely missing only if nothing that is left over could be it."""
        ends = {pair.claimed.stop: pair.seen.stop for pair in pairs}
        starts = {pair.claimed.start: pair.seen.start for pair in pairs}
        spare = [
            (span[1] - span[0], scorer.certainty(span))
            for run in _runs_without(len(self.seen), (pair.seen for pair in pairs))
            for scorer, span in self._by_piece(run)
        ]
        for run in _runs_without(len(self.claimed), (pair.claimed for pair in pairs)):
            span = self.claimed[run.start].span[0], self.claimed[run[-1]].span[1]
            at = ends.get(run.start)
            if at is not None and at == starts.get(run.stop):
                (one, (start, _)), *others = self._by_piece(range(at - 1, at + 1))
                if not others:  # its place in a line is known, so sight can be asked
                    around = self.claimed[run.start - 1].span[0], self.claimed[run.stop].span[1]
                    edits = one.edits(self.claim, around, (start, self.seen[at].span[1]))
                    gap = (self.seen[at - 1].span[1],) * 2
                    verdict = _overall(["unsure", *(edit.verdict for edit in edits)])
                    yield _difference(self.claim, span, one, gap, verdict)
                    continue
            length = min(len(self.claimed[each].token.text) for each in run)
            may_hide = any(sure < _CLEAR and 2 * size >= length for size, sure in spare)
            verdict = "unsure" if may_hide or not self.seen else "contradicted"
            yield Difference(self.claim[slice(*span)], "", *span, verdict, None)

    def unclaimed(self, pairs: Sequence[Pair], are_forgiven: bool) -> Iterator[Difference]:
        after = {pair.seen.stop: self.claimed[pair.claimed[-1]].span[1] for pair in pairs}
        for run in _runs_without(len(self.seen), (pair.seen for pair in pairs)):
            at = after.get(run.start, 0)
            for scorer, span in self._by_piece(run):
                yield _difference("", (at, at), scorer, span, "unsure", not are_forgiven)

    def _by_piece(self, seen: range) -> Iterator[tuple[ClaimScorer, Span]]:
        words = self.seen[seen.start : seen.stop]
        for piece, group in itertools.groupby(words, lambda word: word.token.group):
            own = list(group)
            yield self.scorers[piece], (own[0].span[0], own[-1].span[1])


def _words(
    text: str, strictness: Strictness, line: int = 0, piece: int | None = None
) -> Iterator[_Word]:
    for word in re.finditer(r"\n|\S+", text):
        line += word[0] == "\n"
        if counted := strictness.counted(word[0]).text:
            yield _Word(PlainWord(counted, line, line if piece is None else piece), word.span())


def _runs_without(count: int, taken: Iterable[range]) -> list[range]:
    edges = [
        0,
        *(edge for run in sorted(taken, key=lambda r: r.start) for edge in (run.start, run.stop)),
        count,
    ]
    return list(filter(None, map(range, edges[::2], edges[1::2])))


def _chance(scorer: ClaimScorer, seen: Span, edits: Sequence[Edit]) -> float:
    chance = min((edit.chance for edit in edits), default=1)
    return chance if chance < 1 else scorer.certainty(seen)


def _difference(
    claim: str,
    claimed: Span,
    scorer: ClaimScorer,
    seen: Span,
    verdict: Verdict,
    counts: bool = True,
) -> Difference:
    piece = scorer.piece
    texts = claim[slice(*claimed)], piece.reading.text[slice(*seen)]
    polygon = piece.polygon_of(piece.place_of(*seen))
    return Difference(*texts, *claimed, verdict, polygon, scorer.page, counts)


def _overall(verdicts: Iterable[Verdict]) -> Verdict:
    given = set(verdicts)
    return "contradicted" if "contradicted" in given else "unsure" if given else "confirmed"


def _verification(
    claim: str, seen: str, differences: list[Difference], confidence: float
) -> Verification:
    verdict = _overall(each.verdict for each in differences if each.counts)
    ordered = sorted(differences, key=lambda each: (each.start, each.end))
    return Verification(claim, verdict, float(confidence), seen, tuple(ordered))

"""Compares a line of a claim with the stretch of the page in which it stands."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from rapidfuzz.distance import Levenshtein

from literatim.decoding.pooling import Doubles
from literatim.matching.claims import FORMULA, Claim, ClaimLine, ClaimWord
from literatim.matching.document import SeenWord, with_dense_views
from literatim.matching.findings import (
    Finding,
    Mend,
    difference_at,
    escaped,
    overall,
    replacing,
    text_of,
)
from literatim.matching.locating import Index, Pair, Stretch
from literatim.matching.numbers import GROUPED
from literatim.matching.scoring import ClaimScorer
from literatim.matching.successors import are_apart
from literatim.page.pieces import Piece
from literatim.page.words import is_marker, is_number
from literatim.recognition.crops import RecognisedCrop, Score
from literatim.results import Verdict
from literatim.text.charset import RAISED_DIGITS, UNKNOWN

Judgement: TypeAlias = tuple[Verdict, float]  # and the chance that the claim is right there

BULLETS = frozenset("•·-*o+>" + UNKNOWN)
_BEFORE = re.compile(r"""(.*:)?["'(\[«¿¡$€£¥#*•]*""")  # what a quoted word may leave out
_AFTER = re.compile(r"""["')\]».,;:!?*†$€£]*(\^?\d{1,3})?""")
_MARKUP = "*_`~#|>[]"
_SCORED = 6  # words; a longer difference is judged by how clear the page's are
_TRUST = 30  # the odds that a claimed word is right, before the image is looked at
_UNSURE: Judgement = "unsure", 0.3
_CLEAR: Judgement = "contradicted", 1e-3


@dataclass
class Comparer:
    claim: Claim
    index: Index
    score: Score
    is_complete: bool = False
    certainty: float = 1.0  # that all which was found equal so far really is
    _scorers: dict[int, ClaimScorer] = field(default_factory=dict)

    def compare(self, line: ClaimLine, stretches: Sequence[Stretch]) -> Iterator[Finding]:
        for stretch in stretches:
            for at, pair in enumerate(stretch.pairs):
                neighbours = [
                    *stretch.pairs[at - 1].seen[-1:] * bool(at),
                    *itertools.chain(*(p.seen[:1] for p in stretch.pairs[at + 1 : at + 2])),
                ]
                yield from self._compare_pair(line, pair, [self.index.words[n] for n in neighbours])
        for one, other in itertools.pairwise(stretches):
            if one.claimed.stop == other.claimed.start:
                yield from self._at_a_break(line, one, other)
        if stretches:
            yield from self._cut_numbers(line, stretches[0].pairs[0], stretches[-1].pairs[-1])

    def is_exact(self, line: ClaimLine, stretch: Stretch) -> bool:
        """Whether the page has the line's very words there, and whole."""
        for pair in stretch.pairs:
            claimed = " ".join(line.words[at].text for at in pair.claimed)
            seen = [self.index.words[at] for at in pair.seen]
            if not (pair.is_equal or self._is_forgiven(line, pair, claimed, seen)):
                return False
        return not any(self.whole_number(stretch.seen, step) for step in (-1, 1))

    def judge(self, claimed: str, seen: Sequence[SeenWord]) -> Judgement:
        """Weigh a text against the words in its place, by sight. Gives a verdict and a chance."""
        pieces = [list(own) for _, own in itertools.groupby(seen, lambda word: id(word.piece))]
        if len(seen) > _SCORED or claimed.count(" ") >= _SCORED:
            return by_clarity(seen)
        edits = [
            edit
            for own, text in zip(pieces, _shared_out(claimed, pieces), strict=True)
            for edit in self._scorer(own[0].piece).edits(
                text, (0, len(text)), (own[0].start, own[-1].end)
            )
        ]
        return overall(edit.verdict for edit in edits), min((e.chance for e in edits), default=1)

    def doubts(self, seen: Sequence[SeenWord], is_struck: bool = False) -> bool:
        """Whether anything speaks against words that read as they are claimed."""
        for word in seen:
            scorer, span = self._scorer(word.piece), (word.start, word.end)
            sure = max(scorer.certainty(span), 0.01)
            self.certainty *= _TRUST * sure / (_TRUST * sure + 1 - sure)
            if UNKNOWN in word.text or word.may_be_a_power or word.is_struck != is_struck:
                return True
            if scorer.has_close_rivals and scorer.edits(scorer.text, span, span):
                return True
        return False

    def finding(
        self,
        line: ClaimLine,
        words: Sequence[ClaimWord],
        seen: Sequence[SeenWord],
        verdict: Verdict,
        chance: float,
        near: Sequence[SeenWord] = (),
    ) -> Finding:
        difference = difference_at(self.claim, (words[0].start, words[-1].end), seen, verdict, near)
        return Finding(
            difference, chance, replacing(self.claim, words, text_of(seen), line.is_html)
        )

    def _compare_pair(self, line: ClaimLine, pair: Pair, near: list[SeenWord]) -> Iterator[Finding]:
        words, seen = (
            line.words[pair.claimed.start : pair.claimed.stop],
            [self.index.words[at] for at in pair.seen],
        )
        claimed = " ".join(word.text for word in words)
        if FORMULA in claimed:
            return
        if pair.is_equal or self._is_forgiven(line, pair, claimed, seen):
            if (
                pair.is_equal
                and len(words) + len(seen) > 2
                and (spacing := self._spacing(claimed, seen))
            ):
                yield self.finding(line, words, seen, *spacing)
            elif words and self.doubts(seen, words[0].is_struck):
                yield self.finding(line, words, seen, *_UNSURE)
        elif not words:
            yield self._left_out(line, pair.claimed.start, seen, pair.seen[0])
        elif not seen:
            added = self.finding(line, words, (), *self._added(claimed, near), near)
            is_a_cell = line.table is not None and _is_by_itself(near)
            yield added._replace(mends=()) if is_a_cell else added  # it may be another column's
        else:
            verdict, chance = self.judge(claimed, seen)
            if verdict == "contradicted" and _may_be_a_note(claimed, seen):
                verdict, chance = _UNSURE
            if verdict != "confirmed":
                yield self.finding(line, words, seen, verdict, chance)

    def _is_forgiven(self, line: ClaimLine, pair: Pair, claimed: str, seen: list[SeenWord]) -> bool:
        """Whether two texts differ only in a bullet, in printed markup or at a word's edge."""
        key_of, at = self.index.strictness.key_of, pair.claimed
        ours, theirs = "".join(key_of(w.text) for w in seen), "".join(map(key_of, claimed.split()))
        if not seen:
            return at == range(1) and _starts_with_a_marker(line)
        is_first, is_last = at.start == 0, at.stop == len(line.words)
        may_be_an_item = len(seen[0].text) == 1 and self._starts_a_phrase(pair.seen[0])
        following = self.index.words[min(pair.seen[0] + 1, len(self.index.words) - 1)]
        if may_be_an_item and not is_number(following.text) and _has_a_bullet_more(ours, theirs):
            return True
        ends_a_phrase = self._starts_a_phrase(min(pair.seen[-1] + 1, len(self.index.words) - 1))
        if self.claim.markup == "json" and ends_a_phrase and theirs == ours + ",":
            return True  # as between the lines of an address
        if len(ours) > len(theirs) and ours.strip(_MARKUP) == theirs.strip(_MARKUP):
            start = max(line.words[0].start - 8, 0) if is_first else line.words[at.start - 1].end
            end = line.words[-1].end + 8 if is_last else line.words[at.stop].start
            if ours in key_of(self.claim.source[start:end]):
                return True
        has_a_note = seen[-1].text[-1] in RAISED_DIGITS
        return not self.is_complete and _is_quoted(theirs, ours, is_first, is_last, has_a_note)

    def _starts_a_phrase(self, at: int) -> bool:
        successors = self.index.successors
        return successors.phrases[successors.phrase_of[at]].start == at

    def _spacing(self, claimed: str, seen: list[SeenWord]) -> Judgement | None:
        """Judge words that differ only in their spaces. Those count between digits and cells."""
        spaces = set(
            itertools.accumulate(map(len, map(self.index.strictness.key_of, claimed.split())))
        )
        ends = itertools.accumulate(len(self.index.strictness.key_of(word.text)) for word in seen)
        for end, (one, other) in zip(ends, itertools.pairwise(seen), strict=False):
            gap = one.gap_to(other)
            is_a_sign = (len(one.text) == 1 and not one.text.isalnum()) or other.text == "%"
            is_in_a_row = gap < math.inf or (one.cell != other.cell and one.line == other.line)
            are_cells = are_apart(one, other) and gap > 0.7 and is_in_a_row
            are_cells &= not one.piece.is_initial
            are_figures = one.text[-1].isdigit() and other.text[0].isdigit() and gap == math.inf
            if end not in spaces and (are_figures or (are_cells and not is_a_sign)):
                return _CLEAR
            if end not in spaces and are_cells and one.cell != other.cell and one.text in "-+":
                return _UNSURE  # a sign that is set apart, or the dash of an empty cell
        counted = self.index.strictness.counted
        if counted(claimed).text.count(" ") == counted(text_of(seen)).text.count(" ") == 0:
            return None
        verdict, chance = self.judge(claimed, seen)
        return None if verdict == "confirmed" else (verdict, chance)

    def _left_out(self, line: ClaimLine, at: int, seen: list[SeenWord], first: int) -> Finding:
        """Words of the page that the claim skips, just before its word `at`."""
        is_a_mark = len(seen) == 1 and not seen[0].text.strip(".,'`|:;_*$" + RAISED_DIGITS)
        verdict, chance = _UNSURE if is_a_mark else by_clarity(seen)
        before, text = line.words[at - 1], escaped(text_of(seen), self.claim, line.is_html)
        is_next_cell = (
            at < len(line.words)
            and line.words[at].column > before.column
            and seen[0].cell
            and self._starts_a_phrase(first)
        )
        place = line.words[at].start if is_next_cell else before.end
        mend = Mend(place, place, f"{text} " if is_next_cell else f" {text}")
        return Finding(difference_at(self.claim, (place, place), seen, verdict), chance, [mend])

    def _added(self, claimed: str, near: list[SeenWord]) -> Judgement:
        """Judge words for which the page has no room, between or beside the words `near`."""
        is_inside = len(near) == 2 and near[0].piece is near[1].piece
        if is_inside:
            return self.judge(f"{near[0].text} {claimed} {near[1].text}", near)
        # No recogniser has looked there, and the ink of a small mark may have been passed over.
        is_small = not any(map(str.isalnum, claimed)) or not claimed.strip(RAISED_DIGITS)
        is_small |= len(claimed) <= 2 and not claimed.isalpha() and _is_by_itself(near)
        is_a_sign = claimed in "-−–+" and len(near) == 1
        if (is_small and not is_a_sign) or not all(UNKNOWN not in word.text for word in near):
            return _UNSURE
        return _CLEAR

    def _at_a_break(self, line: ClaimLine, one: Stretch, other: Stretch) -> Iterator[Finding]:
        """The claim goes on in another place than the page does."""
        words, last = self.index.words, one.seen[-1]
        if FORMULA in (line.words[one.claimed.stop - 1].text, line.words[other.claimed.start].text):
            return
        following = self.index.successors.across.after[last][:1]
        seen = [words[at] for at in following]
        # Between blocks that both end there, the order is a matter of taste.
        starts = other.seen[0] == 0 or are_apart(words[other.seen[0] - 1], words[other.seen[0]])
        ends = not seen or seen[0].block != words[last].block
        is_free = starts and ends and not (words[last].cell or words[other.seen[0]].cell)
        verdict, chance = _UNSURE if is_free else _CLEAR
        word = line.words[other.claimed.start]
        yield Finding(
            difference_at(self.claim, (word.start, word.end), seen, verdict, [words[last]]), chance
        )

    def _cut_numbers(self, line: ClaimLine, first: Pair, last: Pair) -> Iterator[Finding]:
        """A line must not start or end inside a number: after its sign, or among its groups."""
        for pair, step in ((first, -1), (last, 1)):
            if pair.seen and pair.claimed and (whole := self.whole_number(pair.seen, step)):
                words = line.words[pair.claimed.start : pair.claimed.stop]
                if not (
                    step < 0
                    and self.claim.source[: words[0].start].rstrip(" ").endswith("-")
                    and len(line.words) > 1
                ):
                    yield self.finding(line, words, *whole)

    def whole_number(
        self, seen: Sequence[int], step: int
    ) -> tuple[list[SeenWord], Verdict, float] | None:
        """If the words are a piece of a number that goes on to this side, give all of it."""
        words, successors = self.index.words, self.index.successors
        edge = seen[0] if step < 0 else seen[-1]
        phrase = successors.phrases[successors.phrase_of[edge]]
        near = range(max(phrase.start, edge - 9), min(phrase.stop, edge + 10))
        if edge + step not in near or not any(map(str.isdigit, words[edge].text)):
            return None
        text = " ".join(words[at].text for at in near)
        starts = list(itertools.accumulate((len(words[at].text) + 1 for at in near), initial=0))
        space = starts[max(edge, edge + step) - near.start] - 1
        numbers = (
            *GROUPED.finditer(text),
            *re.finditer(r"(?<![\w)] )- [$€£]?\d\S*|\b\d+ \d/\d+\b", text),
        )
        if not (number := next((n for n in numbers if n.start() < space < n.end()), None)):
            return None
        own = [
            at
            for at, start, end in zip(near, starts, starts[1:], strict=False)
            if start < number.end() and end - 1 > number.start()
        ]
        whole = [words[at] for at in sorted({*own, *seen})]
        is_alone = sum(
            not is_marker(words[at].text) for at in phrase if at not in own
        ) <= 3 and not (
            own[0] == phrase.start and words[own[0]].text == "-" and len(phrase) > len(own)
        )
        return whole, *(_CLEAR if is_alone else _UNSURE)

    def _scorer(self, piece: Piece) -> ClaimScorer:
        if id(piece) not in self._scorers:
            self._scorers[id(piece)] = ClaimScorer(
                piece, self._score, self.index.strictness, is_in_a_page=True
            )
        return self._scorers[id(piece)]

    def _score(self, crop: RecognisedCrop, texts: Sequence[str]) -> Doubles:
        return self.score(with_dense_views(crop), texts)


def by_clarity(seen: Sequence[SeenWord]) -> Judgement:
    """Judge words that stand against a claim by nothing but how clear they are."""
    clear = sum(len(word.text) for word in seen if word.is_clear)
    is_clear = clear >= min(0.5 * sum(len(word.text) for word in seen), 8) and clear > 0
    return _CLEAR if is_clear else _UNSURE


def _starts_with_a_marker(line: ClaimLine) -> bool:
    """Whether a line's first word is a list's bullet or number, which a model may have added."""
    if len(line.words) < 2:
        return False
    first, second = (word.text for word in line.words[:2])
    is_a_sign = first in "-+" and second.lstrip("$€£")[:1].isdigit()
    return not is_a_sign and bool(re.fullmatch(r"[-+•·*]|\d\d?[.)]", first))


def _has_a_bullet_more(seen: str, claimed: str) -> bool:
    if seen[0] not in BULLETS or seen[1:2].isdigit():
        return False
    is_same = seen[1:] == claimed or (claimed[:1] in BULLETS and seen[1:] == claimed[1:])
    return is_same and (bool(claimed) or seen in "•·" + UNKNOWN)


def _is_quoted(claimed: str, seen: str, is_first: bool, is_last: bool, has_a_note: bool) -> bool:
    """Whether a claim's first or last word only leaves out the punctuation on its outer side."""
    head, found, tail = seen.partition(claimed) if claimed else ("", "", "")
    if not found or (head and not is_first) or (tail and not is_last):
        return False
    is_an_amount = re.fullmatch(r"[\d.,$€£]*[.,]\d+", claimed)
    is_negative = is_an_amount and head.endswith("(") and tail.startswith(")")
    is_cut = tail[-1:].isdigit() and not (has_a_note and not claimed[-1].isdigit())
    is_outside = _BEFORE.fullmatch(head) and _AFTER.fullmatch(tail)
    return bool(is_outside) and not (is_negative or is_cut or head[-2:-1].isdigit())


def _is_by_itself(near: Sequence[SeenWord]) -> bool:
    """Whether a word between these would stand at a line's end, or in a cell of its own."""
    return len(near) < 2 or near[0].cell != near[1].cell


def _shared_out(claimed: str, pieces: Sequence[Sequence[SeenWord]]) -> list[str]:
    """Divide a text among several pieces of the page. A hyphen at a line's end stays."""
    texts = [" ".join(word.text for word in own) for own in pieces]
    if len(texts) == 1:
        return [claimed]
    edits, cuts = Levenshtein.editops(" ".join(texts), claimed), [0]
    for end in itertools.accumulate(len(text) + 1 for text in texts[:-1]):
        shift = sum((e.tag == "insert") - (e.tag == "delete") for e in edits if e.src_pos < end)
        cuts.append(max(end + shift, cuts[-1]))
    parts = [claimed[a:b].strip() for a, b in itertools.pairwise([*cuts, None])]
    is_parted = [bool(re.search(r"[^\W\d]-$", text)) for text in texts[:-1]] + [False]
    return [
        p.rstrip("-") + "-" if parted else p for p, parted in zip(parts, is_parted, strict=True)
    ]


def _may_be_a_note(claimed: str, seen: Sequence[SeenWord]) -> bool:
    """Whether the difference is only in a raised mark, which is small and often misread."""
    stem = re.sub(rf"[\d{RAISED_DIGITS}, -]+$|(?<=\d)(st|nd|rd|th)$", "", claimed)
    text, mark = text_of(seen), claimed[len(stem) :]
    is_raised = (
        any(c in RAISED_DIGITS for c in mark)
        or seen[-1].hides_a_raised_end
        or bool(re.search(r"[a-z]{2}[.,;)]{1,2}\d{1,3}$", claimed))  # as plain text writes a note
    )
    is_unread = not any(c in RAISED_DIGITS for c in text) or len(text) != len(claimed)
    is_after_the_stem = bool(stem) and text.startswith(stem) and len(text) - len(stem) <= 5
    return is_raised and is_unread and is_after_the_stem

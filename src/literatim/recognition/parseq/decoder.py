"""Turns encoded images into readings.

With no options and no calibration, they are those of the authors' code.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.candidates import NBest
from literatim.decoding.confidence import Evidence, confidence_of, share_out
from literatim.decoding.constraint import Constraint, unconstrained
from literatim.decoding.contradiction import is_far_behind, looks_the_same
from literatim.decoding.notices import no_match
from literatim.decoding.spans import Token, chars_of
from literatim.imaging.margins import Box
from literatim.models.config import Calibration
from literatim.recognition.parseq import modes
from literatim.recognition.parseq.search import Found, best_texts
from literatim.results import Alternative, Reading
from literatim.text.charset import Charset
from literatim.text.lm.codes import is_code

_NARROW_LETTER = 0.5  # of the crop's height
_RIVALS = 4  # texts beyond the alternatives, which take their share of the doubt


class Encoded(NamedTuple):
    """The encoder's output for one crop, and the part of its image that was read."""

    memory: list[modes.Floats]
    box: Box


@dataclass(frozen=True)
class ParseqDecoder:
    model: modes.ParseqModel
    charset: Charset
    calibration: Calibration
    mode: str
    refinements: int
    constraint: Constraint | None = None
    alternatives: int = 0

    def decode(self, views: Sequence[Sequence[Encoded]]) -> list[NBest]:
        by_shape = defaultdict(list)
        for number, [crop] in enumerate(views):
            by_shape[crop.memory[0].shape].append(number)
        results: dict[int, NBest] = {}
        for numbers in by_shape.values():
            results.update(zip(numbers, self._decode([views[n][0] for n in numbers]), strict=True))
        return [results[number] for number in range(len(views))]

    def _decode(self, batch: Sequence[Encoded]) -> list[NBest]:
        memory = [np.concatenate(parts) for parts in zip(*(c.memory for c in batch), strict=True)]
        literal = outputs = modes.all_at_once(self.model, memory, len(batch))
        if not self.constraint:
            if self.mode == "ar":
                outputs = modes.left_to_right(self.model, memory, len(batch))
            for _ in range(self.refinements):
                outputs = modes.refine(self.model, memory, outputs)
        readings = (
            self._read(crop, _greedy(outputs, row), _greedy(literal, row))
            for row, crop in enumerate(batch)
        )
        return [NBest(r, {r.text: r.confidence} if r.confidence else {}) for r in readings]

    def score(self, views: Sequence[Encoded], texts: Sequence[str]) -> NDArray[np.float64]:
        """Score texts, less any spaces that the model lacks. One that it can't spell gets NaN."""
        [crop], scores = views, np.full(len(texts), np.nan)
        for at, text in enumerate(texts):
            text = text if " " in self.charset.index else text.replace(" ", "")
            if len(text) <= self.model.max_length and not self.charset.unknown(text):
                scores[at] = modes.log_probability(
                    self.model, crop.memory, self.charset.encode(text)
                )
        return scores

    def _read(self, crop: Encoded, best: "_Text", by_sight: "_Text") -> Reading:
        literal = self._spell(by_sight.tokens)
        if self.constraint:
            found = next(best_texts(self.model, crop.memory, self.constraint), None)
            if not found:
                return no_match(literal)
            best = _Text(self._as_listed(found, self.constraint), min(found.prob, 1.0))
            is_unlikely = is_far_behind(math.log(best.prob), math.log(by_sight.prob))
            if is_unlikely and not looks_the_same(self._spell(best.tokens), literal):
                return no_match(literal)
        text = self._spell(best.tokens)
        chars = chars_of(text, literal, best.tokens, crop.box[0], crop.box[2])
        confidence = self._confidence(text, best.prob)
        reading = Reading(text, confidence, literal, chars, warning=self._warning(crop, text))
        if self.alternatives:
            return replace(reading, alternatives=self._alternatives(crop, reading))
        return reading

    def _confidence(self, text: str, prob: float) -> float:
        if not self.calibration.crops:
            return prob
        if len(text) >= self.model.max_length:
            return 0.0  # the decoder has never seen a text go on from here
        return confidence_of(evidence_of(text, prob), self.calibration)

    def _as_listed(self, found: Found, constraint: Constraint) -> list[Token]:
        """Drop the spaces that were passed over, and take the case of the nearest entry."""
        tokens = [t for t in found.tokens if constraint.merged.get(t.class_id) != modes.END]
        if constraint.entries is None:
            return tokens

        def agreement(entry: list[int]) -> int:
            return sum(c == token.class_id for c, token in zip(entry, tokens, strict=True))

        entries = map(self.charset.encode, constraint.entries[self.charset.decode(found.classes)])
        nearest = max(entries, key=agreement)
        return [token._replace(class_id=c) for c, token in zip(nearest, tokens, strict=True)]

    def _alternatives(self, crop: Encoded, reading: Reading) -> tuple[Alternative, ...]:
        constraint = self.constraint or unconstrained(self.charset)
        texts = best_texts(self.model, crop.memory, constraint)
        scores: dict[str, float] = {}
        for found in itertools.islice(texts, self.alternatives + _RIVALS):
            scores.setdefault(self._spell(self._as_listed(found, constraint)), found.prob)
        return share_out(reading.text, reading.confidence, scores, self.alternatives)

    def _warning(self, crop: Encoded, text: str) -> str | None:
        limit, (left, top, right, bottom) = self.model.max_length, crop.box
        if right - left <= limit * _NARROW_LETTER * (bottom - top) and len(text) < limit:
            return None
        return (
            f"this model reads at most {limit} characters, and the crop may hold more; "
            "cut it into words, or use the bundled model"
        )

    def _spell(self, tokens: list[Token]) -> str:
        return self.charset.decode(token.class_id for token in tokens)


def evidence_of(text: str, prob: float) -> Evidence:
    """PARSeq has one probability, in which sight and words can't be told apart."""
    return Evidence(prob, prob, None, len(text), is_code(text))


class _Text(NamedTuple):
    tokens: list[Token]
    prob: float


def _greedy(outputs: modes.DecoderOutputs, row: int) -> _Text:
    """Take the best token at each position. Its probability includes that of [E]."""
    classes = modes.greedy_classes(outputs.logits[row])
    probs = modes.softmax(outputs.logits[row][: len(classes) + 1]).max(axis=1)
    tokens = map(Token, classes, probs.tolist(), outputs.x_positions[row].tolist())
    return _Text(list(tokens), float(probs.prod()))

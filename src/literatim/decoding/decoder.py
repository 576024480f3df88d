"""From what the network saw to a reading: the one place where word knowledge comes in."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from literatim.decoding import beam
from literatim.decoding.alignment import place
from literatim.decoding.beam import Hypothesis
from literatim.decoding.confidence import Calibration, Evidence
from literatim.decoding.constraint import Constraint, build_constraint
from literatim.decoding.contradiction import contradicts
from literatim.notices import no_match
from literatim.recognition.ctc.inference import Sight
from literatim.results import Alternative, Reading, share_out
from literatim.text.charset import UNKNOWN, Charset
from literatim.text.lm.language_model import WordPrior

_SIGHT_WIDTH, _WIDTH_FOR_WEIGHT = 4, 12  # a heavier prior brings fainter texts into play
_SWING = 16.0  # nats by which the prior prefers a word to a near miss, at the most
_LONG = 24  # characters
_RIVALS = 12  # allowed texts that are weighed against each other


class Choice(NamedTuple):
    text: str
    literal: str
    evidence: Evidence


@dataclass(frozen=True)
class Decoder:
    charset: Charset
    calibration: Calibration
    prior: WordPrior | None = None
    weight: float = 0.0
    constraint: Constraint | None = None
    alternatives: int = 0

    def read(self, sight: Sight) -> Reading:
        text, literal, evidence = self.choose(sight)
        if self.constraint and (
            not evidence.sight or contradicts(sight.frames, self.charset, text, literal)
        ):
            return no_match(literal)
        confidence = self.calibration.confidence(evidence) if evidence.sight else 0.0
        alternatives = self._alternatives(sight, text, confidence) if self.alternatives else ()
        if self.constraint:
            merged = replace(sight, frames=self.constraint.merge(sight.frames))
            chars = place(text, self.constraint.encode(text), literal, merged)
        else:
            chars = place(text, self.charset.encode(text), literal, sight)
        return Reading(text, confidence, literal, chars, alternatives)

    def choose(self, sight: Sight) -> Choice:
        steps = beam.steps_of(sight.frames, self.charset)
        found = beam.search(steps, _SIGHT_WIDTH)
        literal = _tidy(found[0].text)
        # The exact search would drown in a long line's doubts, and one that fits has no need of it.
        if self.constraint and not (len(literal) > _LONG and self.constraint.allows(literal)):
            found = self._weigh(self.constraint.best(sight.frames, _RIVALS, 1 - beam.CLEAR))
            return Choice(found[0].text if found else "", literal, _evidence(found, found[:1]))
        # A text too far ahead for the prior to overturn needs no second search.
        lead = max(math.exp(-_SWING * self.weight), 1 - beam.CLEAR)
        rival = found[1].sight if len(found) > 1 else min(1 - found[0].sight, beam.PRUNE)
        # The prior would turn a character of another script into the letter that makes a word.
        if self.prior and rival > lead * found[0].sight and UNKNOWN not in literal:
            width = _SIGHT_WIDTH + round(_WIDTH_FOR_WEIGHT * self.weight)
            weighed = beam.search(steps, width, self.prior, self.weight)
            if not self.constraint or self.constraint.allows(_tidy(weighed[0].text)):
                found = weighed
        text = _tidy(found[0].text)
        return Choice(text, literal, _evidence(found, [h for h in found if _tidy(h.text) == text]))

    def _alternatives(self, sight: Sight, text: str, confidence: float) -> tuple[Alternative, ...]:
        """Unlike the beam's texts, they may differ from clear characters."""
        constraint = self.constraint or build_constraint(self.charset, None, None, None)
        found = self._weigh(
            constraint.best(sight.frames, 2 * self.alternatives + _RIVALS, within=0)
        )
        if not self.constraint:
            found = [
                hypothesis for hypothesis in found if hypothesis.text == _tidy(hypothesis.text)
            ]
        return share_out(text, confidence, {h.text: h.score for h in found}, self.alternatives)

    def _weigh(self, texts: list[tuple[str, float]]) -> list[Hypothesis]:
        scores = [self.prior.score(text) if self.prior else 0 for text, _ in texts]
        found = [
            Hypothesis(text, seen, seen * math.exp(self.weight * (score - max(scores))))
            for (text, seen), score in zip(texts, scores, strict=True)
        ]
        return sorted(found, key=lambda hypothesis: -hypothesis.score)


def _evidence(found: list[Hypothesis], chosen: list[Hypothesis]) -> Evidence:
    """The prior moves probability among the texts found. What lies outside them stays there."""
    share = sum(h.score for h in chosen) / (sum(h.score for h in found) or 1)
    return Evidence(sum(h.sight for h in chosen), share * sum(h.sight for h in found))


def _tidy(text: str) -> str:
    return " ".join(text.split())

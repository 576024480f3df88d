"""Turns emissions into a reading: the one place where word knowledge comes in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, cast

from literatim.decoding import beam
from literatim.decoding.alignment import align
from literatim.decoding.beam import CLEAR_TOKEN_PROB, PRUNE_RATIO, Hypothesis
from literatim.decoding.confidence import Evidence, confidence_of, share_out
from literatim.decoding.constraint import Constraint, constraint_for, unconstrained
from literatim.decoding.contradiction import contradicts
from literatim.decoding.emissions import Emissions
from literatim.models.config import Calibration, ModelConfig
from literatim.notices import no_match
from literatim.options import Options
from literatim.results import Alternative, Reading
from literatim.text.charset import UNKNOWN, Charset
from literatim.text.lm.language_model import LanguageModel, language_model_for

BEAM_WIDTH = 4
BEAM_WIDTH_PER_LM_WEIGHT = 12  # a heavier language model brings fainter texts into play
_MAX_LM_SWING = 16.0  # nats by which the language model prefers a word to a near miss
_LONG_TEXT = 24  # characters
_RIVALS = 12  # allowed texts that are weighed against each other

_charset = lru_cache(4)(Charset)


class BestTexts(NamedTuple):
    """The outcome of a search."""

    literal: str  # the best text by the network alone
    hypotheses: list[Hypothesis]  # best first; none if no text is allowed

    @property
    def text(self) -> str:
        return self.hypotheses[0].text if self.hypotheses else ""

    @property
    def evidence(self) -> Evidence:
        """What the confidence in `text` is computed from.

        The language model moves probability among these texts. The rest stays where it is.
        """
        chosen = [each for each in self.hypotheses if each.text == self.text]
        share = sum(h.score for h in chosen) / (sum(h.score for h in self.hypotheses) or 1)
        found = sum(each.optical for each in self.hypotheses)
        return Evidence(sum(each.optical for each in chosen), share * found)


@dataclass(frozen=True)
class CtcDecoder:
    """Beam search with shallow fusion, or an exact search under a constraint."""

    calibration: Calibration
    lm: LanguageModel | None = None
    lm_weight: float = 0.0
    constraint: Constraint | None = None
    alternatives: int = 0

    def decode(self, batch: Sequence[Emissions]) -> list[Reading]:
        return [self.read(emissions) for emissions in batch]

    def read(self, emissions: Emissions) -> Reading:
        best, constraint = self.best_texts(emissions), self.constraint
        text, literal = best.text, best.literal
        if constraint and (not best.evidence.optical or contradicts(emissions, text, literal)):
            return no_match(literal)
        confidence = confidence_of(best.evidence, self.calibration)
        alternatives = self._alternatives(emissions, text, confidence) if self.alternatives else ()
        if constraint:
            merged = replace(emissions, probs=constraint.merge(emissions.probs))
            chars = align(text, constraint.encode(text), literal, merged)
        else:
            chars = align(text, emissions.charset.encode(text), literal, emissions)
        return Reading(text, confidence, literal, chars, alternatives)

    def best_texts(self, emissions: Emissions) -> BestTexts:
        steps, constraint = beam.steps_of(emissions.probs, emissions.charset), self.constraint
        found = _tidied(beam.search(steps, BEAM_WIDTH))
        literal = found[0].text
        # The exact search would drown in a long line's doubts, and one that fits has no need of it.
        if constraint and not (len(literal) > _LONG_TEXT and constraint.allows(literal)):
            allowed = constraint.best(emissions.probs, _RIVALS, within=1 - CLEAR_TOKEN_PROB)
            return BestTexts(literal, self._rescored(allowed))
        if self._lm_may_matter(found):
            width = BEAM_WIDTH + round(BEAM_WIDTH_PER_LM_WEIGHT * self.lm_weight)
            fused = _tidied(beam.search(steps, width, self.lm, self.lm_weight))
            if not constraint or constraint.allows(fused[0].text):
                found = fused
        return BestTexts(literal, found)

    def _lm_may_matter(self, found: list[Hypothesis]) -> bool:
        """Whether a rival is near enough for the language model to put it first."""
        # It would turn a character of another script into the letter that makes a word.
        if not self.lm or UNKNOWN in found[0].text:
            return False
        reach = max(math.exp(-_MAX_LM_SWING * self.lm_weight), 1 - CLEAR_TOKEN_PROB)
        rival = found[1].optical if len(found) > 1 else min(1 - found[0].optical, PRUNE_RATIO)
        return rival > reach * found[0].optical

    def _alternatives(
        self, emissions: Emissions, text: str, confidence: float
    ) -> tuple[Alternative, ...]:
        """Search exactly for the next best texts, which may differ from clear characters too."""
        constraint = self.constraint or unconstrained(emissions.charset)
        count = 2 * self.alternatives + _RIVALS
        found = self._rescored(constraint.best(emissions.probs, count, within=0))
        scores = {h.text: h.score for h in found if self.constraint or h.text == _tidy(h.text)}
        return share_out(text, confidence, scores, self.alternatives)

    def _rescored(self, texts: list[tuple[str, float]]) -> list[Hypothesis]:
        """Rank texts, each given with its optical probability, by the fused score."""
        lm_scores = [self.lm.score(text) if self.lm else 0 for text, _ in texts]
        found = [
            Hypothesis(text, prob, prob * math.exp(self.lm_weight * (lm_score - max(lm_scores))))
            for (text, prob), lm_score in zip(texts, lm_scores, strict=True)
        ]
        return sorted(found, key=lambda hypothesis: -hypothesis.score)


def build_decoder(config: ModelConfig, options: Options) -> CtcDecoder:
    """Build the decoder for a model and resolved options."""
    charset = _charset(config.charset)
    context = config.context.default if options["context"] is None else float(options["context"])
    language, vocabulary, lm = options["language"], options["vocabulary"], None
    if context or language != "en" or vocabulary is not None:
        lm = language_model_for(charset, language, cast(tuple[str, ...] | None, vocabulary))
    # A lexicon is all the word knowledge there is: its common words deserve no favour.
    weight = context * config.context.weight if options["lexicon"] is None else 0
    constraint = constraint_for(charset, options)
    return CtcDecoder(
        config.calibration, lm if weight else None, weight, constraint, options["alternatives"]
    )


def _tidied(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    return [each._replace(text=_tidy(each.text)) for each in hypotheses]


def _tidy(text: str) -> str:
    return " ".join(text.split())

"""Turns emissions into a reading: the one place where word knowledge comes in."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from literatim.decoding import beam
from literatim.decoding.alignment import align
from literatim.decoding.beam import BEAM_WIDTH, CLEAR_TOKEN_PROB, Hypothesis
from literatim.decoding.candidates import (
    MIN_GREEDY_PROB,
    Candidates,
    NBest,
    allowed_by,
    by_sight,
    extended,
    greedily,
    log_probs,
    of_a_line,
)
from literatim.decoding.confidence import Evidence, confidence_of, share_out
from literatim.decoding.constraint import Constraint, constraint_for, unconstrained
from literatim.decoding.contradiction import contradicts
from literatim.decoding.emissions import Emissions, Views, decode_ahead
from literatim.decoding.forward import log_probabilities
from literatim.decoding.notices import no_match
from literatim.models.config import Calibration, ModelConfig
from literatim.options import Options
from literatim.results import Alternative, Char, Reading
from literatim.text.charset import UNKNOWN, Charset
from literatim.text.lm import passports
from literatim.text.lm.codes import CodeModel, codes_in, is_code
from literatim.text.lm.language_model import LanguageModel, language_model_for

BEAM_WIDTH_PER_LM_WEIGHT = 12  # a heavier language model brings fainter texts into play
MISSPELLING_LOG_ODDS = -4.0  # of a string one edit from a word, against that word
_LIGHT_WEIGHT = 0.2
_MISSPELLING_FADE = 25.0  # nats for each unit of weight beyond that
_MAX_LM_SWING = 16.0  # nats by which the language model prefers a word to a random string
_LONG_TEXT = 24  # characters
_RIVALS = 12  # allowed texts that are weighed against each other

_charset = lru_cache(4)(Charset)


class BestTexts(NamedTuple):
    """The outcome of a search."""

    literal: str  # the best text by the network alone
    hypotheses: list[Hypothesis]  # best first; none if no text is allowed
    agreement: float | None

    @property
    def text(self) -> str:
        return self.hypotheses[0].text if self.hypotheses else ""

    @property
    def evidence(self) -> Evidence:
        """What the confidence in `text` is computed from.

        The language model moves probability among these texts. The rest stays where it is.
        """
        if not self.hypotheses or not (total := sum(each.score for each in self.hypotheses)):
            return Evidence(0, 0)
        best, found = self.hypotheses[0], sum(each.optical for each in self.hypotheses)
        posterior = best.score / total * found
        return Evidence(best.optical, posterior, self.agreement, len(best.text), is_code(best.text))


@dataclass(frozen=True)
class CtcDecoder:
    """Beam search with shallow fusion, or an exact search under a constraint, over some views."""

    calibration: Calibration
    lm: LanguageModel | None = None
    lm_weight: float = 0.0
    constraint: Constraint | None = None
    alternatives: int = 0
    second_look_calibration: Calibration | None = None
    charset: Charset | None = None  # the model's, of which emissions may hold a part
    is_greedy: bool = False

    def decode(self, batch: Sequence[Views]) -> list[NBest]:
        decode_ahead([view for views in batch for view in views])
        found = zip(batch, map(self.candidates, batch), strict=True)
        return [NBest(self.read(views, each), each.probs) for views, each in found]

    def read(
        self, views: Views, candidates: Candidates | None = None, checked: bool = False
    ) -> Reading:
        """Read a crop. With `checked`, another model has seen that the best text is there."""
        candidates = self._as_a_passport(candidates or self.candidates(views))
        best = self.ranked(candidates)
        text, literal, evidence = best.text, best.literal, best.evidence
        if self.constraint and not (
            evidence.optical and (checked or not contradicts(views, text, literal))
        ):
            return no_match(literal)
        confidence = self.confidence(evidence)
        if self.alternatives and not candidates.is_fused:
            best = best._replace(hypotheses=self._next_best(views, candidates))
        others = self.others(best, confidence, text)
        return Reading(text, confidence, literal, self._chars(views, text, literal), others)

    def score(self, views: Views, texts: Sequence[str]) -> NDArray[np.float64]:
        spellable = self.charset or views[0].charset
        lacking = [UNKNOWN in text or bool(spellable.unknown(text)) for text in texts]
        return np.where(lacking, np.nan, log_probs(views, texts))

    def others(self, best: BestTexts, confidence: float, text: str) -> tuple[Alternative, ...]:
        """List as many alternatives to `text` as were asked for."""
        if not self.alternatives:
            return ()
        return share_out(
            text, confidence, {h.text: h.score for h in best.hypotheses}, self.alternatives
        )

    def best_texts(self, views: Views) -> BestTexts:
        return self.ranked(self.candidates(views))

    def candidates(self, views: Views) -> Candidates:
        """Search for every text that could come first."""
        if self.is_greedy:
            return greedily(views[0])
        if not self.constraint and _share_their_parts(views):
            return self._by_parts(views)
        found, constraint = by_sight(views), self._constraint_for(views)
        # The exact search would drown in a long line's doubts, and one that fits has no need of it.
        if constraint and not (
            len(found.literal) > _LONG_TEXT and constraint.allows(found.literal)
        ):
            return allowed_by(constraint, found, views, _RIVALS)
        if self._lm_may_matter(found):
            width = BEAM_WIDTH + round(BEAM_WIDTH_PER_LM_WEIGHT * self.lm_weight)
            steps = _clearest(views, found.literal).steps
            # A wide plain search finds all that a light weight could choose in a short text. It
            # also supplies misspelt words, which the fused search does not know.
            is_light = self.lm_weight <= _LIGHT_WEIGHT and len(found.literal) <= _LONG_TEXT
            lms = (None,) if is_light or is_code(found.literal) else (self.lm, None)
            searches = (beam.search(steps, width, lm, self.lm_weight) for lm in lms)
            found = extended(found, views, *searches)
        if constraint:
            return replace(
                found, probs={t: p for t, p in found.probs.items() if constraint.allows(t)}
            )
        return found

    def _by_parts(self, views: Views) -> Candidates:
        """Search only those parts of a long line that are in doubt."""
        found, best = [], []
        for number, parts in enumerate(zip(*(view.greedy.parts for view in views), strict=True)):
            text, prob = parts[0].text, sum(part.prob for part in parts) / len(parts)
            if all(part.text == text for part in parts) and not self._is_in_doubt(prob):
                found.append(Candidates(text, {text: prob}))
            else:
                found.append(self.candidates([view.part(number) for view in views]))
                text = self.ranked(found[-1]).text
            best.append(text)
        return of_a_line(found, best, views)

    def ranked(self, candidates: Candidates) -> BestTexts:
        """Order the candidates by sight and the language model together."""
        lm = self._lm_for(candidates.literal) if len(candidates.probs) > 1 else None
        lm_scores = self._lm_scores(lm, candidates) if lm else [0.0] * len(candidates.probs)
        most = max(lm_scores, default=0)
        hypotheses = [
            Hypothesis(
                text,
                prob,
                candidates.length_adjusted_prob(text)
                * math.exp(self.lm_weight * (lm_score - most)),
            )
            for (text, prob), lm_score in zip(candidates.probs.items(), lm_scores, strict=True)
        ]
        hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
        return BestTexts(candidates.literal, hypotheses, candidates.agreement)

    def confidence(self, evidence: Evidence) -> float:
        return confidence_of(evidence, self.calibration, self.second_look_calibration)

    @property
    def _misspelling(self) -> float:
        """The odds of a misspelling. They fade at weights that are meant for ordinary words."""
        beyond = max(self.lm_weight - _LIGHT_WEIGHT, 0)
        return math.exp(MISSPELLING_LOG_ODDS - _MISSPELLING_FADE * beyond)

    def _as_a_passport(self, candidates: Candidates) -> Candidates:
        """Pool the texts that are one line of a passport, but for their `O`s and `0`s."""
        if len(candidates.literal) != passports.LENGTH or not self.lm or self.constraint:
            return candidates
        probs: dict[str, float] = defaultdict(float)
        for text, prob in candidates.probs.items():
            probs[passports.in_its_form(text)] += prob
        return replace(candidates, probs=dict(probs))

    def _lm_scores(self, lm: LanguageModel | CodeModel, candidates: Candidates) -> list[float]:
        """Score each text. One that changes a code in a line gains only what it does as a code."""
        scores = [lm.score(text, self._misspelling) for text in candidates.probs]
        literal = candidates.literal
        if isinstance(lm, CodeModel) or not (codes := Counter(codes_in(literal))):
            return scores
        base = lm.score(literal, self._misspelling) - lm.for_codes.score(literal)
        return [
            min(score, base + lm.for_codes.score(text)) if codes - Counter(text.split()) else score
            for text, score in zip(candidates.probs, scores, strict=True)
        ]

    def _lm_for(self, literal: str) -> LanguageModel | CodeModel | None:
        """The language model, unless it could only harm a crop that reads like this."""
        if not (self.lm and self.lm.suits(literal)):
            return None
        return self.lm.for_codes if is_code(literal) else self.lm

    def _lm_may_matter(self, found: Candidates) -> bool:
        """Whether a rival may be near enough for the language model to put it first."""
        is_near = self._is_within_reach(found.probs[found.literal])
        return is_near and self._lm_for(found.literal) is not None

    def _is_within_reach(self, best: float) -> bool:
        reach = max(math.exp(-_MAX_LM_SWING * self.lm_weight), 1 - CLEAR_TOKEN_PROB)
        return 1 - best > reach * best

    def _is_in_doubt(self, prob: float) -> bool:
        return prob < MIN_GREEDY_PROB or self._is_within_reach(prob)

    def _chars(self, views: Views, text: str, literal: str) -> tuple[Char, ...]:
        """Align the text in the view that shows it best."""
        classes, crop = views[0].charset.encode(text), views[0]
        if any(view.greedy.text == text for view in views):
            views = [_clearest(views, text)]
        if constraint := self._constraint_for(views):
            classes = constraint.encode(text)
            views = [replace(view, probs=constraint.merge(view.probs)) for view in views]
        if len(views) > 1 and not constraint and _share_their_parts(views):
            views = [min(views, key=lambda view: Levenshtein.distance(view.greedy.text, text))]
        if len(views) > 1:
            scores = log_probabilities([view.probs for view in views], [classes])
            views = [views[int(scores.argmax())]]
        return align(text, classes, literal, views[0], crop)

    def _next_best(self, views: Views, candidates: Candidates) -> list[Hypothesis]:
        """Search exactly for the best texts, which may differ from clear characters too."""
        constraint = self._constraint_for(views) or unconstrained(views[0].charset)
        found = allowed_by(constraint, candidates, views, 2 * self.alternatives + _RIVALS, within=0)
        return [
            each
            for each in self.ranked(found).hypotheses
            if self.constraint or each.text == " ".join(each.text.split())
        ]

    def _constraint_for(self, views: Views) -> Constraint | None:
        return self.constraint and self.constraint.over(views[0].charset)


def build_decoder(config: ModelConfig, options: Options) -> CtcDecoder:
    """Build the decoder for a model and resolved options."""
    charset = _charset(config.charset)
    context = config.context.default if options["context"] is None else float(options["context"])
    language, vocabulary, lm = options["language"], options["vocabulary"], None
    if context or language != "en" or vocabulary is not None:
        lm = language_model_for(charset, language, cast(tuple[str, ...] | None, vocabulary))
    # A lexicon is all the word knowledge there is: its common words deserve no favour.
    weight = context * config.context.weight if options["lexicon"] is None else 0
    return CtcDecoder(
        config.calibration,
        lm if weight else None,
        weight,
        constraint_for(charset, options),
        options["alternatives"],
        config.second_look,
        charset,
    )


def _share_their_parts(views: Views) -> bool:
    """Whether a long line was cut into as many parts in each of its views."""
    return len(counts := {len(view.greedy.parts) for view in views}) == 1 and counts != {0}


def _clearest(views: Views, text: str) -> Emissions:
    """The view that is surest of this text, or else the first."""
    return max(views, key=lambda view: view.greedy.prob * (view.greedy.text == text))

"""From PARSeq's answers to readings. With no options, they are those of the authors' code."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np

from literatim.decoding.constraint import Constraint, build_constraint
from literatim.decoding.contradiction import is_far_behind, looks_the_same
from literatim.decoding.spans import Token, chars_of
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Fitted
from literatim.models.config import ModelConfig
from literatim.notices import no_match
from literatim.options import Options, constraint_for
from literatim.recognition.parseq import modes
from literatim.recognition.parseq.search import Found, best_texts
from literatim.results import Alternative, Reading, share_out
from literatim.text.charset import Charset

_DEFAULT_REFINEMENTS = {"ar": 1, "nar": 2}
_MAX_REFINEMENTS = 100
_NARROW_LETTER = 0.5  # of the crop's height
_RIVALS = 4  # texts beyond the alternatives, which take their share of the doubt


class ParseqEngine:
    threads_share_a_crop = True

    def __init__(
        self, steps: modes.Steps, config: ModelConfig, decode: str | None, refine: int | None
    ) -> None:
        if decode not in (None, "ar", "nar"):
            raise OptionError(f"decode is 'ar' or 'nar', not {decode!r}")
        if refine is not None and not (isinstance(refine, int) and 0 <= refine <= _MAX_REFINEMENTS):
            raise OptionError(f"refine must be from 0 to {_MAX_REFINEMENTS}, not {refine!r}")
        self.config, self._steps, self._refine = config, steps, refine
        self._mode = decode or config.decoding.mode

    def recogniser(self, options: Options) -> "ParseqRecogniser":
        asked = (
            options.context is not None,
            options.language != "en",
            options.vocabulary is not None,
        )
        for name in itertools.compress(("context", "language", "vocabulary"), asked):
            raise OptionError(
                f"{name} can't apply to PARSeq, whose knowledge of words is in its weights. "
                "A lexicon can, and each reading's `literal` uses no character context"
            )
        charset, own = Charset(self.config.charset), self.config.decoding
        constraint = constraint_for(charset, options)
        if constraint and (self._mode != "ar" or self._refine):
            raise OptionError(
                "allow, pattern and lexicon steer PARSeq from left to right: "
                "they need decode 'ar', and no refinement"
            )
        usual = own.refinements if self._mode == own.mode else _DEFAULT_REFINEMENTS[self._mode]
        refinements = usual if self._refine is None else self._refine
        return ParseqRecogniser(
            self._steps, charset, self._mode, refinements, constraint, options.alternatives
        )


@dataclass(frozen=True)
class ParseqRecogniser:
    steps: modes.Steps
    charset: Charset
    mode: str
    refinements: int
    constraint: Constraint | None = None
    alternatives: int = 0

    def by_sight(self) -> "ParseqRecogniser":
        return ParseqRecogniser(self.steps, self.charset, "nar", 0)

    def read(self, crops: Sequence[Fitted], interpreting: Lock) -> list[Reading]:
        if not crops:
            return []
        steps, batch = self.steps, len(crops)
        images = steps.see(np.stack([crop.pixels for crop in crops]))
        glance = modes.all_at_once(steps, images, batch)
        literals = [self.charset.decode(modes.spelled(logits)) for logits in glance.logits]
        if not self.constraint:
            answer = modes.left_to_right(steps, images, batch) if self.mode == "ar" else glance
            for _ in range(self.refinements):
                answer = modes.refine(steps, images, answer)
        readings = []
        for row, (crop, literal) in enumerate(zip(crops, literals, strict=True)):
            image = [array[row : row + 1] for array in images]
            if self.constraint:
                tokens, confidence = self._constrained(image, self.constraint)
            else:
                tokens, confidence = _greedy(answer.logits[row], answer.places[row])
            reading = self._reading(crop, tokens, confidence, literal)
            if self.constraint and _is_contradicted(
                reading, glance.logits[row], glance.places[row]
            ):
                reading = no_match(literal)
            elif self.alternatives:
                reading = replace(reading, alternatives=self._alternatives(image, reading))
            readings.append(reading)
        return readings

    def _constrained(self, image: Any, constraint: Constraint) -> tuple[list[Token], float]:
        if found := next(best_texts(self.steps, image, constraint), None):
            return self._as_listed(found, constraint), min(found.chance, 1.0)
        return [], 0.0

    def _as_listed(self, found: Found, constraint: Constraint) -> list[Token]:
        """Without the spaces that were passed over, and in the case of the nearest entry."""
        tokens = [t for t in found.tokens if constraint.merged.get(t.number) != modes.END]
        if constraint.entries is None:
            return tokens
        entries = map(self.charset.encode, constraint.entries[self.charset.decode(found.classes)])
        nearest = max(
            entries, key=lambda e: sum(n == t.number for n, t in zip(e, tokens, strict=True))
        )
        return [token._replace(number=n) for n, token in zip(nearest, tokens, strict=True)]

    def _alternatives(self, image: Any, reading: Reading) -> tuple[Alternative, ...]:
        constraint = self.constraint or build_constraint(self.charset, None, None, None)
        others: dict[str, float] = {}
        for found in itertools.islice(
            best_texts(self.steps, image, constraint), self.alternatives + _RIVALS
        ):
            text = self.charset.decode(t.number for t in self._as_listed(found, constraint))
            others.setdefault(text, found.chance)
        return share_out(reading.text, reading.confidence, others, self.alternatives)

    def _reading(
        self, crop: Fitted, tokens: list[Token], confidence: float, literal: str
    ) -> Reading:
        text = self.charset.decode(token.number for token in tokens)
        _, _, width, height = crop.box
        chars = chars_of(text, literal, tokens, width)
        limit, warning = self.steps.max_length, None
        if width > limit * _NARROW_LETTER * height or len(text) >= limit:
            warning = (
                f"this model reads at most {limit} characters, and the crop may hold more; "
                "cut it into words, or use the bundled model"
            )
        return Reading(text, confidence, literal, chars, warning=warning)


def _is_contradicted(reading: Reading, logits: modes.Floats, places: modes.Floats) -> bool:
    """Weigh a constrained reading against the literal one, whose logits these are."""
    if not reading.confidence:
        return True
    seen = math.log(_greedy(logits, places)[1])
    return is_far_behind(math.log(reading.confidence), seen) and not looks_the_same(
        reading.text, reading.literal
    )


def _greedy(logits: modes.Floats, places: modes.Floats) -> tuple[list[Token], float]:
    """The confidence is the product over the chosen tokens, [E] included."""
    classes = modes.spelled(logits)
    chances = modes.softmax(logits[: len(classes) + 1]).max(axis=1)
    tokens = map(Token, classes, chances.tolist(), places.tolist())
    return list(tokens), float(chances.prod())

"""The one scorer: accuracy and edit distance under a protocol."""

from collections import Counter
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from literatim.metrics.correctness import is_right
from literatim.text.protocol import Protocol


@dataclass
class Score:
    """Running totals. Each figure is a percentage, or None while nothing has been scored."""

    protocol: Protocol
    scored: int = 0
    right: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    _similarity: float = 0.0
    _edits: int = 0
    _characters: int = 0

    def add(self, label: str, prediction: str) -> bool | None:
        """Whether the prediction is right, or None if the protocol skips this label."""
        if reason := self.protocol.skip_reason(label):
            self.skipped[reason] += 1
            return None
        right = is_right(label, prediction, self.protocol)
        label, prediction = self.protocol.normalise(label), self.protocol.normalise(prediction)
        edits = Levenshtein.distance(label, prediction)
        self.scored += 1
        self.right += right
        self._similarity += 1 - edits / max(len(label), len(prediction), 1)
        self._edits += edits
        self._characters += len(label)
        return right

    @property
    def accuracy(self) -> float | None:
        return _percent(self.right, self.scored)

    @property
    def one_minus_ned(self) -> float | None:
        return _percent(self._similarity, self.scored)

    @property
    def character_error_rate(self) -> float | None:
        return _percent(self._edits, self._characters)


def _percent(part: float, whole: int) -> float | None:
    return 100 * part / whole if whole else None

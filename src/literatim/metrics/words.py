"""Scores the reading of whole images by their words, wherever those stand."""

from collections import Counter
from dataclasses import dataclass

from literatim.text.protocol import Protocol


@dataclass
class WordScore:
    protocol: Protocol = Protocol.FOLDED
    images: int = 0
    labelled: int = 0
    returned: int = 0
    right: int = 0

    def add(self, label: str, text: str) -> None:
        wanted, read = (
            Counter(filter(None, map(self.protocol.normalise, each.split())))
            for each in (label, text)
        )
        self.images += 1
        self.labelled += wanted.total()
        self.returned += read.total()
        self.right += (wanted & read).total()

    @property
    def recall(self) -> float | None:
        """The percentage of labelled words that were read."""
        return 100 * self.right / self.labelled if self.labelled else None

    @property
    def precision(self) -> float | None:
        """The percentage of returned words that are labelled ones."""
        return 100 * self.right / self.returned if self.returned else None

"""The vocabulary, and the real crops that every model of a study is tested on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from literatim.data.layouts import samples_in
from literatim.data.sample import Sample
from literatim.errors import DataError
from literatim.imaging.load import load_image
from literatim.metrics.correctness import is_right
from literatim.study.plan import Sets
from literatim.text.protocol import Protocol
from literatim.text.vocabulary import Vocabulary
from literatim.text.word_lists import gather_words

Marks = NDArray[np.bool_]  # one for each crop of the benchmark


@dataclass(frozen=True)
class Outcome:
    right: Marks
    worded: Marks  # the answer is a word of the vocabulary


class Benchmark:
    """The test crops of a study, and their vocabulary.

    Words are scored at charset 36. Codes, whose punctuation is their meaning, at 94.
    """

    def __init__(self, sets: Sets) -> None:
        self._sets = sets
        if sets.words:
            words: Sequence[str] = gather_words(sets.words, "vocabulary")
        else:
            words = [sample.label for sample in samples_in((*sets.tests, *sets.more_labels))]
        self.vocabulary = Vocabulary(map(Protocol.FOLDED.normalise, words))
        parts, self._labels = [], []
        for part, sample in self._samples():
            load_image(sample.image, sample.name)  # a bad one is refused before any training
            parts.append(part)
            self._labels.append(sample.label)
        self.split, self.codes = (np.array(parts) == part for part in ("split", "codes"))
        self.known = self._in_vocabulary(self._labels)
        for side, crops in (("in", self.known), ("outside", ~self.known)):
            if not (self.split & crops).any():
                raise DataError(
                    f"{sets.split}: no label is {side} the vocabulary, so it has no gap"
                )

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.vocabulary.words, self._labels)).encode()).hexdigest()

    def samples(self) -> Iterator[Sample]:
        return (sample for _, sample in self._samples())

    def score(self, answers: Sequence[str]) -> Outcome:
        right = [
            is_right(label, answer, Protocol.PUNCTUATED if code else Protocol.FOLDED)
            for label, answer, code in zip(self._labels, answers, self.codes, strict=True)
        ]
        return Outcome(np.array(right), self._in_vocabulary(answers))

    def _in_vocabulary(self, texts: Sequence[str]) -> Marks:
        return np.array(
            [Protocol.FOLDED.normalise(text) in self.vocabulary for text in texts], bool
        )

    def _samples(self) -> Iterator[tuple[str, Sample]]:
        sets = self._sets
        parts = {"split": [sets.split], "tests": sets.tests, "codes": filter(None, [sets.codes])}
        for part, paths in parts.items():
            for sample in samples_in(paths):
                if not Protocol.FOLDED.skip_reason(sample.label):
                    yield part, sample

"""A vocabulary, and the crops that the models which train on it are tested on."""

import hashlib
import itertools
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
from literatim.study.deal import WordPair, deal_words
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
    """The test crops of a study, real ones and then rendered ones, and their vocabulary.

    Words are scored at charset 36. Codes, whose punctuation is their meaning, at 94.
    """

    def __init__(self, sets: Sets, dealt: int = 0, rendered_pairs: int = 0) -> None:
        """With `dealt`, that many of the tests' words are the vocabulary."""
        self._sets = sets
        parts, self._labels = [], []
        for part, sample in self._real_samples():
            load_image(sample.image, sample.name)  # a bad one is refused before any training
            parts.append(part)
            self._labels.append(sample.label)
        tested = itertools.compress(self._labels, (part == "tests" for part in parts))
        self._pairs = deal_words(map(Protocol.FOLDED.normalise, tested), dealt) if dealt else []
        self.to_render: list[WordPair] = list(
            itertools.islice(itertools.cycle(self._pairs), rendered_pairs)
        )
        self._labels += itertools.chain.from_iterable(self.to_render)
        parts += ["rendered"] * 2 * len(self.to_render)

        self.vocabulary = Vocabulary(map(Protocol.FOLDED.normalise, self._words()))
        self.known = self._in_vocabulary(self._labels)
        self.split: Marks  # the crops that the gap is taken over
        self.split, self.codes, self.rendered = (
            np.array(parts) == part for part in ("split", "codes", "rendered")
        )
        if self.clusters is not None:
            self.split = (self.clusters < dealt) & ~self.codes
        for side, crops in (("in", self.known), ("outside", ~self.known)):
            if not (self.split & crops).any():
                raise DataError(
                    f"{sets.split}: no label is {side} the vocabulary, so it has no gap"
                )

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.vocabulary.words, self._labels)).encode()).hexdigest()

    @cached_property
    def clusters(self) -> NDArray[np.int_] | None:
        """After a deal, a number for each crop: its pair's, or a higher one for another label."""
        if not self._pairs:
            return None
        numbers = {word: number for number, pair in enumerate(self._pairs) for word in pair}
        words = map(Protocol.FOLDED.normalise, self._labels)
        return np.array([numbers.setdefault(word, len(numbers)) for word in words])

    def real_samples(self) -> Iterator[Sample]:
        return (sample for _, sample in self._real_samples())

    def score(self, answers: Sequence[str]) -> Outcome:
        right = [
            is_right(label, answer, Protocol.PUNCTUATED if code else Protocol.FOLDED)
            for label, answer, code in zip(self._labels, answers, self.codes, strict=True)
        ]
        return Outcome(np.array(right), self._in_vocabulary(answers))

    def gap(self, outcome: Outcome) -> float:
        """Accuracy on the real crops inside the vocabulary, less that on those outside."""
        real = self.split & ~self.rendered
        inside, outside = (outcome.right[real & side].mean() for side in (self.known, ~self.known))
        return 100 * float(inside - outside)

    def _words(self) -> Sequence[str]:
        sets = self._sets
        if self._pairs:
            return [pair.known for pair in self._pairs]
        if sets.words:
            return gather_words(sets.words, "vocabulary")
        return [sample.label for sample in samples_in((*sets.tests, *sets.more_labels))]

    def _in_vocabulary(self, texts: Sequence[str]) -> Marks:
        return np.array(
            [Protocol.FOLDED.normalise(text) in self.vocabulary for text in texts], bool
        )

    def _real_samples(self) -> Iterator[tuple[str, Sample]]:
        sets = self._sets
        parts = {"split": (sets.split,), "tests": sets.tests, "codes": (sets.codes,)}
        for part, paths in parts.items():
            for sample in samples_in(filter(None, paths)):
                if not Protocol.FOLDED.skip_reason(sample.label):
                    yield part, sample

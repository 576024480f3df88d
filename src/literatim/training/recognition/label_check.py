"""Leaves out crops that clearly show other letters than their labels say.

A transcriber who corrects a typist's errors writes labels that would teach a model to autocorrect.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from literatim.data.sample import Sample
from literatim.errors import ImageError
from literatim.reader.reader import Reader
from literatim.results import Reading
from literatim.text.charset import UNKNOWN
from literatim.text.omissions import loosen

_CLEAR = 0.9  # a character's confidence


def unrefuted(
    samples: Iterable[Sample], doubted: Collection[Path], refuted: Counter[Path]
) -> Iterator[Sample]:
    """Yield the samples, less those of the `doubted` datasets that the bundled model refutes.

    `refuted` counts those for each dataset.
    """
    for dataset, own in itertools.groupby(samples, lambda sample: sample.dataset):
        if dataset not in doubted:
            yield from own
            continue
        own, ahead = itertools.tee(own)
        images = (sample.image for sample in ahead)
        readings = Reader().read_all(images, return_errors=True, context=0, effort="fast")
        for sample, reading in zip(own, readings, strict=True):
            if isinstance(reading, ImageError) or not refutes(reading, sample):
                yield sample
            else:
                refuted[dataset] += 1


def refutes(reading: Reading, sample: Sample) -> bool:
    """Whether the reading clearly has other letters or digits than the label, anywhere."""
    chars = [char for char in reading.chars if loosen(char.text, sample.omissions)]
    read, label = (loosen(text, sample.omissions) for text in (reading.text, sample.label))
    for edit in Levenshtein.opcodes(read, label):
        start, end = edit.src_start, edit.src_end
        seen, written = read[start:end], label[edit.dest_start : edit.dest_end]
        if edit.tag == "equal" or UNKNOWN in seen or not any(map(str.isalnum, seen + written)):
            continue
        # Where the label has a letter more, the two around that place must be clear.
        witnesses = chars[start:end] or chars[max(start - 1, 0) : end + 1]
        if witnesses and min(char.confidence for char in witnesses) > _CLEAR:
            return True
    return False

"""Scores a page's text by its words and their order, and its tables by neighbouring cells."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from literatim.text.charset import UNKNOWN

Table = Sequence[Sequence[str]]

_WORD = re.compile(rf"[^\W_]+|{UNKNOWN}")
_HYPHEN_AT_THE_END = re.compile(r"(?<=[^\W\d_])[-¬\u00ad‐][ \t]*\n\s*(?=[^\W\d_])")
_ALIKE = 60  # percent, from which a returned word is a misreading of a missed one


def words_of(text: str, marks: bool = False) -> list[str]:
    """Runs of letters and digits, once hyphens at line ends are joined. Case counts."""
    words = _WORD.findall(_HYPHEN_AT_THE_END.sub("", unicodedata.normalize("NFKC", text)))
    return words if marks else [word for word in words if word != UNKNOWN]


@dataclass
class TextScore:
    words: int = 0
    edits: int = 0  # from the true sequence of words to the returned one
    missed: int = 0  # wherever they stand
    vanished: int = 0  # of those, with nothing returned or marked in their place

    def add(self, truth: str, text: str) -> None:
        true, read = words_of(truth), words_of(text)
        self.words += len(true)
        self.edits += Levenshtein.distance(true, read)
        self.missed += (Counter(true) - Counter(read)).total()
        self.vanished += len(list(vanished(true, words_of(text, marks=True))))

    def percent(self, count: int) -> float:
        return 100 * count / max(self.words, 1)


def vanished(true: list[str], read: list[str]) -> Iterator[str]:
    """Yield the missed words whose place holds under half as many letters, and no `UNKNOWN`.

    A word that was misread in another place of the order has not vanished.
    """
    missed, spare = Counter(true) - Counter(read), list(Counter(read) - Counter(true))
    edits = Levenshtein.opcodes(true, read)
    for is_equal, group in itertools.groupby(edits, lambda edit: edit.tag == "equal"):
        own = list(group)
        lost = true[own[0].src_start : own[-1].src_end]
        instead = "".join(read[own[0].dest_start : own[-1].dest_end])
        if is_equal or UNKNOWN in instead or 2 * len(instead) >= len("".join(lost)):
            continue
        for word in lost:
            if missed[word] and not process.extractOne(
                word, spare, scorer=fuzz.ratio, score_cutoff=_ALIKE
            ):
                missed[word] -= 1
                yield word


@dataclass
class TableScore:
    """As in ICDAR 2013: each filled cell, paired with the next filled one to its right and below.

    Cells are compared by their letters and digits.
    """

    true: int = 0
    returned: int = 0
    right: int = 0

    def add(self, truth: Sequence[Table], tables: Sequence[Table]) -> None:
        true, returned = (Counter(itertools.chain(*map(_pairs, each))) for each in (truth, tables))
        self.true += true.total()
        self.returned += returned.total()
        self.right += (true & returned).total()

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.true + self.returned, 1)


def _pairs(table: Table) -> Iterator[tuple[str, str, str]]:
    rows = [["".join(words_of(cell)) for cell in row] for row in table]
    for way, lines in (("right", rows), ("below", itertools.zip_longest(*rows, fillvalue=""))):
        for line in lines:
            yield from ((way, *pair) for pair in itertools.pairwise(filter(None, line)))

"""The characters that a model can read, and their class numbers."""

import string
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

BLANK = 0  # CTC's "no character"; a charset's classes count from 1

ASCII = string.digits + string.ascii_letters + string.punctuation + " "
ACCENTED = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿœßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞŸŒ"
WESTERN = ASCII + ACCENTED + "€£°"
# The other letters of the EU's languages in Latin script, and of Turkish.
EXTENDED = "āăąćċčďđēėęěğġģħīįıķĺļľłńņňőŕřśşšșťțūůűųźżžĀĂĄĆĊČĎĐĒĖĘĚĞĠĢĦĪĮİĶĹĻĽŁŃŅŇŐŔŘŚŞŠȘŤȚŪŮŰŲŹŻŽ"
SIGNS = "¥₹₽₺₩₱¢«»×÷±µ§©®™²³¼½¾¿¡ªº·"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# One class each for all bullets, all empty boxes and all marked boxes; then what SIGNS lacks.
MARKS = "•☐☑⁰¹⁴⁵⁶⁷⁸⁹"
UNKNOWN = "\N{REPLACEMENT CHARACTER}"  # the class of every character that has none of its own
FULL = WESTERN + EXTENDED + SIGNS + UNKNOWN + MARKS  # what the default recipes teach


@dataclass(frozen=True)
class Charset:
    characters: str = WESTERN

    def __post_init__(self) -> None:
        if len(set(self.characters)) != len(self.characters):
            raise ValueError("a charset holds each character once")

    @cached_property
    def index(self) -> dict[str, int]:
        return {character: class_id for class_id, character in enumerate(self.characters, 1)}

    @property
    def classes(self) -> int:
        return len(self.characters) + 1

    def unknown(self, text: str) -> str:
        """The characters of `text` that this charset lacks, each once."""
        return "".join(sorted(set(text) - self.index.keys()))

    def encode(self, text: str) -> list[int]:
        return [self.index[character] for character in text]

    def decode(self, classes: Iterable[int]) -> str:
        return "".join(self.characters[class_id - 1] for class_id in classes)

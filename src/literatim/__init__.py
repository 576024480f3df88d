"""Reads text in photos letter for letter. The names here are the whole Python interface."""

from literatim.errors import (
    ImageError,
    LiteratimError,
    ModelError,
    OptionError,
    PhotoWarning,
    ReadingWarning,
    TooLongWarning,
    UnknownCharacterWarning,
)
from literatim.reading.reader import Reader
from literatim.reading.results import Alternative, Char, Line, Photo, Reading, Word

__all__ = [
    "Alternative",
    "Char",
    "ImageError",
    "Line",
    "LiteratimError",
    "ModelError",
    "OptionError",
    "Photo",
    "PhotoWarning",
    "Reader",
    "Reading",
    "ReadingWarning",
    "TooLongWarning",
    "UnknownCharacterWarning",
    "Word",
]

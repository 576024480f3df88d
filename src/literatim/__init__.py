"""Reads text in photos letter for letter. The names here are the whole Python interface."""

from literatim.errors import (
    ImageError,
    LiteratimError,
    ModelError,
    NoMatchWarning,
    OptionError,
    PhotoWarning,
    ReadingWarning,
    TooLongWarning,
    UnknownCharacterWarning,
)
from literatim.reader.reader import Reader
from literatim.results import Alternative, Char, Line, Photo, Reading, Removed, Word

__all__ = [
    "Alternative",
    "Char",
    "ImageError",
    "Line",
    "LiteratimError",
    "ModelError",
    "NoMatchWarning",
    "OptionError",
    "Photo",
    "PhotoWarning",
    "Reader",
    "Reading",
    "ReadingWarning",
    "Removed",
    "TooLongWarning",
    "UnknownCharacterWarning",
    "Word",
]

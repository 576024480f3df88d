"""Reads text in photos letter for letter. The names here are the whole Python interface."""

from literatim.errors import ImageError, LiteratimError, ModelError, OptionError, TooLongWarning
from literatim.reading.reader import Reader
from literatim.reading.results import Alternative, Char, Reading

__all__ = [
    "Alternative",
    "Char",
    "ImageError",
    "LiteratimError",
    "ModelError",
    "OptionError",
    "Reader",
    "Reading",
    "TooLongWarning",
]

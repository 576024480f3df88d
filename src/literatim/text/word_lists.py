"""The user's own words, from Python or from a file."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from literatim.errors import OptionError

WordSource: TypeAlias = Iterable[str] | os.PathLike[str]


def gather_words(source: WordSource, option: str) -> tuple[str, ...]:
    """Collect the entries of a list, or of a file with one on each line."""
    if isinstance(source, os.PathLike):
        try:
            return tuple(Path(source).read_text("utf-8-sig").splitlines())
        except UnicodeDecodeError:
            raise OptionError(f"{option} {source}: not UTF-8 text; save it as UTF-8") from None
        except OSError as error:
            raise OptionError(f"{option} {source}: {error.strerror}") from None
    if isinstance(source, str | bytes) or not isinstance(source, Iterable):
        raise OptionError(f"{option} takes a list of strings, or a pathlib.Path to a file of them")
    return tuple(source)


def clean_words(entries: Iterable[str], option: str) -> list[str]:
    """Normalise entries to NFC and single spaces, and drop empty ones and repeats."""
    cleaned: dict[str, None] = {}
    for entry in entries:
        if not isinstance(entry, str):
            raise OptionError(f"{option} entries must be strings, not {entry!r}")
        cleaned[unicodedata.normalize("NFC", " ".join(entry.split()))] = None
    cleaned.pop("", None)
    if not cleaned:
        raise OptionError(f"the {option} is empty")
    return list(cleaned)

"""A PP-OCR model's list of characters, and the few of them that are live in one crop."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from literatim.decoding.beam import Probs
from literatim.errors import ModelError
from literatim.text.charset import BLANK, FULL, Charset

MIN_LIVE_PROB = 1e-5  # that a class must reach in some frame
_STAND_INS = 0xF0000  # private code points, for entries of several
_FULL_WIDTH = range(0xFF10, 0xFF5B)


def listed_in(settings: Path) -> list[str]:
    """Read the list of characters from an `inference.yml`."""
    import yaml

    try:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # which keeps 1 and ~ as text
        entries = yaml.load(settings.read_bytes(), loader)["PostProcess"]["character_dict"]
    except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{settings}: not the settings of a PP-OCR recogniser ({cause})") from None
    return list(map(str, entries))


class ClassList:
    """Maps the model's classes to a charset, in which each character stands once."""

    def __init__(self, entries: Sequence[str]) -> None:
        """`entries` are the classes between the blank and the space."""
        plain = [_plain(entry) for entry in (*entries, " ")]
        longer = dict.fromkeys(entry for entry in plain if len(entry) != 1)
        stand_ins = {entry: chr(_STAND_INS + number) for number, entry in enumerate(longer)}
        self.spelt_out = {ord(stand_in): entry for entry, stand_in in stand_ins.items()}
        characters = [stand_ins.get(entry, entry) for entry in plain]
        self.charset = Charset("".join(dict.fromkeys(characters)))
        self._class_ids = np.array([BLANK, *self.charset.encode("".join(characters))])
        # These stay live, so that the other model's texts and look-alikes get exact scores.
        self._is_kept = np.array([True, *(character in FULL for character in characters)])

    def live(self, probs: Probs) -> tuple[Probs, Charset]:
        """Keep the few classes, of thousands, that may matter in these frames."""
        columns = np.flatnonzero(self._is_kept | (probs.max(axis=0) >= MIN_LIVE_PROB))
        class_ids, targets = np.unique(self._class_ids[columns], return_inverse=True)
        kept = np.zeros((len(class_ids), len(probs)), np.float32)
        np.add.at(kept, targets, probs.T[columns])
        return np.ascontiguousarray(kept.T), Charset(self.charset.decode(class_ids[1:].tolist()))


def _plain(entry: str) -> str:
    """Take full-width letters and digits for the usual ones, and any space for a plain one."""
    if len(entry) == 1 and ord(entry) in _FULL_WIDTH and entry.isalnum():
        return unicodedata.normalize("NFKC", entry)
    return " " if entry.isspace() else unicodedata.normalize("NFC", entry)

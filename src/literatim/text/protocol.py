"""How labels and predictions are normalised before they are compared."""

import string
import unicodedata
from enum import StrEnum

MAX_LABEL_LENGTH = 25
_ALPHANUMERIC = frozenset(string.digits + string.ascii_letters)


class Protocol(StrEnum):
    """The field's three test charsets; `letters`, which is 36 for any script; and `exact`."""

    FOLDED = "36"
    CASED = "62"
    PUNCTUATED = "94"
    LETTERS = "letters"
    EXACT = "exact"

    def normalise(self, text: str) -> str:
        if self is Protocol.EXACT:
            return unicodedata.normalize("NFC", text)
        if self is Protocol.LETTERS:
            return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()
        text = _ascii(text)
        if self is Protocol.PUNCTUATED:
            return "".join(character for character in text if "!" <= character <= "~")
        text = "".join(character for character in text if character in _ALPHANUMERIC)
        return text.lower() if self is Protocol.FOLDED else text

    def skip_reason(self, label: str) -> str | None:
        """Why the protocol leaves out a sample with this label, if it does."""
        if self is Protocol.EXACT:
            return None
        if self is not Protocol.LETTERS and len(_ascii(label)) > MAX_LABEL_LENGTH:
            return f"label longer than {MAX_LABEL_LENGTH} characters"
        if not self.normalise(label):
            return f"label empty in charset {self.value}"
        return None


def _ascii(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", "".join(text.split()))
    return decomposed.encode("ascii", "ignore").decode()

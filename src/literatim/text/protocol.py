"""How labels and predictions are normalised before they are compared."""

import string
import unicodedata
from enum import StrEnum

MAX_LABEL_LENGTH = 25
_ALPHANUMERIC = frozenset(string.digits + string.ascii_letters)


class Protocol(StrEnum):
    """The field's three test charsets, and `exact`, which forgives nothing."""

    FOLDED = "36"
    CASED = "62"
    PUNCTUATED = "94"
    EXACT = "exact"

    def normalise(self, text: str) -> str:
        if self is Protocol.EXACT:
            return unicodedata.normalize("NFC", text)
        text = _ascii(text)
        if self is Protocol.PUNCTUATED:
            return "".join(character for character in text if "!" <= character <= "~")
        text = "".join(character for character in text if character in _ALPHANUMERIC)
        return text.lower() if self is Protocol.FOLDED else text

    def skip_reason(self, label: str) -> str | None:
        """Why the protocol leaves out a sample with this label, if it does."""
        if self is Protocol.EXACT:
            return None
        if len(_ascii(label)) > MAX_LABEL_LENGTH:
            return f"label longer than {MAX_LABEL_LENGTH} characters"
        if not self.normalise(label):
            return f"label empty in charset {self.value}"
        return None

    def matches(self, label: str, prediction: str) -> bool:
        return self.normalise(label) == self.normalise(prediction)


def _ascii(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", "".join(text.split()))
    return decomposed.encode("ascii", "ignore").decode()

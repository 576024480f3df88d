"""What every dataset layout yields."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Sample:
    image: Path | bytes  # not yet opened: a bad image must not end the dataset
    label: str
    origin: str  # the file, with the line or row


@dataclass(frozen=True, slots=True)
class Drawn:
    """A rendered crop, ready to be written."""

    png: bytes
    label: str
    boxes: list[list[float]]  # for each character: left, top, right, bottom

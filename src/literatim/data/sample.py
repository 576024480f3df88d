"""What every dataset layout yields."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Sample:
    image: Path | bytes  # not yet opened: a bad image must not end the dataset
    label: str
    origin: str  # the file, with the line or row

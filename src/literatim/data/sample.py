"""What every dataset layout yields."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from literatim.errors import DataError, ImageError
from literatim.imaging.ribbons import Point
from literatim.text.omissions import NONE, Omissions

_SERVED = re.compile(r"(?:https?://[^/]+)?/data/local-files/?\?d=(.+)")  # by Label Studio


class NoLabelsError(DataError):
    """A file that holds no labels at all. In a folder it is passed over, as a README would be."""


class OtherContentError(NoLabelsError):
    """A file that looks like labels of crops, and is not. In a folder, a warning names it."""

    @classmethod
    def results(cls, origin: str | Path) -> "OtherContentError":
        return cls(
            f"{origin}: this is the output of literatim, which is never taken for labels. "
            "Once you have checked its texts, delete its confidence and literal columns"
        )


@dataclass(frozen=True, slots=True)
class Region:
    """A word or a line in a whole image."""

    polygon: tuple[Point, ...]
    text: str | None  # None where the labels give only its place
    ignore: bool = False  # it is illegible, and counts neither as text nor as ground


@dataclass(frozen=True, slots=True)
class Sample:
    """A crop with its label, or a whole image with its regions."""

    image: Path | bytes  # not yet opened: a bad image must not end the dataset
    label: str
    origin: str  # the file, with the line or row
    omissions: Omissions = NONE  # what the label leaves out
    regions: tuple[Region, ...] | None = None
    dataset: Path = Path()  # that yielded it

    @classmethod
    def listed(cls, labels: Path, place: int | str, image: str, label: str) -> "Sample":
        """Build the sample of a row in a label file.

        The image's path starts at the label file's folder, or at `images` in it (docTR).
        """
        name = image.strip().replace("\\", "/")
        names = [name]
        if served := _SERVED.fullmatch(name):  # from a root that the export does not name
            parts = unquote(served[1]).split("/")
            names = ["/".join(parts[at:]) for at in range(len(parts))]
        places = [labels.parent / folder / each for each in names for folder in ("", "images")]
        found = next(filter(os.path.exists, places), places[0])  # pathlib raises on odd names
        return cls(found, label, f"{labels}:{place}")

    @property
    def transcript(self) -> str:
        """The texts of its legible regions, one on each line."""
        return "\n".join(r.text for r in self.regions or () if r.text and not r.ignore)

    @property
    def name(self) -> str:
        """What a message calls its image."""
        if isinstance(self.image, bytes) or str(self.image) == self.origin:
            return self.origin
        return f"{self.origin}: {self.image}"

    def content(self) -> bytes:
        try:
            return self.image if isinstance(self.image, bytes) else self.image.read_bytes()
        except (OSError, ValueError) as error:
            raise ImageError(f"{self.name}: {getattr(error, 'strerror', error)}") from None


@dataclass(frozen=True, slots=True)
class Record:
    """A sample that is ready to be written."""

    content: bytes  # of an image file
    label: str
    boxes: list[list[float]] | None = None  # for each character: left, top, right, bottom
    regions: tuple[Region, ...] | None = None

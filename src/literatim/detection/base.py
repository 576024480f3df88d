"""What reading asks of a detector."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from PIL import Image

from literatim._util.threads import SERIAL, Executor
from literatim.imaging.ribbons import Ribbon

MAX_REGIONS = 5000  # of one image; the largest are kept


class Kind(Enum):
    LINE = auto()  # a detector found it
    MARKS = auto()  # ink that the detector passed over
    INITIAL = auto()  # a drop cap
    BULLET = auto()  # a lone mark that its shape tells better than a recogniser
    DASH = auto()
    QUOTES = auto()  # three of them
    APOSTROPHES = auto()


@dataclass(frozen=True)
class Detection:
    """A region that seems to hold a line of text, with the margin that a recogniser likes."""

    ribbon: Ribbon
    score: float  # the detector's certainty, from 0 to 1
    kind: Kind = Kind.LINE
    parts: tuple[Ribbon, ...] = ()  # if only these are cut out, and set side by side
    is_faint: bool = False  # far paler than the text of its page


class Detector(Protocol):
    def find(self, image: Image.Image, executor: Executor = SERIAL) -> list[Detection]: ...

"""What reading asks of a detector."""

from dataclasses import dataclass
from typing import Protocol

from PIL import Image

from literatim._util.threads import SERIAL, Executor
from literatim.imaging.ribbons import Ribbon

MAX_REGIONS = 5000  # of one image; the largest are kept


@dataclass(frozen=True)
class Detection:
    """A region that seems to hold a line of text, with the margin that a recogniser likes."""

    ribbon: Ribbon
    score: float  # the detector's certainty, from 0 to 1


class Detector(Protocol):
    def find(self, image: Image.Image, executor: Executor = SERIAL) -> list[Detection]: ...

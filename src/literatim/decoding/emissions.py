"""What a CTC network saw of one crop."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.text.charset import Charset

Probs: TypeAlias = NDArray[np.float32]  # (frames, classes)


@dataclass(frozen=True)
class Emissions:
    """The probability of each class in each frame, and where the frames lie in the image."""

    probs: Probs  # the rows of text, end to end
    charset: Charset
    row_length: int  # frames
    left: float  # the stretch of the image that a row's frames cover
    right: float

"""What a crop's ink shows that its reading may not: a stroke through a word, or a raised end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.morphology import dilated, eroded, runs
from literatim.recognition.crops import RecognisedCrop

_STROKE = 14  # half the pixels of the network's input that a stroke runs on for, at least
_RAISED = 0.33  # of a word's height, by which a raised character's foot stands above the others'


@dataclass(frozen=True)
class Shapes:
    """For each column of the network's input."""

    tops: NDArray[np.uint8]
    bottoms: NDArray[np.uint8]  # 0 where there is no ink
    is_struck: NDArray[np.bool_]
    left: float  # the stretch of the crop that the columns cover
    right: float

    @classmethod
    def of(cls, crop: RecognisedCrop) -> "Shapes | None":
        """Only clean print has shapes that can be trusted."""
        if crop.thumbnail is None or any(char.row for char in crop.reading.chars[-1:]):
            return None
        grey = crop.thumbnail[:, :, 1]
        away = np.abs(grey.astype(np.int16) - int(np.median(grey[:, ::3])))
        contrast = away.max()
        if (away < 0.08 * contrast).mean() < 0.45:
            return None
        is_ink, height = away > 0.35 * contrast, len(grey)
        tops = is_ink.argmax(axis=0).astype(np.uint8)
        bottoms = ((height - is_ink[::-1].argmax(axis=0)) * is_ink.any(axis=0)).astype(np.uint8)
        return cls(tops, bottoms, _strokes(away > 0.25 * contrast), crop.box[0], crop.box[2])

    def are_struck(self, left: float, right: float) -> bool:
        own = self.is_struck[self._columns(left, right)]
        return bool(len(own) and own.mean() > 0.8)

    def end_raised(self, left: float, right: float) -> bool:
        """Whether the last mark of a word is as large as a small digit, and stands high."""
        columns = self._columns(left, right, reach=5)
        tops, bottoms = self.tops[columns], self.bottoms[columns]
        marks = [(int(tops[a:b].min()), int(bottoms[a:b].max())) for a, b in runs(bottoms > 0)]
        if len(marks) < 2:
            return False
        (top, bottom), baseline = (
            marks[-1],
            float(np.median([each[1] for each in marks[:-1] if each[1] > marks[-1][1] + 2] or [0])),
        )
        height = baseline - min(each[0] for each in marks)
        return baseline - bottom > _RAISED * height and bottom - top > 0.42 * height > 0

    def _columns(self, left: float, right: float, reach: int = 0) -> slice:
        scale = len(self.tops) / (self.right - self.left)
        start, end = (max(round((x - self.left) * scale), 0) for x in (left, right))
        return slice(start, end + reach)


def _strokes(is_ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Find the long, thin, level strokes that have letters both above and below them."""
    found = np.zeros(is_ink.shape[1], np.bool_)
    is_long = dilated(eroded(is_ink, _STROKE, 1), _STROKE, 1)
    for row in np.flatnonzero(is_long[7:-7].any(axis=1)) + 7:
        for start, end in runs(is_long[row]).tolist():
            over, under = (is_ink[row + step, start:end] for step in (-4, 4))
            # Through a word, a stroke is the only thing between two letters, and is thin there.
            near = is_ink[max(row - 6, 0) : row + 7, start:end].sum(axis=0)
            if len(runs(near <= 3)) < 2:
                continue
            if all(0.1 < side.mean() < 0.75 and len(runs(side)) > 1 for side in (over, under)):
                found[start:end] = True
    return found

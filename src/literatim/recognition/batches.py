"""Groups a network's inputs into batches that need no padding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from literatim.imaging.load import Pixels

_BATCH_COLUMNS = 1024  # pixels of width in one run; more would fall out of the processor's cache


def batches_of_one_width(
    inputs: Sequence[Pixels], columns: int = _BATCH_COLUMNS
) -> Iterator[list[int]]:
    """Yield the numbers of the inputs in each batch."""
    by_width = defaultdict(list)
    for number, pixels in enumerate(inputs):
        by_width[pixels.shape[1]].append(number)
    for width, numbers in by_width.items():
        size = max(columns // width, 1)
        for start in range(0, len(numbers), size):
            yield numbers[start : start + size]

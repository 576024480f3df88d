"""Groups a stream of pages into the chunks that threads and processes take."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from PIL import Image

from literatim.imaging.pages import PageSource

# From these sizes on, an image ends its chunk, and is not held until others have come.
LARGE_PIXELS, _LARGE_BYTES = 150_000, 60_000
PAGE_COST = 40  # crops; about what a small photo takes
_FIRST_CHUNKS = (8, 8, 16, 32)  # a short list is shared too, and answers come early


class Chunk(NamedTuple):
    sources: list[PageSource]
    cost: int  # in crops


def chunks_of(
    sources: Iterable[PageSource], usual: int, is_page: Callable[[PageSource], bool]
) -> Iterator[Chunk]:
    sizes = itertools.chain(_FIRST_CHUNKS, itertools.repeat(usual))
    chunk, size = list[PageSource](), next(sizes)
    for source in sources:
        chunk.append(source)
        is_large = is_page(source) or _is_large(source)
        if len(chunk) == size or is_large:
            yield Chunk(chunk, len(chunk) + is_large * PAGE_COST)
            chunk, size = [], next(sizes)
    if chunk:
        yield Chunk(chunk, len(chunk))


def costing(chunks: Iterator[Chunk], least: int) -> tuple[bool, Iterator[Chunk]]:
    """Look ahead to see whether the chunks cost at least so much. Gives them all back."""
    seen, cost = list[Chunk](), 0
    while cost < least and (chunk := next(chunks, None)):
        seen.append(chunk)
        cost += chunk.cost
    return cost >= least, itertools.chain((seen.pop(0) for _ in range(len(seen))), chunks)


def _is_large(page: PageSource) -> bool:
    source = page.source
    if isinstance(source, Image.Image):
        return source.width * source.height > LARGE_PIXELS
    if isinstance(source, str | os.PathLike):
        return os.path.isfile(source) and os.path.getsize(source) > _LARGE_BYTES  # noqa: PTH113, PTH202
    return isinstance(source, bytes) and len(source) > _LARGE_BYTES

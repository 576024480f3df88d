"""The pages of a PDF or a TIFF, one at a time. Any other image is one page."""

import contextlib
import io
import itertools
import math
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageSequence

from literatim.errors import ImageError, PdfError, SeveralPagesError, missing_extra
from literatim.imaging.load import (
    ImageSource,
    describe,
    explained,
    is_thumbnail,
    load_image,
    open_file,
)

PDF_DPI = 200
_MAX_PDF_PIXELS = 50_000_000  # a larger page is drawn at a lower resolution
_PDFIUM = threading.RLock()  # it can't be used from two threads at once


def pages_of(
    source: ImageSource, name: str | None = None, first: int = 1
) -> Iterator[Image.Image | ImageError]:
    """Yield each page from `first` on, or the error that it gives. A bad one ends no others."""
    name, source = name or describe(source), rereadable(source)
    try:
        yield from [load_image(source, name)][first - 1 :]
    except SeveralPagesError as error:
        try:
            yield from (_of_pdf if isinstance(error, PdfError) else _of_tiff)(source, name, first)
        except ImageError as failure:
            yield failure
    except ImageError as error:
        yield error


def count_pages(content: bytes, name: str) -> int:
    if not has_pages(content):
        return 1
    if content.startswith(b"%PDF"):
        with _opened_pdf(content, name) as document:
            return len(document)
    with explained(content, name), open_file(content) as file:
        return sum(not is_thumbnail(page) for page in ImageSequence.Iterator(file))


def has_pages(source: str | bytes) -> bool:
    """Whether a file is a PDF, or a TIFF of several pages, by its header."""
    try:
        with explained(source, None), open_file(source) as image:
            return image.format == "TIFF" and getattr(image, "is_animated", False)
    except ImageError as error:
        return isinstance(error, SeveralPagesError)


def rereadable(source: ImageSource) -> ImageSource:
    """Read a pipe or an open file into bytes. If that fails, loading it will say why."""
    with contextlib.suppress(OSError, ValueError):
        if isinstance(source, str | os.PathLike) and not os.path.isfile(source):  # noqa: PTH113
            return Path(source).read_bytes()
        if hasattr(source, "read") and not isinstance(source, io.TextIOBase):
            return source.read()
    return bytes(source) if isinstance(source, bytearray | memoryview) else source


def _of_tiff(source: Any, name: str, first: int) -> Iterator[Image.Image | ImageError]:
    with explained(source, name), open_file(source) as file:
        pages = itertools.filterfalse(is_thumbnail, ImageSequence.Iterator(file))
        for number, page in itertools.islice(enumerate(pages, 1), first - 1, None):
            try:
                yield load_image(page, f"{name}: page {number}").copy()
            except ImageError as error:
                yield error


def _of_pdf(source: Any, name: str, first: int) -> Iterator[Image.Image | ImageError]:
    with _opened_pdf(source, name) as document:
        count = len(document)
    for number in range(first, count + 1):
        try:
            # It is opened anew for each page, since PDFium keeps every image that it has drawn.
            with _opened_pdf(source, f"{name}: page {number}") as document:
                page = document[number - 1]
                scale = min(PDF_DPI / 72, math.sqrt(_MAX_PDF_PIXELS / math.prod(page.get_size())))
                with contextlib.closing(page.render(scale)) as bitmap:
                    image = bitmap.to_pil().convert("RGB")
        except ImageError as error:
            yield error
        else:
            yield image


@contextlib.contextmanager
def _opened_pdf(source: Any, name: str) -> Iterator[Any]:
    try:
        import pypdfium2
    except ModuleNotFoundError as error:
        raise ImageError(f"{name}: {missing_extra('reading a PDF', 'pdf', error)}") from None
    given = source if isinstance(source, bytes) else Path(source)
    with _PDFIUM, explained(source, name), contextlib.closing(pypdfium2.PdfDocument(given)) as pdf:
        pdf.init_forms()  # or what was typed into a form is not drawn
        yield pdf

"""Draws the pages of a PDF, with PDFium."""

import contextlib
import math
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image

from literatim.errors import ImageError, missing_extra
from literatim.imaging.load import explained

File: TypeAlias = str | bytes | os.PathLike[str]

MAGIC = b"%PDF"
DPI = 200
_MAX_PIXELS = 50_000_000  # a larger page is drawn at a lower resolution
_PDFIUM = threading.RLock()  # it can't be used from two threads at once


def count_pages(file: File, name: str) -> int:
    with _opened(file, name) as document:
        return len(document)


def render(file: File, index: int, name: str) -> tuple[Image.Image, float]:
    """Draw a page. Returns it with its resolution."""
    # The file is opened anew for each page, since PDFium keeps every image that it has drawn.
    with _opened(file, name) as document:
        page = document[index]
        scale = min(DPI / 72, math.sqrt(_MAX_PIXELS / math.prod(page.get_size())))
        with contextlib.closing(page.render(scale)) as bitmap:
            return bitmap.to_pil().convert("RGB"), round(72 * scale, 2)


@contextlib.contextmanager
def _opened(file: File, name: str) -> Iterator[Any]:
    try:
        import pypdfium2
    except ModuleNotFoundError as error:
        raise ImageError(f"{name}: {missing_extra('reading a PDF', 'pdf', error)}") from None
    given = file if isinstance(file, bytes) else Path(file)
    with _PDFIUM, explained(file, name), contextlib.closing(pypdfium2.PdfDocument(given)) as pdf:
        pdf.init_forms()  # or what was typed into a form is not drawn
        yield pdf

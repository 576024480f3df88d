"""Draws the pages of a PDF, with PDFium."""

import contextlib
import itertools
import math
import os
import statistics
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image

from literatim.errors import ImageError, missing_extra
from literatim.imaging.load import explained

File: TypeAlias = str | bytes | os.PathLike[str]

MAGIC = b"%PDF"
DPI = 200.0  # that polygons refer to, and that an ordinary page is drawn at
_MAX_PIXELS = 50_000_000  # a larger page is drawn at a lower resolution
_SMALL_PAGE, _LARGE_PAGE = 4_000_000, 16_000_000  # pixels, between which a scan keeps its own
_SCAN_SHARE = 0.2  # of the page, that an image must cover to be taken for a scan
_MIN_EM = 14  # pixels, that the page's small type should have
_MAX_OBJECTS = 2000  # that are looked at
_PDFIUM = threading.RLock()  # it can't be used from two threads at once


def count_pages(file: File, name: str) -> int:
    with _opened(file, name) as document:
        return len(document)


def render(file: File, index: int, name: str) -> tuple[Image.Image, float]:
    """Draw a page at a resolution that suits it. Returns it with that resolution."""
    # The file is opened anew for each page, since PDFium keeps every image that it has drawn.
    with _opened(file, name) as document:
        page = document[index]
        dpi = _suitable_dpi(page)
        with contextlib.closing(page.render(dpi / 72)) as bitmap:
            return bitmap.to_pil().convert("RGB"), dpi


def _suitable_dpi(page: Any) -> float:
    """`DPI`; more for a finer scan or for tiny type; and less for a huge, coarse scan."""
    import pypdfium2.raw as pdfium

    square_inches = math.prod(page.get_size()) / 72**2
    scans, sizes, is_only_images = [], [], True
    for each in itertools.islice(page.get_objects(), _MAX_OBJECTS):
        is_only_images &= each.type in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM)
        if each.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            pixels, covered = math.prod(each.get_px_size()), _area_of(each) / 72**2
            if covered > _SCAN_SHARE * square_inches:
                scans.append(math.sqrt(pixels / covered))
        elif each.type == pdfium.FPDF_PAGEOBJ_TEXT:
            sizes.append(abs(each.get_font_size()) * math.sqrt(_area_of(each)))

    def dpi_for(pixels: float) -> float:
        return math.sqrt(pixels / square_inches)

    smallest = statistics.quantiles(sizes, n=10)[0] if len(sizes) > 1 else math.inf
    wanted = max([*scans, 72 * _MIN_EM / max(smallest, 1)])
    least = min(DPI, dpi_for(_SMALL_PAGE)) if scans and is_only_images else DPI
    finer = min(wanted, dpi_for(_LARGE_PAGE)) if wanted > 1.1 * DPI or least < DPI else least
    return round(min(max(finer, least), dpi_for(_MAX_PIXELS)), 2)


def _area_of(thing: Any) -> float:
    """The area on the page, in square points, of the unit square of an image or a text."""
    a, b, c, d, *_ = thing.get_matrix().get()
    return abs(a * d - b * c) * (_area_of(thing.container) if thing.container else 1)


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

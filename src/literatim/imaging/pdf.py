"""Draws the pages of a PDF, with PDFium."""

import contextlib
import io
import itertools
import math
import os
import statistics
import threading
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from PIL import Image

from literatim.errors import ImageError, missing_extra
from literatim.imaging.load import explained
from literatim.imaging.paging import Paging
from literatim.imaging.pdf_damage import is_damaged

File: TypeAlias = str | bytes | os.PathLike[str]

DPI = 200.0  # that polygons refer to, and that an ordinary page is drawn at
MAX_PIXELS = 50_000_000  # a larger page is drawn at a lower resolution
_SMALL_PAGE, _LARGE_PAGE = 4_000_000, 16_000_000  # pixels, between which a scan keeps its own
_SCAN_SHARE = 0.2  # of the page, that an image must cover to be taken for a scan
_IMAGE_SHARE = 0.02  # from which an image must not be damaged
_MIN_EM = 14  # pixels, that the page's small type should have
_STAMP, _FULL_PAGE = 200, 1500  # characters of a page's own text
_MAX_OBJECTS = 2000  # that are looked at
_PDFIUM = threading.RLock()  # it can't be used from two threads at once


def units_of_pages(file: File, name: str, password: str | None) -> list[float]:
    """For each page, the points in one of its units. That is /UserUnit, which PDFium ignores."""
    with _opened(file, name, password) as document, _parsed(file, document, password) as pages:
        stated = [page.get("/UserUnit") for page in pages] or [None] * len(document)
    return [float(u) if isinstance(u, int | Decimal) and u > 0 else 1.0 for u in stated]


def render(
    file: File, index: int, name: str, paging: Paging, unit: float
) -> tuple[Image.Image, float]:
    """Draw a page at the resolution that is asked for, or that suits it. Returns both."""
    # The file is opened anew for each page, since PDFium keeps every image that it has drawn.
    with _opened(file, name, paging.password) as document:
        page = document[index]
        things = list(itertools.islice(page.get_objects(), _MAX_OBJECTS))
        parsed = partial(_parsed_page, file, document, paging.password, index)
        if any(is_damaged(each, parsed) for each in things if _is_a_large_image(each, page)):
            raise ValueError("an image on it is damaged")
        square_inches = math.prod(page.get_size()) * (unit / 72) ** 2
        dpi = paging.dpi or _suitable_dpi(things, square_inches, unit)
        dpi = round(min(dpi, math.sqrt(MAX_PIXELS / square_inches)), 2)
        with contextlib.closing(page.render(dpi * unit / 72)) as bitmap:
            image = bitmap.to_pil()  # an RGB one is a copy already, and outlives the bitmap
            return image if image.mode == "RGB" else image.convert("RGB"), dpi


class OwnText(NamedTuple):
    """The text that a page holds already, and how the page is shown."""

    is_whole: bool  # it surely stands for all the ink, so the page needs no reading
    places: list[tuple[float, float, float, float]]  # of its characters, unless it is whole
    box: tuple[float, float, float, float]  # left, bottom, right and top
    rotation: int  # clockwise


def own_text(file: File, index: int, name: str, password: str | None) -> OwnText:
    """A scan may bear text of its own, such as a watermark or an archive's notice."""
    with _opened(file, name, password) as document:
        page = document[index]
        text, box = page.get_textpage(), page.get_bbox()
        count = len("".join(text.get_text_bounded().split()))
        things = itertools.islice(page.get_objects(), _MAX_OBJECTS)
        has_pictures = any(_is_a_large_image(thing, page) for thing in things)
        is_whole = count >= (_FULL_PAGE if has_pictures else _STAMP)
        characters = range(0 if is_whole else min(text.count_chars(), 4 * _FULL_PAGE))
        places = [text.get_charbox(at) for at in characters if text.get_text_range(at, 1).strip()]
        return OwnText(is_whole, places, box, page.get_rotation())


def _is_a_large_image(thing: Any, page: Any) -> bool:
    import pypdfium2

    is_an_image = isinstance(thing, pypdfium2.PdfImage)
    return is_an_image and _area_of(thing) > _IMAGE_SHARE * math.prod(page.get_size())


def _suitable_dpi(things: Sequence[Any], square_inches: float, unit: float) -> float:
    """`DPI`; more for a finer scan or for tiny type; and less for a huge, coarse scan."""
    import pypdfium2.raw as pdfium

    scans, sizes, is_only_images = [], [], True
    for each in things:
        is_only_images &= each.type in (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM)
        if each.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            pixels, covered = math.prod(each.get_px_size()), _area_of(each) * (unit / 72) ** 2
            if covered > _SCAN_SHARE * square_inches:
                scans.append(math.sqrt(pixels / covered))
        elif each.type == pdfium.FPDF_PAGEOBJ_TEXT:
            sizes.append(abs(each.get_font_size()) * math.sqrt(_area_of(each)) * unit)

    def dpi_for(pixels: float) -> float:
        return math.sqrt(pixels / square_inches)

    smallest = statistics.quantiles(sizes, n=10)[0] if len(sizes) > 1 else math.inf
    wanted = max([*scans, 72 * _MIN_EM / max(smallest, 1)])
    least = min(DPI, dpi_for(_SMALL_PAGE)) if scans and is_only_images else DPI
    finer = min(wanted, dpi_for(_LARGE_PAGE)) if wanted > 1.1 * DPI or least < DPI else least
    return max(finer, least)


def _area_of(thing: Any) -> float:
    """The area on the page, in square points, of the unit square of an image or a text."""
    a, b, c, d, *_ = thing.get_matrix().get()
    return abs(a * d - b * c) * (_area_of(thing.container) if thing.container else 1)


@contextlib.contextmanager
def _opened(file: File, name: str, password: str | None) -> Iterator[Any]:
    try:
        import pikepdf  # noqa: F401 (so that the message comes now)
        import pypdfium2
    except ModuleNotFoundError as error:
        raise ImageError(f"{name}: {missing_extra('reading a PDF', 'pdf', error)}") from None
    given = file if isinstance(file, bytes) else Path(file)
    with _PDFIUM, explained(file, name):
        try:
            document = pypdfium2.PdfDocument(given, password)
        except pypdfium2.PdfiumError as error:
            raise ValueError(_cause_of(error.err_code, password)) from None
        with contextlib.closing(document):
            document.init_forms()  # or what was typed into a form is not drawn
            yield document


@contextlib.contextmanager
def _parsed(file: File, document: Any, password: str | None) -> Iterator[Sequence[Any]]:
    """Yield the pages as pikepdf has them; or none, for a damaged file that only PDFium opens."""
    import pikepdf
    import pypdfium2.raw as pdfium

    given = io.BytesIO(file) if isinstance(file, bytes) else Path(file)
    is_locked = pdfium.FPDF_GetSecurityHandlerRevision(document) >= 0
    try:
        parsed = pikepdf.open(given, password=(password or "") * is_locked)
    except (pikepdf.PdfError, pikepdf.PasswordError):
        parsed = pikepdf.new()
    with parsed:
        yield list(parsed.pages) if len(parsed.pages) == len(document) else []


@contextlib.contextmanager
def _parsed_page(file: File, document: Any, password: str | None, index: int) -> Iterator[Any]:
    with _parsed(file, document, password) as pages:
        yield pages[index].obj if pages else None


def _cause_of(code: int | None, password: str | None) -> str:
    import pypdfium2.raw as pdfium

    if code == pdfium.FPDF_ERR_PASSWORD:
        return "the password is wrong" if password else "it needs a password"
    return "the PDF has no pages, or is damaged"

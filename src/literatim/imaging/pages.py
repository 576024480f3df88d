"""Expands any input into its pages: those of a PDF or a TIFF, or else the one image."""

import contextlib
import io
import itertools
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageSequence

from literatim.errors import ImageError
from literatim.imaging import pdf
from literatim.imaging.load import (
    HEAD,
    MAX_PIXELS,
    ImageSource,
    describe,
    explained,
    is_pdf,
    is_thumbnail,
    load_image,
    open_file,
)
from literatim.imaging.paging import Paging

_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_AS_IT_IS = Paging()
_COPIED = 50_000_000  # bytes; a larger file may yet be refused by its header
_LEAST_DPI = 100  # a lower one is an editor's default, and says nothing of the image


@dataclass(frozen=True)
class PageSource:
    """One page of an input, not yet decoded. A page that is known to be bad holds its error."""

    source: ImageSource | ImageError
    name: str
    number: int = 1
    frame: int | None = None  # its place in a PDF or a TIFF of several pages, from 0
    is_pdf: bool = False
    paging: Paging = _AS_IT_IS
    unit: float = 1  # points in each of a PDF page's own units

    @property
    def is_in_document(self) -> bool:
        return self.frame is not None


@dataclass(frozen=True)
class PageImage:
    """One page, decoded."""

    image: Image.Image
    name: str = ""
    number: int = 1
    dpi: float | None = None
    is_in_document: bool = False
    zoom: float = 1  # pixels of `image` for each one at `dpi`, which is what polygons refer to

    @property
    def size(self) -> tuple[int, int]:
        """In the pixels that polygons refer to."""
        width, height = (max(round(side / self.zoom), 1) for side in self.image.size)
        return width, height

    def for_polygons(self) -> Image.Image:
        """The image at that size."""
        return self.image if self.zoom == 1 else self.image.resize(self.size, reducing_gap=2)


def one_image(source: ImageSource, name: str | None = None) -> PageSource:
    """Take a source for a single image, which a document then fails to be.

    A caller may reuse an array or a path, or close an image or a file, so those are copied now.
    """
    name = name or describe(source)
    with contextlib.suppress(OSError, ValueError):  # loading it will say why
        if isinstance(source, str | os.PathLike) and 0 < Path(source).stat().st_size <= _COPIED:
            source = Path(source).read_bytes()
    if isinstance(source, str | bytes | os.PathLike):
        return PageSource(source, name)
    try:
        image = load_image(source, name)
    except ImageError as error:
        return PageSource(error, name)
    return PageSource(image.copy() if image is source else image, name)


def pages_in(
    source: ImageSource | ImageError, name: str | None = None, paging: Paging = _AS_IT_IS
) -> list[PageSource]:
    """List the pages that `paging` asks for. An input that can't be opened is one bad page."""
    pages = every_page_in(source, name, paging)
    return [p for p in pages if isinstance(p.source, ImageError) or paging.wants(p.number)]


def every_page_in(
    source: ImageSource | ImageError, name: str | None, paging: Paging
) -> list[PageSource]:
    """List the other pages too."""
    name = name or describe(source)
    try:
        pages = _all_pages(source, name, paging)
    except ImageError as error:
        return [PageSource(error, name)]
    if number := paging.first_beyond(len(pages)):
        problem = f"{name}: there is no page {number}; the last is {len(pages)}"
        return [PageSource(ImageError(problem), name)]
    return pages


def _all_pages(source: ImageSource | ImageError, name: str, paging: Paging) -> list[PageSource]:
    if isinstance(source, ImageError):
        raise source
    source = _rereadable(source)
    if not isinstance(source, str | bytes | os.PathLike):
        return [replace(one_image(source, name), paging=paging)]
    if not (head := _head(source)):
        load_image(source, name)  # which says why nothing could be read
    whole = PageSource(source, name, paging=paging)
    if is_pdf(head):
        units = enumerate(pdf.units_of_pages(source, name, paging.password))
        return [replace(whole, number=n + 1, frame=n, is_pdf=True, unit=unit) for n, unit in units]
    frames = _frames(source, head, name)
    pages = [replace(whole, number=n, frame=frame) for n, frame in enumerate(frames, 1)]
    return pages if len(pages) > 1 else [whole]


def pixels_on(content: bytes, first: int, last: int) -> int:
    """Count the pixels of the largest of these pages, from the headers alone.

    A PDF's page is drawn within a limit.
    """
    if is_pdf(content):
        return pdf.MAX_PIXELS
    with explained(content, "image"):
        try:
            file = open_file(content)
        except Image.DecompressionBombError:
            return MAX_PIXELS + 1
        if file.format != "TIFF":
            return math.prod(file.size)
        sizes = (each.size for each in ImageSequence.Iterator(file) if not is_thumbnail(each))
        return max(map(math.prod, itertools.islice(sizes, first - 1, last)), default=0)


def may_have_pages(content: bytes) -> bool:
    """Whether a file is a PDF or a TIFF, by its first bytes."""
    return is_pdf(content) or content.startswith(_TIFF_MAGIC)


def is_document(source: str | bytes) -> bool:
    """Whether a file is a PDF, or a TIFF of several pages."""
    with contextlib.suppress(ImageError):
        return is_pdf(head := _head(source)) or len(_frames(source, head, "")) > 1
    return False


def load_page(page: PageSource, keep_grey: bool = False) -> PageImage:
    """Decode a page, or raise `ImageError`."""
    source, name = page.source, f"{page.name}: page {page.number}"
    if isinstance(source, ImageError):
        raise source
    if page.frame is None:
        image = load_image(source, page.name, keep_grey)
        return PageImage(image, page.name, page.number, page.paging.dpi or _dpi_of(image))
    assert isinstance(source, str | bytes | os.PathLike)
    if page.is_pdf:
        image, drawn = pdf.render(source, page.frame, name, page.paging, page.unit)
        dpi = page.paging.dpi or pdf.DPI
        image = load_image(image, name, keep_grey)
        return PageImage(image, page.name, page.number, dpi, True, drawn / dpi)
    with explained(source, name), open_file(source) as file:
        file.seek(page.frame)
        frame = file.copy()
        frame.getexif().update(file.getexif())
    image = load_image(frame, name, keep_grey)
    return PageImage(image, page.name, page.number, page.paging.dpi or _dpi_of(frame), True)


def stated_dpi(image: Image.Image) -> tuple[float, float] | None:
    """The resolution across and down, if the file states one that can be believed."""
    across, down = (float(each) for each in image.info.get("dpi", (0, 0)))
    is_known = _LEAST_DPI <= max(across, down) < 3 * min(across, down)
    return (float(round(across)), float(round(down))) if is_known else None


def _dpi_of(image: Image.Image) -> float | None:
    dpi = stated_dpi(image)
    return dpi[0] if dpi and math.isclose(*dpi, rel_tol=0.01) else None


def _head(source: str | bytes | os.PathLike[str]) -> bytes:
    """A file's first bytes. If it can't be read, loading it will say why."""
    if isinstance(source, bytes):
        return source[:HEAD]
    if not os.path.isfile(source):  # noqa: PTH113 (pathlib raises on odd names)
        return b""
    with contextlib.suppress(OSError), Path(source).open("rb", buffering=0) as file:
        return file.read(HEAD)
    return b""


def _frames(source: str | bytes | os.PathLike[str], head: bytes, name: str) -> list[int]:
    """The frames of a TIFF that are pages. Any other file has none."""
    if not head.startswith(_TIFF_MAGIC):
        return []
    with explained(source, name), open_file(source) as file:
        return [
            at for at, each in enumerate(ImageSequence.Iterator(file)) if not is_thumbnail(each)
        ]


def _rereadable(source: ImageSource) -> ImageSource:
    """Read a pipe or an open file into bytes. If that fails, loading it will say why."""
    with contextlib.suppress(OSError, ValueError):
        if isinstance(source, str | os.PathLike) and not os.path.isfile(source):  # noqa: PTH113
            return Path(source).read_bytes()
        if hasattr(source, "read") and not isinstance(source, io.TextIOBase):
            return source.read()
    return bytes(source) if isinstance(source, bytearray | memoryview) else source

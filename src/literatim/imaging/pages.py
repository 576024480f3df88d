"""Expands any input into its pages: those of a PDF or a TIFF, or else the one image."""

import contextlib
import io
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageSequence

from literatim.errors import ImageError
from literatim.imaging import pdf
from literatim.imaging.load import (
    ImageSource,
    describe,
    explained,
    is_thumbnail,
    load_image,
    open_file,
)

_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_LEAST_DPI = 100  # a lower one is an editor's default, and says nothing of the image


@dataclass(frozen=True)
class PageSource:
    """One page of an input, not yet decoded. A page that is known to be bad holds its error."""

    source: ImageSource | ImageError
    name: str
    number: int = 1
    frame: int | None = None  # its place in a PDF or a TIFF of several pages, from 0
    is_pdf: bool = False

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

    A caller may reuse an array, or close an image or a file, so those are copied now.
    """
    name = name or describe(source)
    if isinstance(source, str | bytes | os.PathLike):
        return PageSource(source, name)
    try:
        image = load_image(source, name)
    except ImageError as error:
        return PageSource(error, name)
    return PageSource(image.copy() if image is source else image, name)


def pages_in(source: ImageSource | ImageError, name: str | None = None) -> list[PageSource]:
    """List an input's pages. An input that can't be opened is one bad page."""
    name = name or describe(source)
    if isinstance(source, ImageError):
        return [PageSource(source, name)]
    source = _rereadable(source)
    if not isinstance(source, str | bytes | os.PathLike):
        return [one_image(source, name)]
    try:
        is_pdf = _head(source).startswith(pdf.MAGIC)
        frames = list(range(pdf.count_pages(source, name))) if is_pdf else _frames(source, name)
    except ImageError as error:
        return [PageSource(error, name)]
    if len(frames) < 2 and not is_pdf:
        return [PageSource(source, name)]
    whole = PageSource(source, name, is_pdf=is_pdf)
    return [replace(whole, number=n, frame=frame) for n, frame in enumerate(frames, 1)]


def is_document(source: str | bytes) -> bool:
    """Whether a file is a PDF, or a TIFF of several pages."""
    with contextlib.suppress(ImageError):
        return _head(source).startswith(pdf.MAGIC) or len(_frames(source, "")) > 1
    return False


def load_page(page: PageSource) -> PageImage:
    """Decode a page, or raise `ImageError`."""
    source, name = page.source, f"{page.name}: page {page.number}"
    if isinstance(source, ImageError):
        raise source
    if page.frame is None:
        image = load_image(source, page.name)
        return PageImage(image, page.name, page.number, _dpi_of(image))
    assert isinstance(source, str | bytes | os.PathLike)
    if page.is_pdf:
        image, dpi = pdf.render(source, page.frame, name)
        return PageImage(image, page.name, page.number, pdf.DPI, True, dpi / pdf.DPI)
    with explained(source, name), open_file(source) as file:
        file.seek(page.frame)
        frame = file.copy()
        frame.getexif().update(file.getexif())
    image = load_image(frame, name)
    return PageImage(image, page.name, page.number, _dpi_of(frame), is_in_document=True)


def _dpi_of(image: Image.Image) -> float | None:
    across, down = (float(each) for each in image.info.get("dpi", (0, 0)))
    is_known = _LEAST_DPI <= across < math.inf and math.isclose(across, down, rel_tol=0.01)
    return float(round(across)) if is_known else None


def _head(source: str | bytes | os.PathLike[str]) -> bytes:
    """A file's first bytes. If it can't be read, loading it will say why."""
    if isinstance(source, bytes):
        return source[:8]
    if not os.path.isfile(source):  # noqa: PTH113 (pathlib raises on odd names)
        return b""
    with contextlib.suppress(OSError), Path(source).open("rb", buffering=0) as file:
        return file.read(8)
    return b""


def _frames(source: str | bytes | os.PathLike[str], name: str) -> list[int]:
    """The frames of a TIFF that are pages. Any other file has none."""
    if not _head(source).startswith(_TIFF_MAGIC):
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

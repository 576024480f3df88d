"""Writes the pages of PDFs and images as one PDF, with their text laid over them."""

import contextlib
import io
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pikepdf
from pikepdf import Pdf

from literatim._util.logs import log
from literatim.errors import ImageError
from literatim.imaging import pdf as pdfs
from literatim.imaging.load import explained
from literatim.imaging.pages import PageSource
from literatim.results import Photo
from literatim.writers.pdf.font import InvisibleFont
from literatim.writers.pdf.own_text import not_held
from literatim.writers.pdf.pictures import add_picture
from literatim.writers.pdf.text_layer import add_text, pixels_to_page
from literatim.writers.runs import rows_of

Read: TypeAlias = Callable[[Iterable[PageSource]], Iterator[Photo]]

_PART_BYTES = 8_000_000  # of images, that are held before they go to the disk


class _Sheet(NamedTuple):
    source: PageSource
    own: pdfs.OwnText | None  # None for an image
    photo: Photo | None = None  # None if it was not read


def write_searchable(inputs: Iterable[Sequence[PageSource]], read: Read, out: Path) -> None:
    """Write all pages of the inputs to `out`, and read those that their `paging` asks for.

    Raises `ImageError` for the first page that can't be read or kept.
    """
    with tempfile.TemporaryDirectory(".partial", ".", out.parent) as folder:
        paths = (Path(folder, f"{number}.pdf") for number in itertools.count())
        parts, alone = list[Path](), list[str]()
        for _, sheets in itertools.groupby(_sheets(inputs, read), _Documents()):
            first = next(sheets)
            own = itertools.chain([first], sheets)  # noqa: B031
            if first.source.is_pdf:
                parts.append(next(paths))
                alone += _write_document(first.source, own, parts[-1])
            else:
                parts += _write_pictures(own, paths)
            if alone and len(parts) > 1:
                raise ImageError(f"{alone[0]}, which joining would lose; give it alone")
        _join(parts, out)


def write_text_alone(photo: Photo, dpi: tuple[float, float], out: Path) -> None:
    """Write a page that holds nothing but the invisible text."""
    pdf, box = Pdf.new(), (0, 0, 72 * photo.width / dpi[0], 72 * photo.height / dpi[1])
    page, font = pdf.add_blank_page(), InvisibleFont(pdf, "/F1")  # the name that OCRmyPDF takes
    page.MediaBox = pikepdf.Array(box)
    add_text(page, rows_of(photo.blocks), pixels_to_page(photo, box), font)
    page.contents_coalesce()
    font.finish()
    pdf.save(out)


class _Documents:
    """Gives each PDF a key of its own, and all images one."""

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, sheet: _Sheet) -> int:
        self._count += sheet.source.number == 1
        return self._count * sheet.source.is_pdf


def _sheets(inputs: Iterable[Sequence[PageSource]], read: Read) -> Iterator[_Sheet]:
    listed, to_read = itertools.tee(sheet for pages in inputs for sheet in _listed(pages))
    photos = read(sheet.source for sheet in to_read if _needs_text(sheet))
    for sheet in listed:
        yield sheet._replace(photo=next(photos)) if _needs_text(sheet) else sheet
    next(photos, None)  # raises the error of an input that `read` met while it looked ahead


def _listed(pages: Sequence[PageSource]) -> Iterator[_Sheet]:
    for page in pages:
        if isinstance(page.source, ImageError):
            raise page.source
        if page.is_pdf:
            assert isinstance(page.source, str | bytes | os.PathLike)
            where = page.source, page.number - 1, page.name, page.paging.password
            yield _Sheet(page, pdfs.own_text(*where))
        else:
            yield _Sheet(page, None)


def _needs_text(sheet: _Sheet) -> bool:
    has_text = sheet.own and sheet.own.is_whole
    return sheet.source.paging.wants(sheet.source.number) and not has_text


def _write_document(source: PageSource, sheets: Iterable[_Sheet], out: Path) -> list[str]:
    """Add to the PDF itself, which keeps its bookmarks, forms and lock.

    Returns what it has that would not survive being joined to other pages.
    """
    with _opened(source) as pdf:
        font, had_text = InvisibleFont(pdf), 0
        for sheet in sheets:
            assert sheet.own
            if sheet.source.number > len(pdf.pages):
                raise ImageError(f"{source.name}: its list of pages is damaged")
            runs = []
            if sheet.photo:
                to_page = pixels_to_page(sheet.photo, sheet.own.box, sheet.own.rotation)
                page = pdf.pages[sheet.source.number - 1]
                runs = not_held(rows_of(sheet.photo.blocks), sheet.own, page, to_page)
                add_text(page, runs, to_page, font)
            had_text += not runs and bool(sheet.own.places or sheet.own.is_whole)
        if had_text:
            log.info(
                "%s: left %d of its pages as they are, since they have text", source.name, had_text
            )
        if "/AcroForm" in pdf.Root and pdf.Root.AcroForm.get("/SigFlags"):
            log.warning("%s: its digital signature does not hold for the copy", source.name)
        font.finish()
        with explained(out, source.name):
            pdf.save(out, encryption=pdf.is_encrypted, fix_metadata_version=False)
        kinds = {
            "a lock": pdf.is_encrypted,
            "layers": "/OCProperties" in pdf.Root,
            "attachments": bool(pdf.attachments),
        }
    return [f"{source.name}: it has {kind}" for kind, has_it in kinds.items() if has_it]


def _opened(page: PageSource) -> Pdf:
    file = page.source
    assert isinstance(file, str | bytes | os.PathLike)
    given = io.BytesIO(file) if isinstance(file, bytes) else Path(file)
    with explained(file, page.name):
        with contextlib.suppress(pikepdf.PasswordError):
            return Pdf.open(given)
        return Pdf.open(given, password=page.paging.password or "")


def _write_pictures(sheets: Iterator[_Sheet], paths: Iterator[Path]) -> Iterator[Path]:
    for first in sheets:
        with Pdf.new() as pdf:
            font, held = InvisibleFont(pdf), 0
            for source, _, photo in itertools.chain([first], sheets):
                page = add_picture(pdf, source)
                if photo:
                    left, bottom, right, top = map(float, page.MediaBox.as_list())
                    to_page = pixels_to_page(photo, (left, bottom, right, top))
                    add_text(page, rows_of(photo.blocks), to_page, font)
                if (held := held + len(page.Resources.XObject.Scan.read_raw_bytes())) > _PART_BYTES:
                    break
            font.finish()
            pdf.docinfo["/Producer"] = f"literatim {metadata.version('literatim')}"
            pdf.save(path := next(paths), min_version="1.5")
        yield path


def _join(parts: Sequence[Path], out: Path) -> None:
    """A job of qpdf's copies each image from file to file, where pikepdf would hold them all."""
    if len(parts) == 1:
        shutil.move(parts[0], out)
        return
    first, *others = (str(part.absolute()) for part in parts)
    options = ["--no-warn", "--pages", ".", *others, "--"]
    pikepdf.Job(["literatim", first, *options, str(out.absolute())]).run()

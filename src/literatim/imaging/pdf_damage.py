"""Tells whether an image in a PDF is cut short. PDFium would silently draw a part of it."""

import contextlib
import io
import math
import random
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from PIL import Image

_JUNK = bytes(random.Random(0).choices(range(1, 255), k=400))
_END_OF_JPEG = b"\xff\xd9"
_BITS = (1, 2, 4, 8, 12, 16, 24, 32, 48, 64)  # that a pixel may have
_MAX_DEPTH = 4  # of forms in forms


def is_damaged(
    image: Any, parsed_page: Callable[[], contextlib.AbstractContextManager[Any]]
) -> bool:
    """`image` is PDFium's, and `parsed_page` opens its page with pikepdf."""
    import pypdfium2

    try:
        match image.get_filters(skip_simple=True):
            case ["DCTDecode"]:
                return _is_a_cut_jpeg(bytes(image.get_data(decode_simple=True)))
            case ["CCITTFaxDecode"]:
                with parsed_page() as page:
                    return page is not None and _is_a_cut_fax(bytes(image.get_data()), page)
            case [] if image.get_filters() == ["FlateDecode"]:
                return _is_a_cut_zip(bytes(image.get_data()), image.get_px_size()[1])
            case []:
                return _lacks_pixels(len(image.get_data(decode_simple=True)), *image.get_px_size())
        image.get_bitmap()
    except (OSError, zlib.error, pypdfium2.PdfiumError):
        return True
    return False


def _is_a_cut_jpeg(content: bytes) -> bool:
    def decoded(ending: bytes) -> bytes:
        with Image.open(io.BytesIO(content + ending)) as image:
            image.draft(None, (1, 1))
            return image.tobytes()

    with contextlib.suppress(OSError):
        return not decoded(b"")
    # It may lack only its end marker. Then bytes that come after it change nothing.
    return decoded(_END_OF_JPEG) != decoded(_JUNK + _END_OF_JPEG)


def _is_a_cut_fax(content: bytes, page: Any) -> bool:
    """A fax need not mark its end. If it is whole, bytes that come after it change nothing."""
    import pikepdf

    for stream in (each for each in _images_in(page) if each.read_raw_bytes() == content):
        try:
            whole = pikepdf.PdfImage(stream).as_pil_image().tobytes()
        except Exception:  # a form of it that only PDFium can decode
            return False
        stream.write(content + _JUNK, filter=stream.Filter, decode_parms=stream.get("/DecodeParms"))
        return pikepdf.PdfImage(stream).as_pil_image().tobytes() != whole
    return False


def _images_in(owner: Any, depth: int = 0) -> Iterator[Any]:
    for _, each in owner.get("/Resources", {}).get("/XObject", {}).items():
        if each.get("/Subtype") == "/Image":
            yield each
        elif depth < _MAX_DEPTH:
            yield from _images_in(each, depth + 1)


def _is_a_cut_zip(content: bytes, rows: int) -> bool:
    """Whether a stream ends within a row. Its checksum may be missing."""
    stream, size = zlib.decompressobj(), 0
    while content and not stream.eof:
        size += len(stream.decompress(content, 1 << 22))
        content = stream.unconsumed_tail
    return not stream.eof and (not size or (size + len(stream.flush())) % rows > 0)


def _lacks_pixels(size: int, width: int, rows: int) -> bool:
    sizes = (rows * math.ceil(width * bits / 8) for bits in _BITS)
    return not any(whole <= size <= 1.02 * whole + 16 for whole in sizes)

"""The one image loader: a path, bytes, a PIL image or an array becomes an upright RGB image."""

import contextlib
import io
import itertools
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from literatim.errors import ImageError, missing_extra
from literatim.imaging.colour import to_grey_or_rgb, to_rgb

Pixels: TypeAlias = NDArray[np.uint8]
ImageSource: TypeAlias = (
    str | os.PathLike[str] | bytes | Image.Image | NDArray[np.generic] | BinaryIO
)

MAX_PIXELS = 100_000_000
MAX_ASPECT = 200
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
HEAD = 1024  # bytes, by which a file's kind is told
_IMAGE_MAGIC = (b"\xff\xd8", b"\x89PNG", b"II", b"MM", b"GIF8", b"RIFF", b"BM", b"\0\0\0")
_VIDEO = re.compile(
    rb"....ftyp(isom|iso\d|mp4\d|qt  |M4V |3gp|avc1)|RIFF....AVI |\x1aE\xdf\xa3", re.S
)
_ONE_PICTURE = ("MPO", "HEIF", "PSD", "ICO")  # their further frames are views, layers or sizes
_REDUCED = 1  # the bit of a TIFF's NewSubfileType that marks a thumbnail
_KEPT_WHEN_TURNED = ("transparency", "dpi", "icc_profile")
_UPRIGHT_BY = {  # for each EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def load_image(
    source: ImageSource, name: str | None = None, keep_grey: bool = False
) -> Image.Image:
    """Decode any source. Raises `ImageError`, with its name (or `name`) and the cause.

    With `keep_grey`, an image with no colour has one channel, which is a third of the work.
    """
    with explained(source, name):
        image = _open(source)
        if image.format == "EPS":  # Pillow would run it in Ghostscript
            raise ValueError("PostScript is a program, and is not read")
        _check_pixels(*image.size)
        # Asked of the base class, which goes by the header; a PNG would decode itself to answer.
        if image.width > MAX_ASPECT * image.height and _orientation(image, Image.Image) < 5:
            check_aspect(image)
        if image is not source and _has_more_pages(image):
            if image.format == "TIFF":
                raise ValueError("it has several pages, which read_pages reads")
            raise ValueError("it has several pages or frames; save each as an image of its own")
        is_on_its_side = image.format == "TIFF" and _orientation(image, Image.Image) >= 5
        image.load()  # which turns a TIFF
        if is_on_its_side and "dpi" in image.info:
            image.info["dpi"] = image.info["dpi"][::-1]
        if (turn := _UPRIGHT_BY.get(_orientation(image, type(image)))) is not None:
            image = image.transpose(turn)
            image.info = {k: v for k, v in image.info.items() if k in _KEPT_WHEN_TURNED}
        return to_grey_or_rgb(image) if keep_grey else to_rgb(image)


def open_file(source: str | os.PathLike[str] | bytes) -> Image.Image:
    """Read an image file's header. Pillow is left without a HEIC plugin, as the host had it."""
    if isinstance(source, str | os.PathLike) and not os.path.isfile(source):  # noqa: PTH113
        source = Path(source).read_bytes()  # a pipe can be read only once
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else io.BytesIO(source)
    with Path(file).open("rb") if isinstance(file, str) else contextlib.nullcontext(file) as opened:
        head = opened.read(HEAD)
        opened.seek(0)
    if is_pdf(head):
        raise ValueError("a PDF has pages, which read_pages reads")
    if _VIDEO.match(head):
        raise ValueError("it is a video; pass its frames as images, each cropped to the text")
    if head[4:8] == b"ftyp" and head[8:12] in _HEIC_BRANDS and b"avif" not in head[:32]:
        try:
            from pillow_heif import HeifImageFile
        except ModuleNotFoundError as error:
            raise missing_extra("reading HEIC", "heic", error) from None
        return HeifImageFile(file)
    image = Image.open(file)
    if image.format == "TIFF":
        image.filename = ""  # or Pillow maps the file, and scrambles one that is to be turned
    return image


def is_pdf(head: bytes) -> bool:
    """A PDF may have other bytes before its mark, and an image may have the mark in a comment."""
    return b"%PDF-" in head[:HEAD] and not head.startswith(_IMAGE_MAGIC)


def check_aspect(image: Image.Image) -> None:
    if image.width > MAX_ASPECT * image.height:
        raise ValueError(f"wider than the limit of {MAX_ASPECT} times its height")


@contextlib.contextmanager
def explained(source: ImageSource, name: str | None) -> Iterator[None]:
    """Turn whatever decoding raises into an `ImageError` that names the image and the cause."""
    try:
        yield
        return
    except Image.DecompressionBombError:
        cause = _TOO_LARGE
    except UnidentifiedImageError:
        cause = "the file is empty" if _is_empty(source) else "not an image, or a damaged one"
    except Exception as error:  # decoders raise whatever damaged bytes lead them to
        cause = getattr(error, "strerror", None) or str(error).strip() or "the image is damaged"
    raise ImageError(f"{name or describe(source)}: {cause}") from None


def _orientation(image: Image.Image, as_class: type[Image.Image]) -> int:
    """The EXIF orientation: 1 is upright, and from 5 on, width and height are swapped."""
    try:
        value = as_class.getexif(image).get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # damaged tags say nothing of the pixels
        return 1
    return value if isinstance(value, int) else 1


def _has_more_pages(image: Image.Image) -> bool:
    if image.format in _ONE_PICTURE or not getattr(image, "is_animated", False):
        return False
    if image.format != "TIFF":
        return True
    further = itertools.islice(ImageSequence.Iterator(image), 1, None)
    more = not all(map(is_thumbnail, further))
    image.seek(0)
    return more


def is_thumbnail(page: Image.Image) -> bool:
    return bool(page.getexif().get(ExifTags.Base.NewSubfileType, 0) & _REDUCED)


def _open(source: ImageSource) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, bytes | bytearray | memoryview | str | os.PathLike):
        return open_file(source)
    if hasattr(source, "read"):
        if isinstance(source, io.TextIOBase):
            raise ValueError("the file must be opened in binary mode")
        return open_file(source.read())
    raise ValueError("expected a path, a binary file, bytes, a PIL image or an RGB array")


def _from_array(array: NDArray[np.generic]) -> Image.Image:
    if array.size == 0:
        raise ValueError("it has no pixels")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] in (3, 4)):
        raise ValueError("expected the shape (height, width) or (height, width, 3 or 4)")
    if array.dtype != np.uint8:
        raise ValueError(f"expected uint8 values from 0 to 255, not {array.dtype}")
    _check_pixels(array.shape[1], array.shape[0])
    return Image.fromarray(array)


def _check_pixels(width: int, height: int) -> None:
    if width * height == 0:
        raise ValueError("it has no pixels")
    if width * height > MAX_PIXELS:
        raise ValueError(_TOO_LARGE)


def _is_empty(source: ImageSource) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.stat(source).st_size == 0  # noqa: PTH116
    return isinstance(source, bytes) and not source


def describe(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, np.ndarray):
        return f"array of shape {source.shape}"
    name = getattr(source, "name", None)  # of an open file
    return name if isinstance(name, str) else f"{type(source).__name__} input"

"""The one image loader: a path, bytes, a PIL image or an array becomes an upright RGB image."""

import contextlib
import io
import math
import os
import warnings
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from literatim.errors import ImageError

Pixels: TypeAlias = NDArray[np.uint8]
ImageSource: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[np.generic]

MAX_PIXELS = 100_000_000
MAX_ASPECT = 200
_HOT_SHARE = 0.005  # of a deep image's pixels, at most
_HEADROOM = 1.5  # above all the others, for small bright text
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"

# Pillow warns from 89 megapixels on. Our own limit applies, and it is an error.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def load_image(source: ImageSource, name: str | None = None) -> Image.Image:
    """Raises `ImageError`, which names the source (as `name`, if given) and the cause."""
    with _explained(source, name):
        image = _open(source)
        if image.format == "EPS":  # Pillow would run it in Ghostscript
            raise ValueError("PostScript is a program, and is not read")
        _check_pixels(*image.size)
        # Asked of the base class, which goes by the header; a PNG would decode itself to answer.
        if image.width > MAX_ASPECT * image.height and _orientation(Image.Image.getexif(image)) < 5:
            raise ValueError(f"wider than the limit of {MAX_ASPECT} times its height")
        image.load()
        if _orientation(image.getexif()) != 1:
            image = ImageOps.exif_transpose(image)
        return _to_rgb(image)


def pixels_in(content: bytes, name: str) -> int:
    """From the header alone."""
    with _explained(content, name):
        try:
            return math.prod(_open(content).size)
        except Image.DecompressionBombError:
            return MAX_PIXELS + 1


@contextlib.contextmanager
def _explained(source: ImageSource, name: str | None) -> Iterator[None]:
    try:
        yield
        return
    except Image.DecompressionBombError:
        cause = _TOO_LARGE
    except UnidentifiedImageError:
        cause = "the file is empty" if _is_empty(source) else "not an image, or a damaged one"
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # what Pillow's decoders raise
        cause = getattr(error, "strerror", None) or str(error)
    raise ImageError(f"{name or _describe(source)}: {cause}") from None


def _orientation(exif: Image.Exif) -> int:
    """1 is upright; from 5 on, width and height are swapped."""
    value = exif.get(ExifTags.Base.Orientation)
    return value if isinstance(value, int) else 1


def _open(source: ImageSource) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return Image.open(io.BytesIO(source))
    if isinstance(source, str | os.PathLike):
        return Image.open(os.fspath(source))
    raise ValueError("expected a path, bytes, a PIL image or an RGB array")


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


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    if image.has_transparency_data:
        return _flatten(image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep pixels by the range in use, since cameras fill only 10 or 12 of their 16 bits."""
    deep = np.nan_to_num(np.array(image, np.float32), copy=False)
    used = deep[deep != 0] if deep.any() else deep
    low, high = -_peak(-used), _peak(used)
    deep.clip(low, high, out=deep)
    return Image.fromarray(np.rint((deep - low) * (255 / (high - low or 1))).astype(np.uint8))


def _peak(values: NDArray[np.float32]) -> float:
    """The largest value, or less if only a few hot pixels come near it. Never below zero."""
    usual = np.quantile(values, 1 - _HOT_SHARE, method="lower")
    return max(min(float(values.max()), _HEADROOM * float(usual)), 0.0)


def _flatten(image: Image.Image) -> Image.Image:
    """Lay the image on black or white, whichever its visible pixels differ from more."""
    grey = np.asarray(image.convert("L"), np.float32)
    alpha = np.asarray(image.getchannel("A"), np.float32)
    light = (grey * alpha).sum() > 127.5 * alpha.sum()
    backing = Image.new("RGB", image.size, "black" if light else "white")
    backing.paste(image, mask=image)
    return backing


def _is_empty(source: ImageSource) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.stat(source).st_size == 0  # noqa: PTH116
    return isinstance(source, bytes) and not source


def _describe(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, np.ndarray):
        return f"array of shape {source.shape}"
    return f"{type(source).__name__} input"

"""Brings deep, transparent and other pixels to 8-bit RGB."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageStat

_HOT_SHARE = 0.005  # of a deep image's pixels, at most
_HEADROOM = 1.5  # above all the others, for small bright text


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image, deep = _to_eight_bits(image), image
        image.info = {key: value for key, value in deep.info.items() if key == "dpi"}
    if image.has_transparency_data:
        return _flatten(image if image.mode == "RGBA" else image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def to_grey_or_rgb(image: Image.Image) -> Image.Image:
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return image if image.mode == "L" else image.convert("L")
    image = to_rgb(image)
    sample = image.resize((64, 64), Image.Resampling.NEAREST)
    for each in (sample, image):
        red, green, blue = (band.tobytes() for band in each.split())
        if not red == green == blue:
            return image
    grey = Image.frombytes("L", image.size, green)
    grey.info = image.info
    return grey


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
    backing = Image.new("RGB", image.size, "black" if _is_light(image) else "white")
    backing.paste(image, mask=image)
    backing.info = {key: value for key, value in image.info.items() if key == "dpi"}
    return backing


def _is_light(image: Image.Image) -> bool:
    alpha = image.getchannel("A")
    visible = ImageChops.multiply(image.convert("L"), alpha)
    return ImageStat.Stat(visible).sum[0] > ImageStat.Stat(alpha).sum[0] / 2

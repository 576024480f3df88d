"""Makes a PDF's page of an image, with no loss, and with none of the image's metadata."""

import math
import os
import zlib
from pathlib import Path

import numpy as np
from pikepdf import Array, Dictionary, Matrix, Name, Page, Pdf, Stream
from PIL import ExifTags, Image

from literatim.imaging.load import open_file
from literatim.imaging.pages import PageSource, load_page, stated_dpi
from literatim.imaging.pdf import DPI

_SIDES = (3, 14_400)  # points; the least and the most that viewers must take
_SPACES = {"1": Name.DeviceGray, "L": Name.DeviceGray, "RGB": Name.DeviceRGB}
_UPRIGHT_BY = {  # for each EXIF orientation, in the unit square
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}
# Of JPEG's markers: the start of the pixels, and all that says nothing of them but Adobe's.
_SCAN, _METADATA = 0xDA, {*range(0xE1, 0xEE), 0xEF, 0xFE}


def add_picture(pdf: Pdf, source: PageSource) -> Page:
    """Append a page that shows the image. A JPEG is not encoded again."""
    jpeg = _as_it_is(pdf, source)
    stream, image, orientation = jpeg or (*_deflated(pdf, source), 1)
    stream.Type, stream.Subtype = Name.XObject, Name.Image
    stream.Width, stream.Height = image.size
    stream.BitsPerComponent = 1 if image.mode == "1" else 8
    stream.ColorSpace = _colour_space(pdf, image)
    dpi = (source.paging.dpi,) * 2 if source.paging.dpi else stated_dpi(image) or (DPI, DPI)
    size = [72 * side / each for side, each in zip(image.size, dpi, strict=True)]
    scale = max(min(_SIDES[1] / max(size), 1), _SIDES[0] / min(size))
    width, height = (math.ceil(1e4 * scale * side) / 1e4 for side in size)
    if orientation >= 5:
        width, height = height, width
    page = pdf.add_blank_page()
    page.MediaBox = Array([0, 0, width, height])
    upright = Matrix(*_UPRIGHT_BY.get(orientation, ())) @ Matrix().scaled(width, height)
    name = page.add_resource(stream, Name.XObject, Name("/Scan"))
    page.Contents = pdf.make_stream(b"q %b cm %b Do Q" % (upright.encode(), name.unparse()))
    return page


def _as_it_is(pdf: Pdf, page: PageSource) -> tuple[Stream, Image.Image, int] | None:
    source = page.source
    if page.is_in_document or not isinstance(source, str | bytes | os.PathLike):
        return None
    with open_file(source) as image:
        if image.format not in ("JPEG", "MPO") or image.mode not in _SPACES:
            return None
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    if not (jpeg := _bare(source if isinstance(source, bytes) else Path(source).read_bytes())):
        return None
    stream = pdf.make_stream(jpeg, Filter=Name.DCTDecode)
    return stream, image, orientation if orientation in _UPRIGHT_BY else 1


def _bare(jpeg: bytes) -> bytes | None:
    """Leave out what may tell where a photo was taken, its thumbnail, and what follows its end."""
    kept, at = [jpeg[:2]], 2
    while jpeg[at] == 0xFF and 0xC0 <= jpeg[at + 1] < 0xFF:
        if jpeg[at + 1] == _SCAN:
            end = jpeg.find(b"\xff\xd9", at)
            return b"".join([*kept, jpeg[at : end + 2]]) if end > 0 else None
        following = at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        kept += [jpeg[at:following]] * (jpeg[at + 1] not in _METADATA)
        at = following
    return None


def _deflated(pdf: Pdf, source: PageSource) -> tuple[Stream, Image.Image]:
    """Store grey as grey, and black and white in one bit."""
    image = load_page(source, keep_grey=True).image
    if image.mode == "L" and not any(image.histogram()[1:-1]):
        image = image.convert("1", dither=Image.Dither.NONE)
        return pdf.make_stream(zlib.compress(image.tobytes()), Filter=Name.FlateDecode), image
    steps = np.diff(np.asarray(image), axis=1, prepend=np.uint8(0))
    predictor = Dictionary(Predictor=2, Colors=len(image.mode), Columns=image.width)
    content = zlib.compress(steps.tobytes(), 1)
    return pdf.make_stream(content, Filter=Name.FlateDecode, DecodeParms=predictor), image


def _colour_space(pdf: Pdf, image: Image.Image) -> Array | Name:
    profile = image.info.get("icc_profile") or b""
    if profile[16:20] != {"L": b"GRAY", "RGB": b"RGB "}.get(image.mode):
        return _SPACES[image.mode]
    return Array([Name.ICCBased, pdf.make_stream(profile, N=len(image.mode))])

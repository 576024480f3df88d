"""A contact sheet, for judging crops by eye."""

import io
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from literatim.imaging.load import Pixels
from literatim.synth.fonts.families import Fonts

SHEET_MARK = "literatim contact sheet"
_WIDTH, _CROP, _ROW, _GAP = 1280, 40, 58, 8


def contact_sheet(crops: Iterable[tuple[Pixels, str]], fonts: Fonts, rows: int = 16) -> Image.Image:
    """As many of the crops as fit in `rows` rows, each above its label."""
    sheet = Image.new("RGB", (_WIDTH, rows * _ROW + _GAP), "white")
    draw = ImageDraw.Draw(sheet)
    # Pillow's own font has no accents, and a web font has each script in a file of its own.
    whole = (f.path for f in fonts.families.get("freefont-ttf", ()) if f.name == "FreeSans")
    path = next(whole, None)
    font = ImageFont.truetype(path, 12) if path else ImageFont.load_default(11)
    x = y = _GAP
    for pixels, label in crops:
        width = max(round(pixels.shape[1] * _CROP / pixels.shape[0]), 1)
        room = max(width, round(font.getlength(label))) + _GAP
        if x + room > _WIDTH:
            x, y = _GAP, y + _ROW
        if y + _ROW > sheet.height:
            break
        sheet.paste(Image.fromarray(pixels).resize((width, _CROP)), (x, y))
        draw.text((x, y + _CROP + 1), label, "black", font)
        x += room
    return sheet


def encode_sheet(sheet: Image.Image, suffix: str) -> bytes:
    """The sheet as a file. PNG, JPEG, GIF and TIFF carry `SHEET_MARK`."""
    text, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text("Software", SHEET_MARK)
    kind = Image.registered_extensions()[suffix.lower()]
    sheet.save(buffer, kind, pnginfo=text, comment=SHEET_MARK, software=SHEET_MARK)
    return buffer.getvalue()

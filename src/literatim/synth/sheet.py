"""A contact sheet, for judging crops by eye."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from literatim.imaging.load import Pixels
from literatim.synth.fonts import Fonts

_WIDTH, _CROP, _ROW, _GAP = 1280, 40, 58, 8


def contact_sheet(crops: Iterable[tuple[Pixels, str]], fonts: Fonts, rows: int = 16) -> Image.Image:
    """As many of the crops as fit in `rows` rows, each above its label."""
    sheet = Image.new("RGB", (_WIDTH, rows * _ROW + _GAP), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(11)
    for face in fonts.families.get("open-sans", ()):  # Pillow's own font has no accents
        if face.path and face.name.endswith("400-normal"):
            font = ImageFont.truetype(face.path, 11)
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

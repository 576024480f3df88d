"""An invoice, drawn once, and what it says."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont
from support import SANS

PROSE = (
    "This is not a VAT invoice, and the goods remain",
    "with the seller until the whole sum has been trans-",
    "ferred to the acount that is named on the order.",
)
TABLE = (
    ("Item", "Count", "Price"),
    ("Basket", "30", "48.57"),
    ("Lantern", "85", "27.82"),
    ("Harbour map", "2", "650.00"),
    ("Candle", "96", "56.54"),
)
TOTALS = (("Tax:", "79.00"), ("Balance:", "-45.00"), ("Total:", "2 860.93"))
PARAGRAPH = " ".join(PROSE).replace("- ", "")


def sheet(rows, xs=(60,), top=60, size=(900, 820), image=None):
    image = image or Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(image), ImageFont.truetype(SANS, 26)
    for number, row in enumerate(rows):
        for x, cell in zip(xs, [row] if isinstance(row, str) else row, strict=True):
            pen.text((x, top + 44 * number), cell, "black", font)
    return image


@cache
def invoice():
    image = sheet(PROSE)
    sheet(TABLE, (60, 400, 640), 250, image=image)
    return sheet(map(" ".join, TOTALS), top=570, image=image)


def as_plain(rows):
    return "\n".join(map("\t".join, rows))


def as_markdown(rows):
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|" + " --- |" * len(rows[0]), *body])


def as_html(rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def transcript(table=as_markdown):
    return "\n\n".join([PARAGRAPH, table(TABLE), "\n".join(map(" ".join, TOTALS))])

"""Draws examples/, and those of the web page, with the renderer. Needs `literatim fonts`."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from literatim.synth.crops.renderer import Materials, Renderer
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Spacing
from literatim.synth.pages.canvas import Canvas, Lettering
from literatim.synth.strings.words import Words

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES, ON_THE_PAGE = ROOT / "examples", ROOT / "src/literatim/serve/page/examples"
# Name, rows and seed. The seeds were picked by eye, for crops that a person can read.
CROPS = (
    ("sign", ("UNIVERSITI",), 4),
    ("name", ("Qingyuanlu",), 13),
    ("price", ("€14.50",), 23),
    ("serial", ("SN-4K7Q-2281",), 35),
    ("street", ("12 Harbor Road",), 44),
    ("two-rows", ("NORTH", "GATE"), 53),
)

LABEL = ("NORDVIK PUMPS", "Model XR-200", "Lot KB-40715", "Exp.Dt.:02/2029")
NOTICE = ("Deliveries to the", "Universiti Library", "Ring Mr Jonhson on 555 0142")
ITEMS = (
    ("Item", "Count", "Amount"),
    ("Rope, hemp", "12", "148.80"),
    ("Lantern", "3", "83.40"),
    ("Harbour chart", "1", "65.00"),
    ("Total", "16", "297.20"),
)
CODE = """def total(rows):
    result = 0
    for row in rows:
        if row.paid:
            result += row.amount
    return result"""


def board(rows: tuple[str, ...], ground: tuple[int, ...], ink: tuple[int, ...]) -> Image.Image:
    face = next(f for f in Fonts.held_out().families["pt-sans"] if "700" in f.name)
    block = Lettering.block([Lettering.row(row, face, Spacing(0.8)) for row in rows], 20, 22, 0)
    canvas = Canvas(np.full((*block.mask.shape, 3), ground, np.uint8))
    canvas.write(block, 0, 0, ink)
    return Image.fromarray(canvas.pixels)


def on_a_wall(sign: Image.Image, degrees: float) -> Image.Image:
    wall = ImageOps.colorize(Image.linear_gradient("L").resize((720, 460)), "#9db4c4", "#dfe3dc")
    turned = sign.convert("RGBA").rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    wall.paste(turned, (360 - turned.width // 2, 230 - turned.height // 2), turned)
    return wall.filter(ImageFilter.GaussianBlur(0.4))


def worn() -> Image.Image:
    word, patch = board(("Hospital",), (140, 42, 34), (255, 255, 255)), (124, 20, 150, 56)
    word.paste(word.filter(ImageFilter.GaussianBlur(4.7)).crop(patch), patch)
    return word


def blurred() -> Image.Image:
    word = board(("Building",), (238, 232, 214), (40, 44, 60))
    return word.filter(ImageFilter.GaussianBlur(4.2))


def regular(family: str, size: int) -> ImageFont.FreeTypeFont:
    face = next(f for f in Fonts.held_out().families[family] if "400" in f.name)
    return ImageFont.truetype(face.path, size)


def invoice() -> Image.Image:
    pen = ImageDraw.Draw(image := Image.new("L", (820, 560), 255))
    pen.text((50, 40), "Invoice 4471", 0, regular("pt-serif", 44))
    pen.text((50, 112), "Nordvik Chandlers, 14 March 2026", 0, font := regular("pt-serif", 26))
    for number, row in enumerate(ITEMS):
        for x, anchor, cell in zip((50, 520, 770), ("ls", "rs", "rs"), row, strict=True):
            pen.text((x, 222 + 50 * number), cell, 0, font, anchor)
    for y in (238, 388):
        pen.line((50, y, 770, y), 90, 2)
    pen.text((50, 480), "Pay to GB82 WEST 1234 5698 7654 32", 0, font)
    return image


def screenshot() -> Image.Image:
    image = Image.new("RGB", (450, 220), "#1f2126")
    ImageDraw.Draw(image).text((20, 16), CODE, "#dcdcd4", regular("pt-mono", 21), spacing=12)
    return image


def main() -> None:
    materials = Materials(Fonts.held_out(), Words.western(), Textures(None))
    for name, rows, seed in CROPS:
        crop = Renderer(materials, seed).sign(rows)
        Image.fromarray(crop.pixels).save(EXAMPLES / f"{name}.jpg", quality=95)
    ON_THE_PAGE.mkdir(exist_ok=True)
    pictures = {
        "sign": board(("UNIVERSITI",), (20, 96, 63), (255, 255, 255)),
        "worn": worn(),
        "label": on_a_wall(board(LABEL, (246, 241, 226), (30, 32, 40)), 4),
    }
    for name, picture in pictures.items():
        picture.save(ON_THE_PAGE / f"{name}.jpg", quality=90)
    notice = on_a_wall(board(NOTICE, (29, 79, 145), (255, 255, 255)), -3)
    notice.save(EXAMPLES / "notice.jpg", quality=90)
    invoice().save(ON_THE_PAGE / "invoice.png", dpi=(200, 200), optimize=True)
    blurred().save(EXAMPLES / "blurred.jpg", quality=90)
    screenshot().save(EXAMPLES / "code.png", optimize=True)
    for name in ("label.jpg", "invoice.png"):
        shutil.copy(ON_THE_PAGE / name, EXAMPLES)


if __name__ == "__main__":
    main()

"""Draws examples/ with the renderer. Needs `literatim fonts`."""

from pathlib import Path

from PIL import Image

from literatim.synth.fonts import Fonts
from literatim.synth.renderer import Materials, Renderer
from literatim.synth.textures import Textures
from literatim.synth.words import Words

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
# Name, rows and seed. The seeds were picked by eye, for crops that a person can read.
CROPS = (
    ("sign", ("UNIVERSITI",), 4),
    ("name", ("Qingyuanlu",), 13),
    ("price", ("€14.50",), 23),
    ("serial", ("SN-4K7Q-2281",), 35),
    ("street", ("12 Harbor Road",), 44),
    ("two-rows", ("NORTH", "GATE"), 53),
)


def main() -> None:
    materials = Materials(Fonts.held_out(), Words.western(), Textures(None))
    for name, rows, seed in CROPS:
        crop = Renderer(materials, seed).sign(rows)
        Image.fromarray(crop.pixels).save(EXAMPLES / f"{name}.jpg", quality=95)


if __name__ == "__main__":
    main()

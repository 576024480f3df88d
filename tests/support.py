"""Images, frames and a fake model for the tests."""

import io
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from literatim.decoding.decoder import build_decoder
from literatim.decoding.emissions import Emissions
from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import ModelConfig
from literatim.options import resolve
from literatim.recognition.crops import RecognisedCrop
from literatim.text.charset import Charset

CHARSET = Charset()
CONFIG = ModelConfig(CHARSET.characters, Preprocessing(), {"name": "fake"})
# The bundled model was never trained on DejaVu.
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
SANS, SERIF, MONO = (FONTS / f"DejaVu{name}.ttf" for name in ("Sans", "Serif", "SansMono"))


def draw(text, ink="black", ground="white", font=SANS, mode="RGB", margins=(8, 6, 8, 6), size=36):
    """Drawn by Pillow, so that no test of reading leans on our own renderer."""
    face = ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, face)
    extent = (right - left + margins[0] + margins[2], bottom - top + margins[1] + margins[3])
    image = Image.new(mode, [round(side) for side in extent], ground)
    ImageDraw.Draw(image).text((margins[0] - left, margins[1] - top), text, ink, face)
    return image


def labelled_folder(folder, labels, drawn=draw):
    folder.mkdir()
    for number, label in enumerate(labels):
        drawn(label).save(folder / f"{number}.png")
    (folder / "labels.txt").write_text("".join(f"{n}.png\t{t}\n" for n, t in enumerate(labels)))
    return folder


def photo(*placed, size=(480, 320)):
    """Each text comes with the place of its top left corner."""
    image = Image.new("RGB", size, "#dde3d5")
    for text, place in placed:
        image.paste(draw(text, "#203050", "#dde3d5", size=30), place)
    return image


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def striped(text):
    """An image for the fake model: a green stripe for each character, its class in the red."""
    pixels = np.zeros((32, 16 * len(text) + 16, 3), np.uint8)
    for place, number in enumerate(CHARSET.encode(text)):
        pixels[:, 16 * place + 10 : 16 * place + 22] = (number, 255, 0)
    return Image.fromarray(pixels)


class FakeModel:
    config = CONFIG

    def __init__(self):
        self.shapes = []

    def run(self, pixels):
        self.shapes.append(pixels.shape)
        row = pixels[:, 16, 2::4]
        classes = np.where(row[:, :, 1] == 255, row[:, :, 0], 0)
        rows = np.stack((classes, np.zeros_like(classes)), axis=1)
        return np.eye(CHARSET.classes, dtype=np.float32)[rows]


def seen(*places, noise=1e-9):
    """What a network might see: at each place, a clear run of text or {character: probability}."""
    rows = []
    for place in places:
        for chances in [{c: 1} for c in place] if isinstance(place, str) else [place]:
            for frame in (chances, {"": 1}):
                row = np.full(CHARSET.classes, noise, np.float32)
                for character, chance in frame.items():
                    row[CHARSET.index.get(character, 0)] = chance
                rows.append(row / row.sum())
    return Emissions(np.array(rows), CHARSET, len(rows), 0, 10 * len(rows))


def decode(*views, **options):
    return build_decoder(CONFIG, resolve(**options)).read(views)


def recognised(view, decoder):
    """A crop with this one view."""
    [(reading, probs)] = decoder.decode([[view]])
    return RecognisedCrop(reading, probs, [view], (view.right, 20), (0, 0, view.right, 20))


def scoring(decoder):
    return lambda crop, texts: decoder.score(crop.views, texts)


def assert_exports_its_checkpoint(run):
    """The run's graph gives what the weights of its last checkpoint give, as nearly as int8 can."""
    import torch

    from literatim.nets.architectures import restore_network
    from literatim.recognition.ctc.graph import OnnxGraph
    from literatim.training.checkpoint import CHECKPOINT, Checkpoint

    last, pixels = Checkpoint.load(run / CHECKPOINT), np.array(draw("A1").resize((64, 32)))[None]
    with torch.no_grad():
        [expected] = (
            restore_network(last.config, last.weights).eval().read(torch.from_numpy(pixels))
        )
    found = OnnxGraph(run).run(pixels)
    assert np.corrcoef(np.log(found).ravel(), expected.log().ravel())[0, 1] > 0.98

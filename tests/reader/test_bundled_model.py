"""The images that users bring, read by the model that ships."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from support import MONO, SANS, SERIF, draw, encoded

from literatim import UnknownCharacterWarning
from literatim.models.config import BUNDLED
from literatim.synth.strings.general import near_miss

TEXT = "Harbour 27"
SIGN = draw(TEXT, "#202060", "#f0e8c0")
LINE = "The quick brown fox jumps over the lazy dog, and then naps by gate 42 until noon"


def test_every_kind_of_source_gives_the_same_reading(reader, tmp_path):
    SIGN.save(path := tmp_path / "sign.png")
    [reading] = {reader.read(s) for s in (path, str(path), path.read_bytes(), SIGN, np.array(SIGN))}
    assert reading.text == TEXT


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *(("RGB", kind) for kind in ("PNG", "JPEG", "WEBP", "TIFF", "BMP")),
        *(("L", "PNG"), ("P", "PNG"), ("P", "GIF"), ("RGBA", "PNG"), ("LA", "PNG")),
        *(("CMYK", "JPEG"), ("CMYK", "TIFF")),
    ],
)
def test_every_file_format_gives_the_same_text(reader, mode, kind):
    assert reader.read(encoded(SIGN.convert(mode), kind)).text == TEXT


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("gain", [257, 16])
def test_deep_pixels_are_scaled_and_not_clipped(reader, kind, gain):
    deep = Image.fromarray(np.array(SIGN.convert("L"), np.uint16) * gain)
    assert reader.read(encoded(deep, kind)).text == TEXT


@pytest.mark.parametrize("hot", [65535, np.inf, -30000])
def test_a_hot_pixel_does_not_set_the_scale(reader, hot):
    deep = np.array(SIGN.convert("L"), np.float32)
    deep[3, 5] = hot
    assert reader.read(encoded(Image.fromarray(deep), "TIFF")).text == TEXT


@pytest.mark.parametrize(("orientation", "turn"), [(3, 180), (6, 90), (8, 270)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_photo_stored_sideways_is_read_upright(reader, orientation, turn, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert reader.read(encoded(SIGN.rotate(turn, expand=True), kind, exif=exif)).text == TEXT


@pytest.mark.parametrize("ink", ["white", "black", "grey"])
@pytest.mark.parametrize("hidden", [(0, 0, 0, 0), (255, 255, 255, 0)])
def test_text_on_a_transparent_ground_is_read(reader, ink, hidden):
    assert reader.read(encoded(draw(TEXT, ink, hidden, mode="RGBA"))).text == TEXT


@pytest.mark.parametrize(("ink", "ground"), [("white", "black"), ((255, 0, 0), (0, 130, 0))])
def test_colours_do_not_matter(reader, ink, ground):
    assert reader.read(draw(TEXT, ink, ground)).text == TEXT


def test_a_reading_does_not_depend_on_its_batch(reader):
    rng = random.Random(0)
    images = [
        draw(LINE[at : at + rng.randint(1, 30)] + "x", size=rng.randint(7, 20)) for at in range(70)
    ]
    alone = [reader.read(image) for image in images]
    order = rng.sample(range(70), 70)
    assert list(reader.read_all(images[at] for at in order)) == [alone[at] for at in order]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.read, images)) == alone


@pytest.mark.parametrize(
    "margins", [(0, 0, 0, 0), (5, 28, 5, 28), (170, 28, 5, 28), (5, 36, 220, 36)]
)
@pytest.mark.parametrize("text", [TEXT, "EXIT", "season"])
def test_margins_do_not_matter(reader, text, margins):
    assert reader.read(draw(text, margins=margins)).text == text


def no_text():
    generator = np.random.default_rng(0)
    y, x = np.mgrid[:48, :200]
    yield from (np.full((48, 200), level) for level in (0, 128, 255))
    yield from (x, y * 5, (x + y * 3) // 2)
    yield generator.integers(0, 256, (48, 200, 3))
    yield generator.normal(128, 10, (48, 200))
    yield from (x // 6 % 2 * 255, y // 4 % 2 * 255, (x // 8 + y // 8) % 2 * 255)
    yield np.array(Image.fromarray(generator.integers(0, 256, (6, 25), np.uint8)).resize((200, 48)))
    yield from (np.zeros((1, 1)), np.full((1, 1, 3), 255))


@pytest.mark.parametrize("pixels", list(no_text()))
def test_no_text_reads_as_empty(reader, pixels):
    reading = reader.read(pixels.astype(np.uint8))
    assert reading.text == ""
    assert reading.chars == ()


@pytest.mark.parametrize("text", ["1111", "00100", "LLLL", "www", "1", "Müller", "€4.50", "21°C"])
@pytest.mark.parametrize("font", [SANS, SERIF])
def test_repeats_and_rare_characters_are_read_as_written(reader, text, font):
    assert reader.read(draw(text, font=font)).text == text


@pytest.mark.parametrize("font", [SANS, SERIF, MONO])
def test_a_lone_stroke_is_read_as_written(reader, font):
    assert reader.read(draw("I", font=font)).text == "I"
    assert reader.read(draw("-", font=font, margins=(8, 16, 8, 14))).text == "-"


def test_a_line_of_80_characters_is_read_whole(reader):
    assert len(LINE) == 80
    assert reader.read(draw(LINE)).text == LINE


def test_two_rows_are_read_top_first(reader):
    reading = reader.read(draw("NORTH\nGATE"))
    assert reading.text == "NORTH GATE"
    assert [char.row for char in reading.chars if char.text != " "] == [0] * 5 + [1] * 4


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_crop_is_turned_back_only_on_request(reader, turn):
    turned = SIGN.rotate(turn, expand=True)
    reading = reader.read(turned, rotate=True)
    assert reading.text == TEXT
    assert reading.rotation == -turn % 360
    assert (reader.read(turned).text == TEXT) == (turn == 0)


def test_spans_lie_on_their_characters(reader):
    image = draw("BK7302", font=MONO, margins=(150, 30, 20, 30))
    pitch = (image.width - 170) / 6
    for place, char in enumerate(reader.read(image).chars):
        assert char.span[0] < 150 + (place + 0.5) * pitch < char.span[1]


def test_clear_near_misses_are_read_as_written(reader, words):
    rng = random.Random(0)
    changed = (near_miss(word, rng) for word in rng.sample(words.common, 300))
    texts = ["UNIVERSITI", "QINGYUANLU", *[t.upper() for t in changed if t not in words][:200]]
    images = (draw(text, font=rng.choice((SANS, SERIF, MONO))) for text in texts)
    wrong = [t for t, r in zip(texts, reader.read_all(images), strict=True) if r.text != t]
    assert len(wrong) <= 2
    assert not set(wrong) & set(texts[:2])


def test_the_model_fits_its_size_limit():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 15e6


def test_reading_imports_nothing_heavy(tmp_path):
    SIGN.save(tmp_path / "sign.png")
    command = [sys.executable, "-X", "importtime", "-m", "literatim", "read", tmp_path / "sign.png"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == TEXT + "\n"
    assert "onnxruntime" in imported
    assert not imported & {"torch", "cv2", "pyarrow", "wordfreq"}


@pytest.mark.parametrize(
    "text", ["Nováček", "Łódź", "Şişli", "₹412.50", "±5 µm", "7       19.80", "__init__", "Cab1net"]
)
def test_rare_letters_signs_gaps_and_digits_in_words_are_read_as_written(reader, text):
    assert reader.read(draw(text), context=0).text == " ".join(text.split())


@pytest.mark.parametrize("text", ["Жизнь", "λόγος", "Việt"])
def test_a_letter_that_it_lacks_is_marked_and_never_guessed(reader, text):
    with pytest.warns(UnknownCharacterWarning):
        reading = reader.read(draw(text))
    assert ("�" in reading.text, reading.confidence) == (True, 0)


@pytest.mark.parametrize("size", [20, 40, 64])
@pytest.mark.parametrize("text", ["tall", "wall", "still", "little"])
def test_a_crop_that_is_cut_to_its_ink_gains_and_loses_no_stem(reader, text, size):
    image = draw(text, size=size)
    tight = image.crop(ImageOps.invert(image).getbbox())
    reading = reader.read(tight, context=0)
    assert reading.text == text
    assert 0 <= reading.chars[0].span[0] < reading.chars[-1].span[1] <= tight.width


@pytest.mark.parametrize("squeeze", [0.55, 0.7, 1])
def test_a_long_line_of_narrow_type_keeps_its_double_letters(reader, squeeze):
    text = "the committee will fill a little bill for 1117 illicit balloons in Mississippi"
    line = draw(text)
    assert reader.read(line.resize((round(squeeze * line.width), line.height))).text == text

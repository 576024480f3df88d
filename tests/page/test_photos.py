import json
import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from support import SANS, draw, photo

from literatim import ModelError, PhotoWarning, Reader
from literatim.detection.db import DbSettings, lines_in
from literatim.detection.detector import CoreDetector
from literatim.models.config import BUNDLED, BUNDLED_DETECTOR

SIGN = photo(("OPEN", (320, 40)), ("UNIVERSITI", (20, 40)), ("Gate 47 East", (60, 200)))
TEXT = "UNIVERSITI OPEN\nGate 47 East"
LABEL = ("Harbour Valves", "Type QF-310", "Batch ZK5502", "Made in Norway")


def centre(polygon):
    return np.mean(polygon, axis=0)


def sheet(size, *placed, type_size=18):
    image = Image.new("RGB", size, "white")
    for text, place in placed:
        ImageDraw.Draw(image).text(place, text, "black", ImageFont.truetype(SANS, type_size), "ls")
    return image


def test_lines_and_words_come_in_reading_order_with_their_places(reader):
    found = reader.read_photo(SIGN)
    assert (found.text, found.width, found.height, found.page) == (TEXT, 480, 320, 1)
    assert [word.text for word in found.words] == TEXT.split()
    assert centre(found.words[3].polygon) == pytest.approx((168, 218), abs=10)
    for line in found.lines:
        assert math.prod(w.confidence for w in line.words) == pytest.approx(line.reading.confidence)
        assert "".join(char.text for char in line.reading.chars) == line.reading.text


@pytest.mark.parametrize("degrees", [-25, 25, 90, -90])
def test_slanted_text_is_straightened(reader, degrees):
    turned = SIGN.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="#dde3d5")
    assert reader.read_photo(turned).text == TEXT


@pytest.mark.parametrize("slope", [-0.6, 0.6])
def test_a_sign_that_is_seen_from_the_side_is_cut_with_upright_ends(reader, slope):
    flat = sheet((360, 360), ("MILLHILL", (70, 190)), type_size=44)
    shear = (1, 0, 0, slope, 1, -180 * slope)
    oblique = flat.transform(flat.size, Image.Transform.AFFINE, shear, 3, fillcolor="white")
    [line] = reader.read_photo(oblique).lines
    assert line.reading.text == "MILLHILL"
    assert line.polygon[0][0] == pytest.approx(line.polygon[3][0])


def test_the_result_does_not_depend_on_the_threads():
    wide = SIGN.resize((1440, 960))
    assert Reader(threads=1).read_photo(wide) == Reader(threads=3).read_photo(wide)


def test_with_rotate_a_photo_that_is_upside_down_reads_in_its_own_order(reader):
    assert reader.read_photo(SIGN.rotate(180), rotate=True).text == TEXT


@pytest.mark.parametrize("zoom", [0.4, 3, 6])
def test_text_of_any_size_is_found_once(reader, zoom):
    resized = SIGN.resize((round(480 * zoom), round(320 * zoom)), Image.Resampling.LANCZOS)
    assert reader.read_photo(resized).text == TEXT


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (1900, 10)])
def test_a_photo_with_no_text_has_no_lines(reader, size):
    found = reader.read_photo(Image.new("RGB", size, "grey"))
    assert (found.lines, found.confidence) == ((), 0)


def test_lines_that_contradict_the_pattern_are_left_out(reader):
    assert reader.read_photo(SIGN, pattern="[A-Z]{4}").text == "OPEN"


def test_no_line_is_lost_or_doubled_at_a_seam(reader):
    rows = [(f"Parcel {y} for Bergen", (660, y)) for y in range(1260, 1460, 25)]
    assert reader.read_photo(sheet((1500, 2700), *rows)).text.split("\n") == [t for t, _ in rows]


def test_a_line_that_is_too_long_to_be_a_crop_is_read(reader):
    text = " ".join(f"Parcel {number} for Bergen" for number in range(100, 126))
    read = reader.read_photo(sheet((5600, 120), (text, (20, 60)))).text
    assert read.split() == text.split()


def test_a_curved_line_is_unbent(reader):
    image = Image.new("L", (400, 300), 255)
    for letter, angle in zip("HARBOURMASTER", np.linspace(-60, 60, 13), strict=True):
        glyph = Image.new("L", (400, 400))
        ImageDraw.Draw(glyph).text((200, 60), letter, 255, ImageFont.truetype(SANS, 32), "ms")
        image.paste(0, (0, 20), glyph.rotate(-angle, Image.Resampling.BICUBIC))
    assert reader.read_photo(image).text == "HARBOURMASTER"


@pytest.mark.parametrize(("code", "pitch"), [("TRHU5390274", 31), ("JTDU6402195", 28)])
def test_stacked_letters_are_read_from_the_top(reader, code, pitch):
    lefts = (148 if letter == "J" else 140 for letter in code)  # its tail touches the next
    letters = [(code[row], (x, 60 + pitch * row)) for row, x in enumerate(lefts)]
    image = sheet((300, 440), *letters, type_size=32)
    assert reader.read_photo(image).text == reader.read(image).text == code


def test_a_row_of_a_table_is_one_line_with_its_lone_digits(reader):
    rows = (("Bolts", "4", "0", "7"), ("Nails", "0", "1", "9"), ("Hinges", "3", "8", "0"))
    cells = [(c, (20 + 130 * x, 40 + 44 * y)) for y, r in enumerate(rows) for x, c in enumerate(r)]
    assert reader.read_photo(sheet((480, 160), *cells)).text == "\n".join(map(" ".join, rows))


def test_read_notices_several_lines_unless_it_is_fast(reader):
    label = sheet((420, 310), *((t, (20, 70 + 60 * n)) for n, t in enumerate(LABEL)), type_size=30)
    reading = reader.read(label)
    assert (reading.text, reading.warning) == (" ".join(LABEL), None)
    assert [char.row for char in reading.chars if char.text in "HTBM"] == [0, 1, 2, 3]
    assert reader.read(label.reduce(2)).text == reading.text
    assert list(reader.read_all([draw("a b"), np.asarray(label)]))[1] == reading
    with pytest.warns(PhotoWarning):
        reader.read(label.resize((840, 620)), effort="fast")


def test_a_true_crop_never_meets_the_detector(reader, monkeypatch):
    monkeypatch.delattr(CoreDetector, "find")
    for text, size in (("Harbour", 20), ("Harbour", 200), ("7", 40)):
        assert reader.read(draw(text, size=size)).text == text


def test_a_crop_on_its_side_is_not_turned_and_a_large_word_is_a_crop(reader):
    assert reader.read(draw("Harbour", size=60).rotate(90, expand=True)).text != "Harbour"
    assert reader.read(draw("TOP", size=600)).text == "TOP"


def test_the_command_prints_a_line_for_each_photo_and_draws_it(run, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    SIGN.save(folder / "a.png")
    (folder / "b.png").write_text("no image")
    command = ("read", folder, "--detect", "--draw", tmp_path / "drawn")
    result = run(*command, "--format", "jsonl")
    good, bad = map(json.loads, result.out.splitlines())
    assert (result.status, good["text"]) == (1, TEXT)
    assert "b.png" in bad["error"]
    assert [(word["text"], word["line"]) for word in good["words"]][2:4] == [("Gate", 1), ("47", 1)]
    drawn = np.asarray(Image.open(tmp_path / "drawn" / "a.jpg"), int)
    assert (np.abs(drawn - np.asarray(SIGN)).max(axis=2) > 100).sum() > 1000
    assert run(*command).status == 2
    assert run("read", folder / "a.png", "--detect").out.split() == TEXT.split()


def test_a_db_core_grows_by_its_area_over_its_perimeter_and_a_faint_one_is_dropped():
    probs = np.zeros((100, 200), np.float32)
    probs[20:30, 50:140], probs[60:70, 50:140] = 0.9, 0.35
    [line] = lines_in(probs, DbSettings())
    assert (line.ribbon.length, line.ribbon.thickness) == pytest.approx((104.4, 24.4), abs=0.1)


def test_a_model_of_the_wrong_kind_is_refused():
    with pytest.raises(ModelError, match="not a DB text detector"):
        Reader(detector=BUNDLED / "model.onnx")
    with pytest.raises(ModelError, match="give it as --model"):
        Reader(detector=BUNDLED)
    with pytest.raises(ModelError, match="give it as --detector"):
        Reader(BUNDLED_DETECTOR)


def test_ppocr_is_downloaded_once_and_runs_with_its_own_settings(hub, detector, tmp_path):
    settings = """
    PreProcess:
      transform_ops:
      - DecodeImage: {img_mode: BGR}
      - NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], scale: 1./255.}
    PostProcess: {thresh: 0.2, box_thresh: 0.45, unclip_ratio: 1.4}"""
    model = hub.publish("ppocr-detector", detector.read_bytes(), settings.encode())
    assert Reader(detector="ppocr").read_photo(SIGN).text == TEXT
    model.weights.with_suffix(".yml").write_text(settings.replace("0.45,", "1.01,"))
    assert Reader(detector="ppocr").read_photo(SIGN).text == ""
    assert len(hub.requests) == 2
    assert Reader(detector=detector).read_photo(SIGN).text == TEXT

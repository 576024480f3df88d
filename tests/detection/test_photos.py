import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import draw, photo

from literatim import ModelError, PhotoWarning, Reader
from literatim.detection.detector import lines_in
from literatim.imaging.quads import reading_order
from literatim.models.config import BUNDLED

SIGN = photo(("OPEN", (320, 34)), ("UNIVERSITI", (20, 40)), ("Gate 47 East", (60, 200)))
TEXT = "UNIVERSITI\nOPEN\nGate 47 East"


@pytest.fixture(scope="module")
def reader(detector):
    return Reader(detector=detector)


def centre(polygon):
    return np.mean(polygon, axis=0)


def test_lines_and_words_come_in_reading_order_with_their_places(reader):
    found = reader.read_photo(SIGN)
    assert found.text == TEXT
    assert found.width == 480
    assert found.height == 320
    assert [word.text for word in found.words] == TEXT.split()
    assert centre(found.words[3].polygon) == pytest.approx((168, 218), abs=10)
    line = found.lines[2]
    assert math.prod(w.confidence for w in line.words) == pytest.approx(line.reading.confidence)


@pytest.mark.parametrize("degrees", [-25, 25])
def test_slanted_text_is_straightened(reader, degrees):
    turned = SIGN.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="#dde3d5")
    assert reader.read_photo(turned).text == TEXT


@pytest.mark.parametrize("degrees", [90, 180])
def test_with_rotate_a_turned_photo_reads_in_its_own_order(reader, degrees):
    assert reader.read_photo(SIGN.rotate(degrees, expand=True), rotate=True).text == TEXT


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (1900, 10)])
def test_a_photo_with_no_text_has_no_lines(reader, size):
    found = reader.read_photo(Image.new("RGB", size, "grey"))
    assert found.lines == ()
    assert found.confidence == 0


def test_lines_that_contradict_the_pattern_are_left_out(reader):
    assert reader.read_photo(SIGN, pattern="[A-Z]{4}").text == "OPEN"


def test_a_core_grows_by_its_area_over_its_perimeter_and_a_faint_one_is_dropped():
    probs = np.zeros((100, 200), np.float32)
    probs[20:30, 50:140], probs[60:70, 50:140] = 0.9, 0.35
    [corners] = lines_in(probs)
    assert np.ptp(corners, axis=0) == pytest.approx((104.4, 24.4), abs=0.1)


@given(st.permutations(range(6)), st.floats(-0.6, 0.6))
def test_reading_order_follows_the_slant(order, slant):
    turn = np.array(((math.cos(slant), math.sin(slant)), (-math.sin(slant), math.cos(slant))))
    box = np.array(((0, 0), (80, 0), (80, 20), (0, 20)))
    quads = [np.add(box, (100 * (n % 3), 30 * (n // 3) - n)) @ turn for n in order]
    assert [order[at] for at in reading_order(quads)] == list(range(6))


def test_a_photo_read_as_a_crop_gets_a_hint_and_a_large_word_does_not(reader, run, tmp_path):
    whole = SIGN.resize((1440, 960))
    with pytest.warns(PhotoWarning):
        reader.read(whole)
    whole.save(path := tmp_path / "photo.png")
    assert "--detect" in run("read", path).err
    assert reader.read(draw("TOP", size=600)).warning is None


def test_the_command_prints_a_line_for_each_photo_and_draws_it(run, detector, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    SIGN.save(folder / "a.png")
    (folder / "b.png").write_text("no image")
    command = ("read", folder, "--detect", "--detector", detector, "--draw", tmp_path / "drawn")
    result = run(*command, "--format", "jsonl")
    good, bad = map(json.loads, result.out.splitlines())
    assert result.status == 1
    assert good["text"] == TEXT
    assert "b.png" in bad["error"]
    assert [(word["text"], word["line"]) for word in good["words"]][2:4] == [("Gate", 2), ("47", 2)]
    drawn = np.asarray(Image.open(tmp_path / "drawn" / "a.jpg"), int)
    assert (np.abs(drawn - np.asarray(SIGN)).max(axis=2) > 100).sum() > 1000
    assert run(*command).status == 2
    assert run("read", folder / "a.png", *command[2:5]).out == TEXT.replace("\n", " ") + "\n"


def test_another_graph_is_no_detector():
    with pytest.raises(ModelError, match="not a DB text detector"):
        Reader(detector=BUNDLED / "model.onnx")


def test_the_detector_is_downloaded_once(hub, detector):
    hub.publish("ppocr-detector", detector.read_bytes(), b"{}")
    assert Reader(detector="ppocr").read_photo(SIGN).text == TEXT
    Reader(detector="ppocr")
    assert len(hub.requests) == 2

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import yaml
from support import draw

from literatim import ModelError, OptionError, Reader
from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.emissions import Emissions
from literatim.models.config import BUNDLED, Calibration
from literatim.recognition.ppocr.classes import ClassList
from literatim.recognition.ppocr.direction import in_logical_order
from literatim.recognition.ppocr.recogniser import PpocrDecoder


@pytest.fixture(scope="module")
def reader(ppocr):
    return Reader(ppocr)


def settings_of(graph, drop=0):
    entries = onnxruntime.InferenceSession(graph).get_modelmeta().custom_metadata_map["character"]
    listed = entries.removesuffix("\n").split("\n")[drop:]
    return yaml.dump({"PostProcess": {"character_dict": listed}}, Dumper=yaml.CDumper).encode()


def emitted(classes, *ids):
    """One clear frame for each class, with blanks between."""
    path = np.ravel([(each, 0) for each in ids])
    probs, charset = classes.live(np.eye(len(classes._class_ids), dtype=np.float32)[path])
    return Emissions(probs, charset, len(path), 0, 10 * len(path))


@pytest.mark.parametrize("text", ["UNIVERSITI", "Zażółć gęślą jaźń", "No. 47-B"])
def test_it_reads_with_spans_inside_the_image(reader, text):
    reading = reader.read(image := draw(text))
    assert (reading.text, reading.models) == (text, ("PP-OCRv6_rec_small.onnx",))
    edges = [edge for char in reading.chars for edge in char.span]
    assert edges == sorted(edges)
    assert 0.85 * image.width < edges[-1] <= image.width


def test_every_option_works(reader):
    image = draw("B00K")
    assert reader.read(image, pattern="[A-Z]+").text == "BOOK"
    assert reader.read(image, allow="A-Z").text == "BOOK"
    assert reader.read(image, lexicon=["book", "cook"]).text == "book"
    assert len(reader.read(image, alternatives=3, context=1).alternatives) == 3
    assert reader.read(draw("Garden").rotate(180), rotate=True).text == "Garden"


def test_a_result_does_not_depend_on_its_batch(reader):
    images = [draw(text, size=9) for text in ("a", "Blurred words", "47")]
    assert list(reader.read_all(images)) == list(map(reader.read, images))


def test_the_official_layout_is_downloaded_by_name(hub, ppocr, reader):
    hub.publish("ppocr", ppocr.read_bytes(), settings_of(ppocr))
    image = draw("Route 66")
    assert Reader("ppocr").read(image) == replace(reader.read(image), models=("ppocr",))
    assert Reader().read(draw("Москва", size=12), effort="best").models == ("literatim", "ppocr")


def test_a_list_that_does_not_fit_is_refused(ppocr, tmp_path):
    (tmp_path / "inference.onnx").symlink_to(ppocr)
    with pytest.raises(ModelError, match=r"inference\.yml"):
        Reader(tmp_path)
    (tmp_path / "inference.yml").write_bytes(settings_of(ppocr, drop=18_000))
    with pytest.raises(ModelError, match="18,710 classes"):
        Reader(tmp_path)


def test_another_graph_is_refused(detector, ppocr):
    for graph in (detector, BUNDLED / "model.onnx"):
        with pytest.raises(ModelError, match="not a PP-OCR recogniser"):
            Reader(graph)
    with pytest.raises(OptionError, match="PARSeq"):
        Reader(ppocr, refine=1)


def test_full_width_forms_and_entries_of_several_code_points():
    classes = ClassList(["A", "Ａ", "\u3000", "क्ष"])
    decoder = PpocrDecoder(CtcDecoder(Calibration()), classes.spelt_out)
    [(reading, _)] = decoder.decode([[emitted(classes, 1, 2, 3, 4)]])
    assert reading.text == "".join(char.text for char in reading.chars) == "AA क्ष"


@pytest.mark.parametrize(
    ("visual", "logical"),
    [
        ("ابحرم", "مرحبا"),
        ("123 مقر", "رقم 123"),
        ("34 12 مقر", "رقم 12 34"),
        ("New York ىلا رفس", "سفر الى New York"),
        ("(رصم) ىلا", "الى (مصر)"),
        ("Hotel رصم Cairo", "Hotel مصر Cairo"),
    ],
)
def test_right_to_left_text_comes_in_logical_order(visual, logical):
    entries = sorted(set(visual) - {" "})
    classes = ClassList(entries)
    emissions = emitted(classes, *([*entries, " "].index(c) + 1 for c in visual))
    reading = CtcDecoder(Calibration()).read([in_logical_order(emissions)])
    assert reading.text == logical
    placed = "".join(c.text for c in sorted(reading.chars, key=lambda c: c.span))
    assert placed == visual.translate(str.maketrans("()", ")("))

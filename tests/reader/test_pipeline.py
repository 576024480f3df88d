"""Order, laziness, pieces and errors, on the fake model."""

import itertools
import json
import random
import shutil

import numpy as np
import pytest
from support import encoded, striped

from literatim import ImageError, ModelError, OptionError, Reader
from literatim.models.config import BUNDLED


@pytest.mark.parametrize("threads", [1, 3])
def test_readings_keep_the_order_of_images_of_mixed_widths(fake, threads):
    texts = [str(7**power)[: power % 23 + 1] for power in range(150)]
    images = (encoded(striped(text)) for text in texts)
    assert [reading.text for reading in Reader(threads=threads).read_all(images)] == texts
    assert max(shape[0] for shape in fake.shapes) > 1


def test_an_endless_source_is_read_lazily(fake):
    taken = itertools.count()
    readings = Reader(threads=2).read_all(striped(str(next(taken))) for _ in itertools.count())
    assert [r.text for r in itertools.islice(readings, 300)] == [str(n) for n in range(300)]
    assert next(taken) < 500


def test_a_source_may_reuse_one_buffer(fake):
    def camera():
        frame = np.array(striped("00"))
        for number in range(10, 60):
            frame[:] = striped(str(number))
            yield frame

    assert [r.text for r in Reader().read_all(camera())] == [str(n) for n in range(10, 60)]


@pytest.mark.parametrize("length", [*range(14, 40, 3), 80, 390])
def test_pieces_of_a_long_line_lose_and_repeat_nothing(fake, length):
    text = "".join(random.Random(length).choices("aab", k=length))
    reading = Reader().read(striped(text))
    assert reading.text == text
    assert max(shape[2] for shape in fake.shapes) <= 640
    for place, char in enumerate(reading.chars):
        assert char.span[0] < 16 * place + 16 < char.span[1]


def test_a_bad_image_raises_in_its_turn(fake):
    readings = Reader().read_all([striped("a"), b"junk", striped("b")])
    assert next(readings).text == "a"
    with pytest.raises(ImageError):
        next(readings)


def test_errors_can_be_returned_in_place(fake):
    first, error, last = Reader().read_all([striped("a"), None, striped("b")], return_errors=True)
    assert first.text == "a"
    assert isinstance(error, ImageError)
    assert last.text == "b"


@pytest.mark.parametrize("one", ["a.png", striped("a"), np.array(striped("a"))])
def test_read_all_refuses_a_single_image(fake, one):
    with pytest.raises(OptionError, match="use read for one"):
        Reader().read_all(one)


def test_options_are_checked_before_any_image_is_taken(fake):
    with pytest.raises(OptionError, match="list of strings"):
        Reader().read_all(iter(()), lexicon="words.txt")


def test_a_word_file_may_be_as_notepad_saves_it(fake, tmp_path):
    (tmp_path / "list.txt").write_bytes("\ufeffcafe\u0301\r\n\r\n007\r\n".encode())
    assert Reader().read(striped("café"), lexicon=tmp_path / "list.txt").text == "café"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "upgrade"),
        ({"charset": "abc"}, "does not fit"),
        ({"preprocessing": {"height": "tall"}}, "preprocessing.height"),
    ],
)
def test_a_wrong_config_names_its_fault(tmp_path, change, cause):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(ModelError, match=cause):
        Reader(folder)


def test_a_damaged_model_folder_is_a_model_error(tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        Reader(tmp_path)
    shutil.copy(BUNDLED / "config.json", tmp_path)
    (tmp_path / "model.onnx").write_bytes(b"junk")
    with pytest.raises(ModelError, match=r"model\.onnx"):
        Reader(tmp_path)

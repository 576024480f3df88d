"""Unsure crops are read again in other views."""

import numpy as np
import pytest
from PIL import Image, ImageFilter
from support import draw, seen, striped

from literatim import OptionError, Reader
from literatim.decoding.scoring import score
from literatim.imaging.preprocessing import Preprocessing
from literatim.imaging.views import View, Viewer
from literatim.recognition.ctc.lines import joined, split_into_words


def blurred(count):
    words = ["Harbour", "K7Q-2281", "vintage", "Quay 19", "MUSEUM"]
    return [
        draw(words[n % 5])
        .rotate(3 * (n % 7), expand=True, fillcolor="white")
        .filter(ImageFilter.GaussianBlur(2 + n % 3))
        for n in range(count)
    ]


def test_a_sure_crop_is_read_once_at_either_effort(fake):
    assert Reader().read(striped("abc")) == Reader().read(striped("abc"), effort="fast")
    assert len(fake.shapes) == 2


def test_a_second_look_reads_more_of_steeply_slanted_words(reader):
    texts = ["PHARMACY", "Riverside", "warehouse", "BOOKSHOP", "Dentistry"]
    images = [
        draw(text, margins=(2, 2, 2, 2)).rotate(
            angle, Image.Resampling.BICUBIC, True, fillcolor="white"
        )
        for angle in (-38, -33, 33, 38)
        for text in texts
    ]
    right = {
        effort: sum(r.text in texts for r in reader.read_all(images, effort=effort, context=0))
        for effort in ("fast", "normal")
    }
    assert right["normal"] > right["fast"]


def test_no_result_depends_on_its_batch(reader):
    images = blurred(20)
    together = list(reader.read_all(images))
    assert together == [reader.read(image) for image in images]
    assert together != list(reader.read_all(images, effort="fast"))
    for reading, image in zip(together, images, strict=True):
        assert all(0 <= edge <= image.width for char in reading.chars for edge in char.span)


def test_only_the_unsure_word_of_a_long_line_is_read_again(reader):
    words = [
        draw(f"{word} ", margins=(4, 0, 4, 0))
        for word in ("the parcel for", "Hzqwyl", "left depot by lorry")
    ]
    words[1] = words[1].filter(ImageFilter.GaussianBlur(4.5))
    line = Image.new("RGB", (sum(word.width for word in words), 48), "white")
    for number, word in enumerate(words):
        line.paste(word, (sum(each.width for each in words[:number]), 6))
    reading = reader.read(line)
    assert reading.text.startswith("the parcel for ")
    assert reading.text.endswith(" left depot by lorry")
    once, again = (reader.read(line, context=0, effort=e) for e in ("fast", "normal"))
    assert again.confidence != once.confidence
    for clear in (slice(len("the parcel")), slice(-len("depot by lorry"), None)):
        one, other = ([c.confidence for c in each.chars[clear]] for each in (once, again))
        assert one == pytest.approx(other, abs=0.02)
    last = reading.chars[-len("left depot by lorry")]
    assert last.span[0] == pytest.approx(words[0].width + words[1].width, abs=15)


@pytest.mark.parametrize(
    ("view", "middle_at"),
    [
        (View(), (0.5, 0.5, 0.5)),
        (View(slope=0.4), (0.3, 0.5, 0.7)),
        (View(arch=0.4), (0.7, 0.3, 0.7)),
    ],
)
def test_a_band_follows_its_slope_or_its_arch(view, middle_at):
    heights = np.linspace(0, 255, 60, dtype=np.uint8)[:, None, None]
    source = Image.fromarray(np.broadcast_to(heights, (60, 200, 3)).copy())
    pixels = Viewer(source, (0, 0, 200, 60), Preprocessing()).render(view).pixels
    found = pixels[15:17, [0, pixels.shape[1] // 2, -1], 0].mean(axis=0) / 255
    assert found == pytest.approx(middle_at, abs=0.02)


def test_an_unknown_effort_is_refused(reader):
    with pytest.raises(OptionError, match="fast, normal, best"):
        reader.read(draw("A"), effort="hard")


def test_other_views_of_a_line_keep_its_doubt_about_a_space():
    line = seen("AB", {" ": 0.6, "": 0.4}, "CD")
    words = split_into_words(line, np.zeros((32, 4 * line.row_length, 3), np.uint8))
    again = joined(line, words, [seen("AB"), seen("CD")])
    assert np.exp(score(again, ["AB CD", "ABCD"])) == pytest.approx((0.6, 0.4), abs=0.01)

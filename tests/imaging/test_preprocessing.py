import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from support import MONO, SANS, SERIF, draw

from literatim.imaging.preprocessing import Preprocessing

MARGINS = [(8, 16, 8, 14), (10, 30, 10, 30), (40, 60, 10, 20), (20, 20, 20, 20)]


@pytest.mark.parametrize("margins", MARGINS)
@pytest.mark.parametrize("font", [SANS, SERIF, MONO])
@pytest.mark.parametrize("mark", "-_.")
def test_a_lone_mark_keeps_its_place_in_the_crop(mark, font, margins):
    image = draw(mark, font=font, margins=margins)
    assert Preprocessing().apply(image).box == (0, 0, *image.size)


@pytest.mark.parametrize("text", ["EXIT", "7", "on", "HH", "O", "L", "NO\nGO"])
def test_wide_margins_around_text_are_trimmed(text):
    image = draw(text, margins=(90, 70, 90, 70))
    left, top, right, bottom = Preprocessing().apply(image).box
    assert all(70 < side <= 90 for side in (left, image.width - right))
    assert all(50 < side <= 70 for side in (top, image.height - bottom))


@given(st.integers(1, 200), st.integers(1, 60), st.integers(0, 99))
def test_any_shape_fits_a_bucket_or_is_a_long_line(width, height, seed):
    pixels = np.zeros((height, width, 3), np.uint8)
    pixels[seed % height :: 5, seed % width :: 3] = 255
    settings = Preprocessing()
    rows, columns, _ = settings.apply(Image.fromarray(pixels)).pixels.shape
    assert rows == 32
    assert columns in settings.widths or (columns > 320 and columns % 32 == 0)


def kept_whole(image, ink):
    left, top, right, bottom = Preprocessing().apply(image).box
    return left <= ink[0] and top <= ink[1] and right >= ink[2] and bottom >= ink[3]


@pytest.mark.parametrize("font", [SANS, SERIF, MONO])
@pytest.mark.parametrize("text", ["Hill", "tall", "llama", "Ill", "III", "TIT", "__a__"])
def test_stems_and_bars_at_the_edge_of_a_tight_crop_are_not_margin(text, font):
    image = draw(text, font=font)
    tight = image.crop(ImageOps.invert(image).getbbox())
    assert kept_whole(tight, (0, 0, *tight.size))


@pytest.mark.parametrize("margin", [4, 60])
@pytest.mark.parametrize("fault", ["shade", "pale", "glint"])
def test_faint_letters_are_not_margin(fault, margin):
    image = draw("KD70562", margins=(margin,) * 4)
    pixels, third = np.array(image, float), image.width // 2
    if fault == "shade":
        pixels[:, :third] *= 0.1
    elif fault == "pale":
        pixels[:, :third] = 230 + 0.1 * pixels[:, :third]
    else:
        pixels = 40 + 0.12 * pixels
        pixels[margin + 5 : margin + 12, -margin - 20 : -margin - 10] = 255
    ink = ImageOps.invert(image).getbbox()
    assert kept_whole(Image.fromarray(pixels.astype(np.uint8)), ink)


def test_noisy_margins_are_trimmed_too():
    pixels = np.array(draw("EXIT", "#303030", "#d0d0d0", margins=(90, 70, 90, 70)), float)
    noisy = pixels + np.random.default_rng(0).normal(0, 6, pixels.shape)
    left, top, _, _ = Preprocessing().apply(Image.fromarray(noisy.astype(np.uint8))).box
    assert left > 70
    assert top > 50

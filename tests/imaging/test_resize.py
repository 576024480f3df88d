import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import MONO, SANS, SERIF, draw

from literatim.imaging.resize import Preprocessing

MARGINS = [(8, 16, 8, 14), (10, 30, 10, 30), (40, 60, 10, 20), (20, 20, 20, 20)]


@pytest.mark.parametrize("margins", MARGINS)
@pytest.mark.parametrize("font", [SANS, SERIF, MONO])
@pytest.mark.parametrize("mark", "-_.")
def test_a_lone_mark_keeps_its_place_in_the_crop(mark, font, margins):
    image = draw(mark, font=font, margins=margins)
    assert Preprocessing().fit(image).box == (0, 0, *image.size)


@pytest.mark.parametrize("text", ["EXIT", "7", "on", "HH", "O", "L", "NO\nGO"])
def test_wide_margins_around_text_are_trimmed(text):
    image = draw(text, margins=(90, 70, 90, 70))
    left, top, right, bottom = Preprocessing().fit(image).box
    assert all(70 < side <= 90 for side in (left, image.width - right))
    assert all(50 < side <= 70 for side in (top, image.height - bottom))


@given(st.integers(1, 200), st.integers(1, 60), st.integers(0, 99))
def test_any_shape_fits_a_bucket_or_is_a_long_line(width, height, seed):
    pixels = np.zeros((height, width, 3), np.uint8)
    pixels[seed % height :: 5, seed % width :: 3] = 255
    settings = Preprocessing()
    rows, columns, _ = settings.fit(Image.fromarray(pixels)).pixels.shape
    assert rows == 32
    assert columns in settings.widths or (columns > 320 and columns % 32 == 0)

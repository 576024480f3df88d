import random

import numpy as np
import pytest

from literatim.synth.effects.augment import augment


def bars(count):
    """Upright strokes on white, with the margins of a usual crop."""
    pixels = np.full((48, 24 * count + 12, 3), 255, np.uint8)
    for number in range(count):
        pixels[8:40, 12 + 24 * number : 24 + 24 * number] = 0
    return pixels


def copies(hard, count=200):
    return [augment(bars(5), random.Random(seed), hard=hard) for seed in range(count)]


@pytest.mark.parametrize("hard", [False, True])
def test_a_seed_gives_one_result_and_the_crop_is_left_alone(hard):
    crop = bars(5)
    first, second = (augment(crop, random.Random(1), hard=hard) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(crop, bars(5))


@pytest.mark.parametrize("hard", [False, True])
def test_the_strokes_still_stand_out(hard):
    for pixels in copies(hard):
        assert pixels.dtype == np.uint8
        assert pixels.shape[2] == 3
        assert pixels.std(axis=(0, 1)).max() > 5


def test_hard_crops_slant_further():
    def squat(hard):
        return sum(width < 1.7 * height for height, width, _ in (p.shape for p in copies(hard)))

    assert squat(hard=True) > 3 * squat(hard=False) + 10

"""Replay of recent images."""

from collections import Counter

import pytest
import torch

from literatim.training.recipe import Data
from literatim.training.replay import Replay
from literatim.training.task import Batch


def numbered(numbers, width=2, shown_once=()):
    """A batch in which each image is filled with its label."""
    pixels = torch.tensor(numbers, dtype=torch.uint8).view(-1, 1, 1, 1).repeat(1, 1, width, 3)
    return Batch(pixels, list(numbers), shown_once)


def test_images_keep_their_labels_and_the_oldest_are_forgotten():
    torch.manual_seed(0)
    replay = Replay(repeats=50, bytes_a_size=7 * 6)
    for first in range(0, 60, 3):
        batch = replay.fill(numbered(range(first, first + 3)))
        assert len(batch.labels) == 150
        assert batch.pixels[:, 0, 0, 0].tolist() == batch.labels
        assert set(batch.labels) == set(range(max(first - 4, 0), first + 3))


def test_real_crops_are_shown_once_and_sizes_stay_apart():
    replay = Replay(repeats=20, bytes_a_size=1000)
    assert replay.fill(numbered([9], width=4, shown_once=[0])).labels == [9]
    replay.fill(numbered([7], width=3))
    assert Counter(replay.fill(numbered([1, 2], shown_once=[0])).labels) == {1: 1, 2: 39}


@pytest.mark.parametrize(
    "settings", [{"repeats": 0}, {"replay_gigabytes": 0}, {"repeats": 4, "real_share": 0.25}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match="repeats"):
        Data(**settings)

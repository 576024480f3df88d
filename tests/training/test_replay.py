"""Replay of recent images."""

from collections import Counter

import pytest
import torch

from literatim.training.loop.replay import Replay
from literatim.training.loop.task import Batch
from literatim.training.recipe import Data


def numbered(numbers, width=2):
    """A batch in which each image is filled with its label."""
    pixels = torch.tensor(numbers, dtype=torch.uint8).view(-1, 1, 1, 1).repeat(1, 1, width, 3)
    return Batch(pixels, list(numbers))


def test_images_keep_their_labels_and_the_oldest_are_forgotten():
    torch.manual_seed(0)
    replay = Replay(repeats=50, bytes_a_size=7 * 6)
    for first in range(0, 60, 3):
        batch = replay.fill(numbered(range(first, first + 3)))
        assert len(batch.labels) == 150
        assert batch.pixels[:, 0, 0, 0].tolist() == batch.labels
        assert set(batch.labels) == set(range(max(first - 4, 0), first + 3))


def test_each_kind_keeps_its_share_and_sizes_stay_apart():
    torch.manual_seed(0)
    replay = Replay(repeats=400, bytes_a_size=1000)
    replay.fill(numbered([7], width=3))
    counts = Counter(replay.fill(numbered([1, 1, 1, 2, 2])).labels)
    assert counts.keys() == {1, 2}
    assert counts[1] / counts.total() == pytest.approx(0.6, abs=0.04)


@pytest.mark.parametrize("settings", [{"repeats": 0}, {"replay_gigabytes": 0}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match="repeats"):
        Data(**settings)

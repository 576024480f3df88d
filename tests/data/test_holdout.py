import numpy as np
import pytest

from literatim.data.holdout import ENOUGH, Part, key_of, split


def parts_of(labels, **options):
    masks = split(np.array([key_of(label) for label in labels]), **options)
    assert (sum(masks.values()) == 1).all()
    return {part: [labels[at] for at in np.flatnonzero(mask)] for part, mask in masks.items()}


WORDS = [f"word{number}" for number in range(5000)]


def test_held_out_parts_are_small_and_fixed():
    parts = parts_of([*WORDS, "exit", "salon", "ford"])
    shares = [len(labels) / 5000 for labels in parts.values()]
    assert shares == pytest.approx([0.86, 0.07, 0.07, 0], abs=0.015)
    # Were the split to move, the bundled model would be validated on what it was trained on.
    assert [labels[-1] for labels in parts.values() if labels] == ["exit", "salon", "ford"]


def test_equal_labels_stay_on_one_side():
    assert parts_of([*WORDS, "Salon", "SALON!", "salón"])[Part.VALIDATION][-3:] == [
        "Salon",
        "SALON!",
        "salón",
    ]
    assert key_of("Москва") == key_of("МОСКВА") != key_of("Минск")


def test_known_labels_are_tested_on_crops_that_are_not_trained_on():
    parts = parts_of(WORDS[:100] * 4, with_repeats=True)
    assert 30 < len(parts[Part.REPEATS]) < 40
    assert set(parts[Part.REPEATS]) <= set(parts[Part.TRAINING])


def test_a_few_labels_are_all_trained_on():
    assert len(parts_of(["salon", "exit"] * 50)[Part.TRAINING]) == 100


def test_a_large_set_gives_up_a_smaller_share():
    assert split(np.arange(200_000))[Part.VALIDATION].sum() == ENOUGH

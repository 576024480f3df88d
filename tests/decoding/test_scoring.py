"""`score` against the definition of CTC, and against PyTorch."""

import itertools
from collections import defaultdict

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from literatim.decoding.emissions import Emissions
from literatim.decoding.greedy import decode_greedily
from literatim.decoding.scoring import score
from literatim.text.charset import Charset

CHARSET = Charset("ab")


def emissions(frames, seed, sharpness=1.0):
    probs = np.random.default_rng(seed).dirichlet([1 / sharpness] * 3, frames).astype(np.float32)
    return Emissions(probs, CHARSET, frames, 0, frames)


@given(st.integers(1, 6), st.integers(0, 999))
def test_a_score_is_the_sum_over_all_alignments(frames, seed):
    seen, totals = emissions(frames, seed), defaultdict(float)
    for path in itertools.product(range(3), repeat=frames):
        text = CHARSET.decode(class_id for class_id, _ in itertools.groupby(path) if class_id)
        totals[text] += seen.probs[range(frames), path].astype(float).prod()
    assert np.exp(score(seen, list(totals))) == pytest.approx(list(totals.values()), rel=1e-5)


def test_a_long_unlikely_text_does_not_underflow():
    seen, text = emissions(1200, 0, sharpness=4), "abba" * 100
    target = torch.tensor(CHARSET.encode(text))
    loss = torch.nn.functional.ctc_loss(
        torch.from_numpy(seen.probs).double().log(), target, (1200,), (400,), reduction="sum"
    )
    assert score(seen, [text, "a"])[0] == pytest.approx(-loss.item(), rel=1e-5)


def test_a_text_that_is_too_long_or_outside_the_charset_is_impossible():
    assert score(emissions(2, 0), ["aa", "c", "ab"]).tolist()[:2] == [-np.inf, -np.inf]


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(0, 999)), min_size=1, max_size=5))
def test_a_greedy_text_has_its_exact_score_in_any_batch(shapes):
    batch = [emissions(frames, seed, sharpness=3) for frames, seed in shapes]
    for seen, together in zip(
        batch, decode_greedily([e.probs for e in batch], CHARSET), strict=True
    ):
        assert together.prob == seen.greedy.prob
        assert np.log(together.prob) == pytest.approx(score(seen, [together.text])[0], abs=1e-5)

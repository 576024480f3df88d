"""The searches against brute force: every path through the frames, summed by its text."""

import itertools
import re
from collections import defaultdict
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import frames, patterns

from literatim import OptionError
from literatim.decoding import beam, constrained_search
from literatim.decoding.constraint import build_constraint
from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.emissions import Emissions
from literatim.models.config import Calibration
from literatim.text.charset import Charset
from literatim.text.lm.language_model import LanguageModel
from literatim.text.lm.word_table import table_for

SMALL = Charset("ab1")
PRIOR = LanguageModel(table_for("en"))
constraints = st.tuples(
    st.none() | st.sampled_from(["a", "ab", "b1"]),
    st.none() | patterns,
    st.none() | st.lists(st.text("ab1", min_size=1, max_size=4), min_size=1, max_size=12),
)


def brute_force(chances):
    texts = defaultdict(float)
    for path in itertools.product(range(chances.shape[1]), repeat=len(chances)):
        text = SMALL.decode(class_id for class_id, _ in itertools.groupby(path) if class_id)
        texts[text] += np.prod(chances[range(len(path)), path], dtype=float)
    return texts


def satisfies(text, allow, pattern, lexicon):
    return (
        (allow is None or set(text) <= set(allow))
        and (pattern is None or re.fullmatch(pattern, text))
        and (lexicon is None or text in lexicon)
    )


def build(rules):
    try:
        allow, pattern, lexicon = rules
        return build_constraint(SMALL, allow, pattern, lexicon and tuple(lexicon))
    except OptionError:
        assume(False)


@pytest.mark.parametrize("cells", [0, 10**6], ids=["loose bound", "heuristic"])
@given(frames(), constraints)
def test_the_best_allowed_texts_equal_brute_force(cells, chances, rules):
    truth = {text: p for text, p in brute_force(chances).items() if satisfies(text, *rules)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constrained_search, "_MAX_HEURISTIC_CELLS", cells)
        found = build(rules).best(chances, 5, within=0)
    assert [p for _, p in found] == pytest.approx(
        sorted(truth.values(), reverse=True)[:5], abs=0, rel=1e-6
    )
    assert [truth[text] for text, _ in found] == pytest.approx(
        [p for _, p in found], abs=0, rel=1e-6
    )


@given(frames(longest=12), constraints, st.sampled_from([0, 0.6]))
def test_a_constrained_reading_satisfies_its_constraint_or_is_empty(chances, rules, weight):
    decoder = CtcDecoder(Calibration(), PRIOR, weight, build(rules), alternatives=3)
    reading = decoder.read([Emissions(chances, SMALL, len(chances), 0, 100)])
    assert satisfies(reading.text, *rules) or (reading.text, reading.confidence) == ("", 0)
    assert all(satisfies(other.text, *rules) for other in reading.alternatives)
    assert "".join(char.text for char in reading.chars) == reading.text
    assert reading.confidence + sum(other.confidence for other in reading.alternatives) <= 1 + 1e-9
    edges = [edge for char in reading.chars for edge in char.span]
    assert edges == sorted(edges)


@given(frames(), st.sampled_from([0, 0.5]))
def test_a_wide_beam_equals_brute_force(chances, weight):
    assume(chances.min() > 1e-3)
    truth = {t: p * np.exp(weight * PRIOR.score(t)) for t, p in brute_force(chances).items()}
    with mock.patch.object(beam, "PRUNE_RATIO", 0):
        [best, *_] = beam.search(beam.steps_of(chances, SMALL), 1000, PRIOR, weight)
    assert truth[best.text] == pytest.approx(max(truth.values()), rel=1e-3)
    assert best.score == pytest.approx(truth[best.text], rel=1e-2)

"""Generators for the property tests, over the characters a, b and 1."""

import numpy as np
from hypothesis import strategies as st

patterns = st.recursive(
    st.sampled_from(["a", "b", "1", ".", r"\d", "[ab]", "[^a]", "^", "$"]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("({}|{})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,3}", "*?"])),
    ),
    max_leaves=6,
)


@st.composite
def frames(draw, classes=4, longest=5):
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    peakiness = draw(st.sampled_from([0.2, 1.0, 5.0]))
    chances = generator.dirichlet([peakiness] * classes, draw(st.integers(1, longest))) + 1e-6
    return (chances / chances.sum(axis=1, keepdims=True)).astype(np.float32)

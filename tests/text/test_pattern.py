import itertools
import re

import pytest
from hypothesis import given
from strategies import patterns

from literatim import OptionError
from literatim.text.charset import Charset
from literatim.text.constraints.pattern import compile_pattern

SMALL = Charset("ab1")


@given(patterns)
def test_an_automaton_accepts_what_python_matches(pattern):
    table = compile_pattern(pattern, SMALL)
    for length in range(5):
        for text in map("".join, itertools.product(SMALL.characters, repeat=length)):
            assert table.matches(SMALL.encode(text)) == bool(re.fullmatch(pattern, text)), text


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        (r"(?i)ab\d", "Ab7", "Ac7"),
        (r"^a$|^bb$", "bb", "ab"),
        (r"\w+", "café", "ca fé"),
        (r"(?a:\w+)", "cafe", "café"),
        (r"[^Ж]", "a", "aa"),
        (r"[\]\-^\\ ]+", "]-^\\ ", "a"),
    ],
)
def test_flags_anchors_and_escapes_mean_what_they_do_in_python(pattern, yes, no):
    charset = Charset()
    table = compile_pattern(pattern, charset)
    assert table.matches(charset.encode(yes))
    assert not table.matches(charset.encode(no))


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[a-", "invalid"),
        ("[[:digit:]]", "invalid"),
        (r"(a)\1", "unsupported.*backreference"),
        ("a(?=b)b", "unsupported.*lookahead"),
        (r"\ba", "unsupported.*boundary"),
        ("a{100000000}", "too large"),
        ("a{99999999999999999999}", "too large"),
        ("((){9999}){9999}", "too large"),
        ("[ab]*a[ab]{20}", "too large"),
        ("(" * 499 + ")" * 499, "too large"),
        ("a" * 1001, "too large"),
        ("Ж1", "outside the model's charset.*Ж"),
        ("[Б-Ж]", "outside the model's charset"),
    ],
)
def test_a_bad_pattern_says_what_kind_of_bad(pattern, cause):
    with pytest.raises(OptionError, match=cause):
        compile_pattern(pattern, Charset())

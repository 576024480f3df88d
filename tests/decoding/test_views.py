"""Decoding several views of a crop, and what context does with misspellings and codes."""

from dataclasses import replace

import numpy as np
import pytest
from support import decode, seen

from literatim.decoding.scoring import score, score_views

FIRST = seen("B", {"U": 0.6, "O": 0.4}, "X")
SURER = seen("B", {"U": 0.1, "O": 0.9}, "X", {"": 1})


def test_views_are_averaged_and_the_literal_is_theirs():
    reading = decode(FIRST, SURER, context=0, alternatives=1)
    assert reading.text == reading.literal == "BOX"
    assert reading.confidence == pytest.approx(0.65, abs=1e-3)
    assert not any(char.inferred for char in reading.chars)
    assert reading.alternatives[0].text == "BUX"
    assert reading.alternatives[0].confidence == pytest.approx(0.35, abs=1e-3)


def test_views_of_other_lengths_score_together_as_alone():
    views, texts = [FIRST, seen("BOXES" * 30), SURER], ["BOX", "", "BOXES" * 30]
    alone = [score(view, texts) for view in views]
    np.testing.assert_allclose(score_views(views, texts), alone, rtol=1e-9)


def test_a_view_that_cuts_letters_off_does_not_win_by_being_short():
    whole = seen({"S": 0.8, "5": 0.2}, "TATION")
    assert decode(whole, seen("ATION"), context=0).text == "STATION"


@pytest.mark.parametrize("constraint", [{"pattern": "B[AU]X"}, {"lexicon": ["BUX", "FOX"]}])
def test_a_constraint_holds_over_views(constraint):
    reading = decode(FIRST, SURER, **constraint)
    assert (reading.text, reading.literal) == ("BUX", "BOX")
    assert reading.confidence == pytest.approx(0.35, abs=1e-3)
    assert [char.inferred for char in reading.chars] == [False, True, False]


def test_spans_from_a_wider_view_stay_inside_the_crop():
    wider = replace(SURER, left=-40, right=FIRST.right + 60)
    edges = [edge for char in decode(FIRST, wider).chars for edge in char.span]
    assert edges == sorted(edges)
    assert (edges[0], edges[-1]) == (0, FIRST.right)


def test_context_mends_the_blurred_letter_of_a_misspelt_word_and_leaves_the_misspelling():
    misspelt = seen("RE", {"5": 0.6, "S": 0.4}, "TAUR", {"E": 0.9, "A": 0.1}, "NT")
    assert decode(misspelt, context=0.3).text == "RESTAURENT"
    assert decode(misspelt, context=1).text == "RESTAURANT"


@pytest.mark.parametrize(
    "places",
    [
        ("5", {"B": 0.8, "8": 0.2}, "1"),
        ("W", {"O": 0.6, "E": 0.4}, "B 4471"),
        ("1", {"B": 0.55, "8": 0.45}, "1 9839"),
        ("N78 ", {"8": 0.55, "B": 0.45}, "BY"),
        ("WO", {"B": 0.55, "R": 0.45}, "K295"),
        ("KA 19", {"Z": 0.6, "": 0.4}, "X 88"),
    ],
)
def test_context_leaves_a_code_to_sight(places):
    reading = decode(seen(*places), context=1)
    assert reading.text == reading.literal


def test_the_form_of_a_passports_line_tells_its_o_from_its_zero():
    before, after = "L898902C36UT", "7408122F1204159ZE184226B<<<<<10"
    line = seen(before, {"0": 0.97, "O": 0.03}, after)
    reading = decode(line, context=0.3)
    assert (reading.text, reading.literal) == (f"{before}O{after}", f"{before}0{after}")
    assert reading.chars[len(before)].inferred
    assert decode(line, context=0).text == reading.literal


def test_a_vocabulary_still_speaks_for_its_codes():
    code = seen("W", {"O": 0.6, "E": 0.4}, "B4471")
    assert decode(code, context=0.5, vocabulary=["WEB4471"]).text == "WEB4471"


def test_views_that_a_constraint_is_not_searched_in_still_count():
    views = [seen("B", {"U": prob, "O": 1 - prob}, "X") for prob in (0.6, 0.9, 0.3)]
    reading = decode(*views, lexicon=["BUX", "Bux", "BOX"], alternatives=1)
    assert (reading.text, reading.alternatives[0].text) == ("BUX", "BOX")
    assert reading.confidence == pytest.approx(0.6, abs=1e-3)

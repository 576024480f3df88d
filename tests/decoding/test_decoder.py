import itertools
import re
import string

import numpy as np
import pytest
from support import decode, seen

from literatim import OptionError
from literatim.decoding.constraint import Constraint
from literatim.decoding.emissions import Emissions, decode_ahead
from literatim.text.charset import Charset

DOUBTFUL = seen("UNIVERSIT", {"I": 0.6, "Y": 0.4})


def inferred(reading):
    return [at for at, char in enumerate(reading.chars) if char.inferred]


def test_context_zero_reads_by_sight():
    reading = decode(DOUBTFUL, context=0)
    assert reading.text == "UNIVERSITI"
    assert reading.literal == "UNIVERSITI"
    assert inferred(reading) == []
    assert reading.confidence == pytest.approx(0.6, abs=1e-3)


def test_context_settles_a_doubt_and_says_so():
    reading = decode(DOUBTFUL, context=1)
    assert reading.text == "UNIVERSITY"
    assert reading.literal == "UNIVERSITI"
    assert inferred(reading) == [9]
    assert reading.chars[9].confidence == pytest.approx(0.4, abs=1e-3)


@pytest.mark.parametrize("constraint", [{}, {"pattern": "[A-Z]+"}])
def test_no_amount_of_word_knowledge_overrides_a_clear_character(constraint):
    sight = seen({"I": 0.5, "J": 0.5}, "NTERNATIONA", {"Q": 0.997, "L": 0.003})
    reading = decode(sight, context=1, vocabulary=["international"], **constraint)
    assert reading.text == "INTERNATIONAQ"


def test_context_restores_a_faint_letter():
    reading = decode(seen("STRE", {"": 0.6, "E": 0.4}, "T"), context=1)
    assert reading.text == "STREET"
    assert reading.literal == "STRET"
    assert len(inferred(reading)) == 1


def test_context_works_on_each_word_of_a_line():
    sight = seen(
        "Th",
        {"c": 0.6, "e": 0.4},
        " Old Mi",
        {"1": 0.6, "l": 0.4},
        "l, 2",
        {"O": 0.6, "0": 0.4},
        "24",
    )
    reading = decode(sight, context=1)
    assert reading.text == "The Old Mill, 2024"
    assert inferred(reading) == [2, 10, 15]


def test_language_and_vocabulary_change_what_is_preferred():
    sight = seen("STRA", {"S": 0.5, "5": 0.5}, {"B": 0.6, "S": 0.4}, "ENBAH", {"M": 0.7, "N": 0.3})
    assert decode(sight, context=1, vocabulary=["stra5benbahm"]).text == "STRA5BENBAHM"
    sight = seen("NI", {"G": 0.5, "C": 0.5}, "HT")
    assert [decode(sight, context=1, language=code).text for code in ("en", "de")] == [
        "NIGHT",
        "NICHT",
    ]


def test_a_pattern_takes_the_allowed_twin():
    reading = decode(seen("AB", {"O": 0.7, "0": 0.3}, "12"), pattern=r"[A-Z]{2}\d{3}")
    assert reading.text == "AB012"
    assert reading.literal == "ABO12"
    assert inferred(reading) == [2]


@pytest.mark.parametrize(("entry", "share"), [("Celkem", 0.8), ("Ce1kem", 0.2)])
def test_a_constraint_never_makes_a_text_surer_than_its_rivals_allow(entry, share):
    sight = seen("Ce", {"l": 0.8, "1": 0.2}, "kem")
    for constraint in ({"lexicon": [entry]}, {"pattern": entry}, {"allow": entry}):
        assert decode(sight, context=0, **constraint).confidence == pytest.approx(share, abs=1e-3)


def test_alternatives_do_not_get_the_share_of_forbidden_texts():
    sight = seen("12", {"B": 0.6, "8": 0.3, "3": 0.1})
    [other] = decode(sight, context=0, pattern=r"\d+", alternatives=1).alternatives
    assert other.text == "123"
    assert other.confidence == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("option", [{"context": 1}, {"lexicon": ["HOSPITAL"]}])
def test_a_removed_letter_is_marked(option):
    reading = decode(seen("HOSPI", {"I": 0.6, "": 0.4}, "TAL"), **option)
    assert reading.text == "HOSPITAL"
    [removed] = reading.removed
    assert reading.text[: removed.at] + removed.text + reading.text[removed.at :] == "HOSPIITAL"
    assert inferred(reading) == [removed.at - 1]


@pytest.mark.parametrize("ending", ["", {"!": 0.6, "l": 0.4}])
def test_a_long_line_full_of_doubts_is_read_under_a_loose_pattern(ending):
    sight = seen(*[{"a": 0.6, "e": 0.4}, "bc "] * 30, "d", ending)
    assert decode(sight, context=0, pattern="[^!]*").text == "abc " * 30 + "d" + "l" * bool(ending)


@pytest.mark.parametrize(
    ("allow", "shown"), [("A-Z", "KITE"), ("A-Z0-9", "K2"), ("A-Z-", "K-M"), ("789-AB", "9-A")]
)
def test_allow_takes_ranges(allow, shown):
    assert decode(seen(shown), allow=allow).text == shown


def test_classes_that_fold_into_one_keep_their_probability():
    frames = np.array([[0.1, 0.2, 0.3, 0.4]], np.float32)
    merged = Constraint(None, None, {2: 1, 3: 1}).merge(frames)
    assert merged[0] == pytest.approx([0.1, 0.9, 0, 0])


def test_a_pattern_finds_a_text_that_no_beam_would_hold():
    sight = seen(*[{"O": 1, "0": 1e-6}] * 17)
    reading = decode(sight, pattern=r"\d{17}")
    assert reading.text == "0" * 17
    assert reading.confidence < 0.01


@pytest.mark.parametrize(
    ("shown", "constraint"),
    [
        ("HELLO", {"pattern": r"\d{4}"}),
        ("HELLO", {"allow": "0123456789"}),
        ("HELLO", {"lexicon": ["EXIT", "HELLA"]}),
        ("KB-7T3X-9140", {"pattern": r"[A-Z]{2}\d{4}"}),
        ("12.50", {"pattern": r"\d+"}),
        ({"": 1}, {"pattern": r"\d+"}),
    ],
)
def test_an_image_that_contradicts_every_allowed_text_has_none(shown, constraint):
    reading = decode(seen(shown), **constraint)
    assert reading.text == ""
    assert reading.confidence == 0
    assert reading.literal == decode(seen(shown), context=0).text
    assert "contradicts" in reading.warning


@pytest.mark.parametrize(
    ("shown", "text"), [("AB-12", "AB12"), ("217", "21.7"), ("S0l", "501"), ("exit", "EXIT")]
)
def test_what_a_format_is_there_to_settle_is_no_contradiction(shown, text):
    assert decode(seen(shown), pattern=re.escape(text)).text == text


def test_a_gap_is_passed_over_only_where_no_allowed_text_has_a_space():
    sight = seen("AB 123")
    assert decode(sight, pattern=r"[A-Z]+\d+").confidence > 0.99
    assert decode(sight, pattern=r"[A-Z]+ ?\d+").text == "AB 123"


def test_a_lexicon_matches_in_any_case_and_returns_its_own_spelling():
    reading = decode(seen("NEW YORK"), lexicon=["Newark", " New  York ", ""])
    assert reading.text == "New York"
    assert reading.confidence > 0.99
    assert decode(seen("US"), lexicon=["us", "US", "Us"]).text == "US"


def test_constraints_combine():
    sight = seen({"8": 0.5, "B": 0.3, "3": 0.2}, "12")
    entries = ["812", "B12", "312"]
    assert decode(sight, lexicon=entries, pattern=r"[^8]\d+").text == "B12"
    assert decode(sight, lexicon=entries, pattern=r"[^8]\d+", allow=string.digits).text == "312"


def test_a_large_lexicon_is_searched_and_not_scanned(monkeypatch):
    monkeypatch.setattr("literatim.decoding.constrained_search.MAX_PREFIXES", 20)
    entries = ["".join(letters) for letters in itertools.product("ABCDEFGHIJ", repeat=5)]
    assert decode(seen("JA", {"0": 0.8, "D": 0.2}, "ED"), lexicon=entries).text == "JADED"


def test_alternatives_come_best_first_and_share_the_remaining_doubt():
    sight = seen("12", {"3": 0.6, "8": 0.3, "9": 0.1})
    others = decode(sight, context=0, alternatives=2).alternatives
    assert [other.text for other in others] == ["128", "129"]
    assert [other.confidence for other in others] == pytest.approx([0.3, 0.1], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"context": 1.5}, "from 0 to 1"),
        ({"context": float("nan")}, "from 0 to 1"),
        ({"context": "1"}, "from 0 to 1"),
        ({"allow": ""}, "empty"),
        ({"allow": "aЖ"}, "charset.*Ж"),
        ({"allow": "abc", "pattern": r"\d"}, "no text matches"),
        ({"lexicon": [" "]}, "empty"),
        ({"lexicon": [7]}, "strings"),
        ({"lexicon": ["ok", "Жук"]}, "charset.*Жук"),
        ({"lexicon": ["ok"], "pattern": r"\d"}, "no entry"),
        ({"lexicon": ["ok"], "vocabulary": ["fine"]}, "closed list"),
        ({"language": "ru"}, "lacks common letters"),
        ({"language": "cs"}, "lacks common letters"),
        ({"alternatives": -1}, "from 0 to 100"),
    ],
)
def test_a_wrong_option_names_its_cause(options, cause):
    with pytest.raises(OptionError, match=cause):
        decode(DOUBTFUL, **options)


def test_each_crop_of_a_batch_is_spelt_with_its_own_characters():
    frames = np.eye(3, dtype=np.float32)[[1, 0, 2]]
    batch = [Emissions(frames, Charset(own), 3, 0, 3) for own in ("ab", "xy")]
    decode_ahead(batch)
    assert [each.greedy.text for each in batch] == ["ab", "xy"]

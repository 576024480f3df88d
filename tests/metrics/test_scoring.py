import numpy as np
import pytest

from literatim.metrics.accuracy import Score
from literatim.metrics.calibration import accepted_at, calibration_error
from literatim.metrics.reliance import Matched, measure_reliance
from literatim.text.charset import Charset
from literatim.text.protocol import Protocol


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [("36", "cafeno5"), ("62", "CafeNo5"), ("94", "Cafe,No.5"), ("exact", "Café, No. 5€")],
)
def test_each_protocol_keeps_what_it_says(protocol, expected):
    assert Protocol(protocol).normalise("Cafe\u0301, No. 5€") == expected


def test_skipped_labels_are_counted_by_reason():
    score = Score(Protocol.FOLDED)
    outcomes = [score.add(label, "a" * 25) for label in ("a " * 25, "a" * 25 + "!", "?!", "")]
    assert outcomes == [True, None, None, None]
    assert score.skipped == {"label longer than 25 characters": 1, "label empty in charset 36": 2}


def test_exact_skips_nothing():
    score = Score(Protocol.EXACT)
    assert [score.add("", ""), score.add("a" * 40, "a" * 40), score.add("a b", "ab")] == [
        True,
        True,
        False,
    ]


def test_edit_measures_match_a_worked_example():
    score = Score(Protocol.FOLDED)
    score.add("kitten", "sitting")
    score.add("Stop", "STOP")
    assert score.accuracy == 50
    assert score.one_minus_ned == pytest.approx(100 * (4 / 7 + 1) / 2)
    assert score.character_error_rate == pytest.approx(30)


def test_calibration_error_does_not_let_bins_cancel():
    confidences = [0.2] * 50 + [0.8] * 50
    assert calibration_error(confidences, [True] * 50 + [False] * 50) == pytest.approx(80)
    honest = np.tile([True, False, False, False, False], 10)
    assert calibration_error(confidences, [*honest, *~honest]) == pytest.approx(0)


def test_acceptance_takes_the_lowest_threshold_that_holds():
    confidences = np.linspace(1, 0.5, 200).tolist()
    right = [False] + [True] * 99 + [False] * 100
    assert accepted_at(0.99, confidences, right) == (50, confidences[99])


def test_acceptance_cannot_split_equal_confidences():
    assert accepted_at(0.99, [0.9, 0.9, 0.9], [True, False, True]) == (0, None)


def test_a_near_miss_read_as_its_word_counts_as_autocorrected():
    written = [Matched("house", "hovse", "qzkrt"), Matched("table", "tabke", "xxyzw")]
    result = measure_reliance(written, ["HOUSE", "house", "qzkrt", "table", "tabke", ""])
    assert result.words == 100
    assert result.near_misses == 50
    assert result.random == 50
    assert result.gap == 50
    assert result.autocorrected == 50


def test_a_charset_takes_regex_characters_as_themselves():
    charset = Charset("a-]^\\ z")
    assert charset.decode(charset.encode("^ \\]-")) == "^ \\]-"
    assert charset.unknown("abz") == "b"

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CONFIG, draw, photo, seen

from literatim import OptionError
from literatim.decoding.spotting import frames_of
from literatim.matching.options import spotter_for


def spotted(*places, walls=(), **options):
    spots = spotter_for(CONFIG, options).spots(frames_of(seen(*places)), set(walls))
    return [spot.text for spot in spots]


@pytest.mark.parametrize(
    ("line", "pattern", "expected"),
    [
        ("Exp.Dt.:02/2026", r"\d\d/20\d\d", ["02/2026"]),
        ("Exp O2/2026", r"\b\d\d/20\d\d\b", ["02/2026"]),
        ("123456 A1234 1234", r"\d{4}", ["1234"]),
        ("2 12.50 3.10", r"\d+\.\d\d", ["12.50", "3.10"]),
        ("MSKU 123456 7", r"[A-Z]{4}\d{7}", ["MSKU1234567"]),
        ("Total 9.20", r"Total \d+\.\d+", ["Total 9.20"]),
        ("Oil 8 0 4", r"\d{3}", []),
        ("HARBOUR", r"\d{7}", []),
    ],
)
def test_what_matches(line, pattern, expected):
    assert spotted(line, pattern=pattern) == expected


@given(st.text("ab23-.", min_size=1, max_size=14), st.sampled_from([r"\d+", r"[ab]\d", r"\d-\d"]))
def test_on_clear_text_it_finds_as_re_does(line, pattern):
    expected = re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", line)
    found = spotted(line, pattern=pattern)
    assert len(found) == len(expected)
    assert all(re.fullmatch(pattern, text) and text in line for text in found)


def test_the_pattern_settles_a_doubt_and_the_check_picks_among_alternatives():
    assert spotted("No 4", {"B": 0.7, "8": 0.3}, pattern=r"\d\d") == ["48"]
    doubtful = ("12", {"3": 0.9, "8": 0.1})
    assert spotted(*doubtful, pattern=r"\d+") == ["123"]
    assert spotted(*doubtful, pattern=r"\d+", check=lambda text: int(text) % 2 == 0) == ["128"]
    assert spotted("123", pattern=r"\d+", check=lambda text: int(text) % 2 == 0) == []


def test_entries_are_found_in_any_case_and_returned_as_listed():
    assert spotted("To NEW YORK, Yorkshire", lexicon=["New York", "York", "Paris"]) == ["New York"]


def test_a_match_is_placed_and_runs_across_near_pieces_only(reader):
    near = photo(("MSKU", (20, 40)), ("123456 7", (135, 40)), ("Exp.Dt.:02/2026", (40, 200)))
    [code] = reader.find(near, pattern=r"[A-Z]{4}\d{7}")
    assert (code.text, code.literal, code.page) == ("MSKU1234567", "MSKU 123456 7", 1)
    [date] = reader.find(near, pattern=re.compile(r"\d\d/20\d\d"))
    assert (*date.polygon[0], *date.polygon[2]) == pytest.approx((170, 203, 298, 235), abs=13)
    assert date.confidence > 0.5
    far = photo(("MSKU", (20, 40)), ("1234567", (310, 40)))
    assert reader.find(far, pattern=r"[A-Z]{4}\d{7}") == []


def test_the_command(run, reader, tmp_path):
    draw("Lot 4471 of 2026").save(tmp_path / "a.png")
    draw("Harbour").save(tmp_path / "b.png")
    one = run("find", tmp_path / "a.png", "--pattern", r"\d{4}")
    assert (one.status, one.out) == (0, "4471\n2026\n")
    both = run("find", tmp_path, "--pattern", r"\d{4}", "--format", "jsonl")
    rows = [(row["text"], row["confidence"] > 0) for row in map(json.loads, both.out.splitlines())]
    assert (both.status, rows) == (1, [("4471", True), ("2026", True), ("", False)])
    assert run("find", tmp_path).status == run("find", tmp_path, "--pattern", "(").status == 2
    with pytest.raises(OptionError, match="pattern or a lexicon"):
        reader.find(draw("a"))

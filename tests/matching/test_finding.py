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
        ("1,234.56 -45.00 1.00- 2 150.00 7.50", r"\d+\.\d\d", ["7.50"]),
        ("1,234.56 -45.00", r"-?[\d,]+\.\d\d", ["1,234.56", "-45.00"]),
        ("Bus 97 154", r"\d{5}", []),
        ("Bus 97 154", r"\d+", ["97", "154"]),
        ("PO 12345 2 PCS", r"PO\d+", ["PO12345"]),
        ("BILL TO ACME", r"[A-Z0-9]{6}", []),
        ("the rapist", r"[a-z]{9}", []),
        ("4 006381 333931", r"\d{13}", ["4006381333931"]),
    ],
)
def test_what_matches(line, pattern, expected):
    assert spotted(line, pattern=pattern) == expected


ATOMS = st.sampled_from([r"\d", r"\w", "[a-c]", "a", "2", "[b3]"])
PARTS = st.tuples(ATOMS, st.sampled_from(["", "+", "{2}", "{1,3}", "*"])).map("".join)


@given(st.text("abc23 :", min_size=1, max_size=16), st.lists(PARTS, min_size=1, max_size=3))
def test_on_clear_text_it_finds_the_matches_of_re_that_stand_whole(line, parts):
    line, pattern = " ".join(line.split()) or "a", "".join(parts)
    whole = [each[0] for each in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", line) if each[0]]
    spots = spotter_for(CONFIG, {"pattern": pattern}).spots(frames_of(seen(line)), set())
    assert [spot.text for spot in spots if " " not in spot.literal] == whole


def test_a_check_swaps_no_look_alikes_and_takes_the_shortest_stretch():
    assert spotted("A10", pattern=r"\w+", check=lambda text: "O" in text) == []
    assert spotted("AB12 3456 CDEF", pattern=r"[A-Z]{2}\w{6,}", check=bool) == ["AB123456"]


def test_each_alternative_that_is_checked_is_counted():
    frames = frames_of(seen("12", {"3": 0.5, "8": 0.3, "9": 0.2}))
    [spot] = spotter_for(CONFIG, {"pattern": r"\d+", "check": "129".__eq__}).spots(frames, set())
    assert spot.tries == 3


@pytest.mark.parametrize(
    ("code", "line", "expected"),
    [
        ("iban", "IBAN DE89 37O4 0044 0532 0130 00 BIC COBADEFF", "DE89370400440532013000"),
        ("IBAN", "GB82WEST12345698765432", "GB82WEST12345698765432"),
        ("isbn", "ISBN 978-0-306-40615-7", "9780306406157"),
        ("isbn", "ISBN 0-306-40615-2", "0306406152"),
        ("ean", "4 006381 333931", "4006381333931"),
        ("container", "CSQU 305438 3 22G1", "CSQU3054383"),
        ("container", "CSQU 305438-3", "CSQU3054383"),
        ("iban", "BE68 5390 0754 7034", "BE68539007547034"),
        ("vin", "VIN 1M8GDM9AXKP042788", "1M8GDM9AXKP042788"),
        ("mrz", *["L898902C36UTO7408122F1204159ZE184226B<<<<<10"] * 2),
    ],
)
def test_a_code_is_found_only_with_its_check_digits(code, line, expected):
    assert spotted(line, code=code) == [expected]
    assert spotted(line.replace("4", "7", 1), code=code) == []


def test_a_phone_number_is_no_ean_and_a_wide_gap_parts_two_numbers():
    assert spotted("Tel 0049 30 1234 561", code="ean") == []
    assert spotted("Qty 2 ", *[{"": 1}] * 3, "145.00", pattern=r"\d+\.\d\d") == ["145.00"]


def test_the_start_of_a_long_isbn_is_no_short_one():
    assert spotted("ISBN 978-3-915398-86-1", code="isbn") == []


def test_a_code_takes_no_pattern_and_has_a_known_name():
    for options, problem in (({"code": "pin"}, "one of"), ({"code": "ean", "pattern": "a"}, "own")):
        with pytest.raises(OptionError, match=problem):
            spotted("a", **options)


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
    draw("CSQU 305438 3").save(tmp_path / "a.png")
    assert run("find", tmp_path / "a.png", "--code", "container").out == "CSQU3054383\n"
    with pytest.raises(OptionError, match="pattern or a lexicon"):
        reader.find(draw("a"))

"""Reading order, paragraphs and tables, on pieces whose places are given."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from literatim import Char, Reading
from literatim.imaging.ribbons import Ribbon
from literatim.page.assembly import as_photo
from literatim.page.layout import arrange
from literatim.page.pieces import Frame, Page, Piece
from literatim.page.skew import page_axes
from literatim.recognition.crops import RecognisedCrop

PROSE = "the quick brown fox jumps"


def piece(text, left, top, slant=0.0):
    """Each character is 8 pixels wide. A run of spaces is read as one."""
    turn = ((math.cos(slant), -math.sin(slant), 0), (math.sin(slant), math.cos(slant), 0))
    width, chars = 8 * len(text), []
    for at, character in enumerate(text):
        if character != " " or text[at - 1] != " ":
            chars.append(Char(character, 0.99, False, (8 * at, 8 * at + 8)))
    read = " ".join(text.split())
    crop = RecognisedCrop(
        Reading(read, 0.9, read, tuple(chars)), {}, (), (width, 20), (0, 0, width, 20)
    )
    return Piece(
        crop, Ribbon.of_box(left, top, left + width, top + 20).mapped(turn), Frame((999, 999))
    )


def laid_out(pieces):
    return as_photo(Page(arrange(pieces, page_axes([each.region for each in pieces])), (999, 999)))


def typed(*lines):
    """One piece for each line, across all its gaps."""
    return laid_out(
        [piece(t.strip(), 8 * (len(t) - len(t.lstrip())), 20 * n) for n, t in enumerate(lines) if t]
    )


@given(st.permutations(range(6)), st.floats(-3.1, 3.1))
def test_rows_follow_the_slant(order, slant):
    pieces = [piece(str(n) * 9, 200 * (n % 3), 30 * (n // 3) - n, slant) for n in order]
    assert [word.text[0] for word in laid_out(pieces).words] == list("012345")


def test_lines_that_cross_a_gutter_are_cut_and_a_heading_may_span_it():
    body = [f"{PROSE} a{n}   {PROSE} b{n}" for n in range(6)]
    page = typed(f"title {PROSE} {PROSE}", *body, f"foot {PROSE} {PROSE}")
    marks = [word.text for word in page.words if word.text not in PROSE]
    assert marks == ["title", *(f"{side}{n}" for side in "ab" for n in range(6)), "foot"]
    for line in page.lines:
        assert math.prod(w.confidence for w in line.words) == pytest.approx(line.reading.confidence)
        assert line.reading.literal == line.reading.text
    assert page.lines[1].polygon[1][0] < page.lines[7].polygon[0][0]


def test_a_running_head_is_no_part_of_the_columns():
    page = typed(f"{'Journal':31}Page 12", "", "", *[f"{PROSE} aa   {PROSE} bb"] * 6)
    assert page.lines[0].reading.text == "Journal Page 12"


def test_spaces_that_stand_below_each_other_are_no_gutter():
    lines = [f"{PROSE} {PROSE} {n}" for n in range(4)]
    assert typed(*lines).text == "\n".join(lines)


def test_an_item_shares_a_line_with_its_price():
    page = typed(*(f"{PROSE}          {n}.50" for n in range(9)))
    assert page.text == "\n".join(f"{PROSE} {n}.50" for n in range(9))


def test_a_table_keeps_its_cells_whole_and_its_empty_ones_in_place():
    page = typed(
        "Part          Note                 Qty    Price",
        "Bolt          Fits the older         4     1.20",
        "              kind of pump",
        "Nut                                 12     0.30",
        "Hinge         Brass                        7.00",
    )
    [table] = page.tables
    assert table.rows == [
        ["Part", "Note", "Qty", "Price"],
        ["Bolt", "Fits the older kind of pump", "4", "1.20"],
        ["Nut", "", "12", "0.30"],
        ["Hinge", "Brass", "", "7.00"],
    ]
    assert page.lines[1].reading.text == "Bolt Fits the older kind of pump 4 1.20"
    assert page.to_dict()["blocks"][0]["rows"] == table.rows
    assert page.at_least(0.85).tables[0].rows == [table.rows[n] for n in (0, 2, 3)]


def test_a_table_beside_prose_is_read_apart_from_it():
    page = typed(*(f"{PROSE} over    Row{n}    {n}.10    {n}.20" for n in range(9)))
    assert [block.kind for block in page.blocks] == ["text", "table"]
    assert page.tables[0].rows[8] == ["Row8", "8.10", "8.20"]


def test_paragraphs_and_the_items_of_a_list_are_blocks_and_no_table():
    page = typed(PROSE, PROSE, "ends.", "", PROSE, "goes on:", *(f"{n}.   An item" for n in "123"))
    assert [len(block.lines) for block in page.blocks] == [3, 2, 1, 1, 1]
    assert not page.tables

"""Nothing on a page vanishes, and what is no text stays out. Pillow draws the pages."""

import io
import itertools
import math
import random

import numpy as np
import pytest
from invoice import PROSE, sheet
from PIL import Image, ImageDraw, ImageFont, ImageOps
from support import MONO, SANS, SERIF, decode, draw, seen

from literatim.imaging.pages import load_page, pages_in

pytestmark = pytest.mark.filterwarnings("ignore::literatim.UnknownCharacterWarning")

LINES = (
    "Ships leave the harbour at noon",
    "Parcels wait beside the north gate",
    "Drivers sign for every crate",
)


class Sheet:
    def __init__(self, size=(640, 320), font=SERIF, points=22):
        self.image, self.font, self.points = Image.new("RGB", size, "white"), font, points
        self.pen = ImageDraw.Draw(self.image)

    def write(self, text, x, y, ink="black", anchor="ls", points=None):
        self.pen.text(
            (x, y), text, ink, ImageFont.truetype(self.font, points or self.points), anchor
        )
        return self

    def prose(self, lines=LINES, x=40, y=60):
        for row, line in enumerate(lines):
            self.write(line, x, y + 36 * row)
        return self


def test_no_amount_loses_its_sign_and_no_lone_cell_is_lost(reader):
    rng, sheet, rows = random.Random(0), Sheet((640, 520)), []
    for row in range(12):
        cells = ["Crates", rng.choice("147-"), f"−{rng.uniform(1, 900):.2f}"]
        for cell, x in zip(cells, (120, 300, 560), strict=True):
            sheet.write(cell, x, 50 + 38 * row, anchor="rs")
        rows.append([cell.replace("−", "-") for cell in cells])
    assert reader.read_photo(sheet.image).tables[0].rows == rows


def test_a_table_of_lone_digits_and_dashes_is_read_upright(reader):
    rng, sheet, rows = random.Random(1), Sheet((900, 420)), []
    for row in range(10):
        rows.append(["Crates", *rng.choices(("0", "0.00", "7", "12", "-"), k=6)])
        for column, cell in enumerate(rows[-1]):
            sheet.write(cell, 140 + 110 * column, 50 + 34 * row, anchor="rs")
    assert reader.read_photo(sheet.image).tables[0].rows == rows


def test_accounts_that_rule_only_their_figures_are_one_table(reader):
    sheet, rows = Sheet((900, 320)), []
    for row, name in enumerate(("Freight", "Storage", "Wages", "Total")):
        rows.append([name, *(f"{347 * (row + 2) + 29 * column:,}" for column in range(3))])
        sheet.write(name, 40, 90 + 40 * row)
        for column, cell in enumerate(rows[-1][1:]):
            sheet.write(cell, 500 + 170 * column, 90 + 40 * row, anchor="rs")
    for y in (58, 182, 222):
        sheet.pen.line((550, y, 850, y), "black", 2)
    assert [table.rows for table in reader.read_photo(sheet.image).tables] == [rows]


@pytest.mark.parametrize("skew", [0, 1.2, -3])
def test_a_ruled_table_keeps_a_cell_of_two_lines_whole(reader, skew):
    sheet = Sheet()
    for x in (30, 220, 480, 610):
        sheet.pen.line((x, 30, x, 250), "black")
    for y in (30, 80, 190, 250):
        sheet.pen.line((30, y, 610, y), "black")
    sheet.write("Part", 40, 62).write("Place", 230, 62).write("Count", 490, 62)
    sheet.write("Anchor", 40, 140).prose(("North Quay", "Shed Twelve"), 230, 120).write(
        "48", 490, 140
    )
    sheet.write("Chain", 40, 228).write("75", 490, 228)
    scan = sheet.image.rotate(skew, Image.Resampling.BICUBIC, True, fillcolor="white")
    assert reader.read_photo(scan).tables[0].rows == [
        ["Part", "Place", "Count"],
        ["Anchor", "North Quay Shed Twelve", "48"],
        ["Chain", "", "75"],
    ]


def test_headings_on_their_side_do_not_turn_a_table(reader):
    sheet, rng = Sheet((520, 520), SANS), random.Random(2)
    rows = [[name, *rng.choices("2345", k=4)] for name in ("Ann", "Bob", "Cat", "Dan", "Eve")]
    for column, heading in enumerate(("Mathematics exam", "Modern history", "Music and drama"), 1):
        sheet.image.paste(draw(heading, size=22).rotate(90, expand=True), (30 + 90 * column, 20))
    for (y, row), x in itertools.product(enumerate(rows), range(5)):
        sheet.write(row[x], 40 + 90 * x, 300 + 44 * y)
    page = reader.read_photo(sheet.image)
    assert (page.rotation, page.tables[-1].rows[-5:]) == (0, rows)


@pytest.mark.parametrize("zoom", [2.5, 3.2])
def test_large_prose_is_read_in_whole_lines(reader, zoom):
    image = Sheet((640, 420)).prose(LINES * 3).image
    large = image.resize((round(640 * zoom), round(420 * zoom)), Image.Resampling.LANCZOS)
    assert reader.read_photo(large).text == "\n".join(LINES * 3)


def test_bullets_are_read(reader):
    sheet = Sheet().prose(x=70)
    for row in range(3):
        sheet.pen.ellipse((40, 48 + 36 * row, 48, 56 + 36 * row), "black")
    assert reader.read_photo(sheet.image).text.split("\n") == [f"• {line}" for line in LINES]


def test_a_drop_cap_starts_its_word(reader):
    sheet = Sheet().write("S", 36, 96, points=76).prose((LINES[0][1:], LINES[1]), x=92)
    page = reader.read_photo(sheet.write(LINES[2], 40, 132).image)
    assert page.text == "\n".join(LINES)
    assert page.words[0].text == "Ships"


def test_leaders_are_no_text_and_page_numbers_stay(reader):
    sheet, entries = Sheet(), (("Harbour", "1"), ("Warehouse", "27"), ("Customs", "104"))
    for row, (title, number) in enumerate(entries):
        sheet.write(f"{title} {'.' * 46}", 40, 60 + 40 * row).write(
            number, 600, 60 + 40 * row, anchor="rs"
        )
    assert reader.read_photo(sheet.image).text == "\n".join(map(" ".join, entries))


def test_letters_in_boxes_are_one_word(reader):
    sheet = Sheet(font=SANS).write("Account", 30, 110)
    for at, letter in enumerate("KD40726  "):
        sheet.pen.rectangle((200 + 34 * at, 82, 234 + 34 * at, 122), outline="black")
        sheet.write(letter, 217 + 34 * at, 110, anchor="ms")
    assert reader.read_photo(sheet.image).text == "Account KD40726"


def test_the_back_of_the_leaf_is_left_out_and_pale_text_is_kept(reader):
    sheet = Sheet((760, 360))
    for row in range(6):
        sheet.write(LINES[row % 3], 40, 66 + 36 * row, "#d8d8d8")
    sheet.image.paste(ImageOps.mirror(sheet.image))
    sheet.prose().write("Printed in pale grey letters", 40, 330, "#d0d0d0")
    assert reader.read_photo(sheet.image).text == "\n".join(
        (*LINES, "Printed in pale grey letters")
    )


def test_line_numbers_beside_code_are_no_stacked_number(reader):
    code = ("import os", "for name in names:", "print(name)", "", "total = 0", "print(total)")
    sheet = Sheet((420, 200), MONO, 16)
    for row, line in enumerate(code):
        sheet.write(str(row + 1), 30, 30 + 22 * row, "#707070").write(line, 60, 30 + 22 * row)
    lines = reader.read_photo(sheet.image).lines
    assert [line.words[0].text for line in lines] == list("123456")


def test_a_line_in_another_script_is_marked_in_its_place(reader):
    page = reader.read_photo(Sheet().prose((LINES[0], "δεν ισχύει πλέον ξανά", LINES[2])).image)
    assert [line.reading.text for line in page.lines[::2]] == [LINES[0], LINES[2]]
    assert "�" in page.lines[1].reading.text
    assert page.confidence == 0


def test_foreign_text_that_stands_apart_is_listed_as_unread(reader):
    page = reader.read_photo(
        Sheet((900, 700)).prose().write("ξεχωριστή γραμμή λέξεων", 500, 620).image
    )
    [polygon] = page.unread
    assert np.mean(polygon, axis=0) == pytest.approx((650, 612), abs=40)
    assert (page.text, page.confidence) == ("\n".join(LINES), 0)


def test_an_unknown_character_zeroes_its_own_word_alone(reader):
    page = reader.read_photo(Sheet().write("Parcel for Việt leaves the harbour", 40, 80).image)
    assert [word.confidence > 0.5 for word in page.words] == [True, True, False, True, True, True]
    assert page.words[2].confidence == page.lines[0].reading.confidence == 0


def test_a_barcode_is_no_text(reader):
    sheet, rng, x = Sheet().prose(), random.Random(1), 40
    while x < 300:
        sheet.pen.rectangle((x, 150, x + (width := rng.choice((1, 1, 3, 5))), 176), "black")
        x += width + rng.choice((3, 4, 6))
    page = reader.read_photo(sheet.image)
    assert (page.text, page.unread) == ("\n".join(LINES), ())


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_page_reads_as_upright_and_its_polygons_stay_in_the_image(reader, turn):
    sheet = Sheet().prose()
    upright, page = map(
        reader.read_photo, (sheet.image, turned := sheet.image.rotate(turn, expand=True))
    )
    assert (page.text, page.rotation, upright.rotation) == (upright.text, 360 - turn, 0)
    assert (page.width, page.height) == turned.size
    marked = Image.new("L", sheet.image.size)
    ImageDraw.Draw(marked).polygon(upright.words[1].polygon, 255)
    corners = np.array(page.words[1].polygon)
    around = *corners.min(axis=0), *corners.max(axis=0)
    assert around == pytest.approx(marked.rotate(turn, expand=True).getbbox(), abs=2)
    assert reader.read(turned).text == " ".join(LINES)


@pytest.mark.parametrize("points", [300, 700])
def test_a_few_huge_words_are_read_whole(reader, points):
    sheet = (
        Sheet((6000, 2400), SANS, points)
        .write("Grand Hotel", 300, 900)
        .write("Rooms free", 300, 1900)
    )
    assert reader.read_photo(sheet.image).text == "Grand Hotel\nRooms free"


def test_read_gives_the_small_print_of_a_sign_and_not_the_slogan_of_a_plate(reader):
    sign = Sheet((560, 190), SANS).write("NO ENTRY", 16, 110, points=104)
    assert (
        reader.read(sign.write("except for deliveries", 20, 165).image).text
        == "NO ENTRY except for deliveries"
    )
    plate = Sheet((300, 150), SANS, 17).write("7KDT482", 150, 100, anchor="ms", points=60)
    plate.write("Harbourland", 150, 28, anchor="ms").write("The Ferry State", 150, 138, anchor="ms")
    assert reader.read(plate.image).text == "7KDT482"


def test_context_leaves_a_code_inside_a_line_alone():
    line = seen(
        "the parcel ",
        {"<": 0.6, "K": 0.4},
        {"<": 0.6, "K": 0.4},
        " arr",
        {"l": 0.6, "i": 0.4},
        "ved",
    )
    assert decode(line, context=1).text == "the parcel << arrived"


def as_pdf(image, dpi):
    image.save(content := io.BytesIO(), "PDF", resolution=dpi, quality=95)
    return content.getvalue()


def test_a_fine_scan_of_tiny_type_is_read_at_its_own_resolution(reader):
    [page] = reader.read_pages(as_pdf(Sheet().prose().image, 1000))
    assert (page.text, page.dpi, page.width) == ("\n".join(LINES), 200, pytest.approx(128, abs=1))
    assert math.dist(page.words[0].polygon[0], (8, 8)) < 2


def test_a_huge_page_that_is_a_coarse_scan_is_not_enlarged():
    [page] = map(load_page, pages_in(as_pdf(draw("a").resize((2400, 2000)), 72)))
    assert page.image.size == pytest.approx((2400, 2000), abs=2)
    assert page.size == pytest.approx((6667, 5556), abs=4)


@pytest.mark.parametrize("size", [8, 10, 13])
def test_tiny_print_on_a_large_page_of_ordinary_type_is_read(reader, size):
    page = sheet(PROSE * 5, size=(1400, 1200))
    page.paste(draw("Offer ends on 31 March", "#999", size=size), (60, 1100))
    assert "31 March" in reader.read_photo(page).text

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invoice import PROSE, TABLE, invoice, sheet
from markdown_it import MarkdownIt
from PIL import Image, ImageDraw, ImageFont
from support import MONO, draw, encoded, photo

from literatim import Block, Line, Photo, Reading, Word

CODE = '''def total(rows, rate):
    """Add the rows up.
    """
    result = 0

    for row in rows:
        if row.paid:
            result += row.amount
    return result * rate'''
RENDER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def line(text, row=0, indent=0):
    words, at = [], indent
    for word in text.split():
        left, right, top = 10 * at, 10 * (at + len(word)), 24 * row
        words.append(
            Word(word, 1, ((left, top), (right, top), (right, top + 20), (left, top + 20)))
        )
        at += len(word) + 1
    polygon = (words[0].polygon[0], *words[-1].polygon[1:3], words[0].polygon[3])
    return Line(Reading(text, 1, text, ()), polygon, tuple(words))


def page(*blocks):
    made = tuple(Block("text", tuple(lines), lines[0].polygon) for lines in blocks)
    return Photo(tuple(each for block in made for each in block.lines), 900, 900, blocks=made)


def rendered(markdown):
    return ElementTree.fromstring(f"<div>{RENDER(markdown)}</div>")


@pytest.fixture(scope="module")
def read_invoice(reader):
    return reader.read_photo(invoice())


@given(st.lists(st.text("ab1*_`[]()<>&;#|~$\\!-+=:. ", min_size=1, max_size=9), max_size=3))
def test_whatever_a_page_says_stays_text_in_markdown(texts):
    texts = ["Start", *(" ".join(text.split()) for text in texts if text.strip())]
    for own in (texts, texts[::-1]):
        tree = rendered(page([line(text, row) for row, text in enumerate(own)]).to_markdown())
        if tree.find(".//li") is None:
            assert {each.tag for each in tree.iter()} <= {"div", "p", "br"}
            assert "".join(tree.itertext()).strip() == "\n".join(own)


def test_lists_nest_and_keep_their_numbers():
    items = [("1. Pack", 0), ("• socks", 4), ("• boots", 4), ("2. Leave", 0), ("7. Rest", 0)]
    blocks = ([line(text, row, indent)] for row, (text, indent) in enumerate(items))
    first, second = rendered(page(*blocks).to_markdown()).findall("ol")
    assert [item.text for item in first.findall("li/ul/li")] == ["socks", "boots"]
    assert (len(first), second.get("start")) == (2, "7")


@pytest.mark.parametrize("text", ["- 45.00", "- EUR 250", "* Not audited"])
def test_a_minus_or_a_footnote_mark_is_no_bullet(text):
    assert "".join(rendered(page([line(text)]).to_markdown()).itertext()).strip() == text


def test_the_ending_of_out_chooses_the_format(run, tmp_path, read_invoice):
    invoice().save(path := tmp_path / "a.png")
    run("read", path, "--out", out := tmp_path / "a.MD")
    assert out.read_text() == read_invoice.to_markdown() + "\n"


def test_markdown_has_the_table_and_is_confirmed_by_its_own_page(reader, read_invoice):
    markdown = read_invoice.to_markdown()
    rows = rendered(markdown).findall(".//tr")
    assert [tuple(cell.text for cell in row) for row in rows] == list(TABLE)
    assert markdown.startswith("\n".join(PROSE))
    assert reader.verify(invoice(), markdown, complete=True).verdict == "confirmed"


@pytest.mark.parametrize("turn", [0, 90])
def test_layout_keeps_the_columns_of_a_table(reader, turn):
    rows = reader.read_photo(invoice().rotate(turn, expand=True)).to_layout().splitlines()
    own = [next(row for row in rows if row.startswith(cells[0])) for cells in TABLE]
    assert len({row.index(cells[1]) for row, cells in zip(own, TABLE, strict=True)}) == 1


@pytest.mark.parametrize(("ground", "ink"), [("white", "black"), ("#202225", "#ddd")])
def test_a_screenshot_of_code_comes_back_as_it_was_typed(reader, ground, ink):
    image = Image.new("RGB", (520, 320), ground)
    ImageDraw.Draw(image).text((20, 20), CODE, ink, ImageFont.truetype(MONO, 20), spacing=11)
    assert reader.read_photo(image).to_layout() == CODE


def test_an_empty_page_has_every_form():
    empty = Photo((), 10, 10)
    assert (empty.to_markdown(), empty.to_layout()) == ("", "")
    assert ElementTree.fromstring(empty.to_hocr()).find(".//*[@class='ocr_page']") is not None


def test_hocr_has_paragraphs_baselines_and_the_resolution_and_keeps_text_as_text(run, tmp_path):
    sheet(["Tom & Anna <go> by"]).save(path := tmp_path / "a<b.png", dpi=(300, 300))
    tree = ElementTree.fromstring(out := run("read", path, "--format", "hocr").out)
    [own] = tree.findall(".//*[@class='ocr_par']/*[@class='ocr_line']")
    assert [word.text for word in own] == ["Tom", "&", "Anna", "<go>", "by"]
    facts = {name: values for name, *values in map(str.split, own.get("title").split("; "))}
    assert int(facts["bbox"][3]) + int(facts["baseline"][1]) == pytest.approx(85, abs=2)
    assert "scan_res 300 300" in out and f"literatim {run('--version').out.strip()}" in out


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_hocr_gives_the_angle_of_turned_text(reader, turn):
    assert f"textangle {turn}" in reader.read_photo(invoice().rotate(turn, expand=True)).to_hocr()


def test_one_page_prints_its_lines_and_several_inputs_a_row_each(run, tmp_path, read_invoice):
    invoice().save(path := tmp_path / "a.png")
    blocks = ("\n".join(line.reading.text for line in b.lines) for b in read_invoice.blocks)
    assert run("read", path).out == "\n\n".join(blocks) + "\n"
    assert run("read", path, path).out.count("\n") == 2
    draw("NORTH\nGATE").save(crop := tmp_path / "b.png")
    assert run("read", crop).out == "NORTH GATE\n"


def test_a_form_feed_parts_the_pages_and_out_never_overwrites(run, tmp_path):
    first, *others = photo(("North", (40, 90))), photo(), photo(("South", (40, 90)))
    (path := tmp_path / "a.tif").write_bytes(
        encoded(first, "TIFF", save_all=True, append_images=others)
    )
    assert run("read", path, "--out", out := tmp_path / "a.txt").out == ""
    assert out.read_text() == "North\n\f\n\fSouth\n"
    assert run("read", path, "--out", path).status == run("read", path, "--out", out).status == 2
    assert run("read", tmp_path / "missing.png", "--out", tmp_path / "b.txt").status == 1
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.tif", "a.txt"]


def test_a_name_cannot_end_its_comment_in_markdown(run, tmp_path):
    for name in ("a--><b>.png", "b.png"):
        photo(("North", (40, 90))).save(tmp_path / name)
    out = run("read", tmp_path, "--format", "markdown").out
    assert (out.count("-->"), out.count("\nNorth\n")) == (2, 2)

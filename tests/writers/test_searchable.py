import io
import shutil
import subprocess

import numpy as np
import pikepdf
import pypdfium2
import pytest
from invoice import invoice, sheet
from PIL import ExifTags, Image, ImageOps
from support import encoded, photo

from literatim import Block, Line, Photo, Reading, Word
from literatim.writers.pdf import searchable

SIGN = sheet(["Harbour Road 47", "North Gate opens"], size=(500, 240))
WORDS = ["Harbour", "Road", "47", "North", "Gate", "opens"]


@pytest.fixture
def made(run, tmp_path):
    def make(*contents, flags=(), status=0):
        paths = [tmp_path / f"input-{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        done = run("read", *paths, "--format", "pdf", "--out", out := tmp_path / "out.pdf", *flags)
        assert done.status == status, done.err
        if status:
            assert sorted(tmp_path.iterdir()) == paths
            return done.err
        content = out.read_bytes()
        out.unlink()
        return content

    return make


def words_in(pdf, password=None):
    pages = pypdfium2.PdfDocument(pdf, password)
    return [page.get_textpage().get_text_range().split() for page in pages]


def drawn(pdf, number=0):
    return pypdfium2.PdfDocument(pdf)[number].render(200 / 72).to_pil().convert("L")


def changed(pdf, change, **saving):
    with pikepdf.open(io.BytesIO(pdf)) as document:
        change(document)
        document.save(out := io.BytesIO(), **saving)
    return out.getvalue()


def with_text(text, size=8, at="9 9"):
    def add(document):
        font = pikepdf.Dictionary(Type="/Font", Subtype=pikepdf.Name.Type1)
        font.BaseFont = pikepdf.Name.Helvetica
        name = document.pages[0].add_resource(font, pikepdf.Name.Font)
        document.pages[0].contents_add(f"BT {name} {size} Tf {at} Td ({text}) Tj ET".encode())

    return add


def shown_at(pdf, word):
    """The pixels that a viewer's search for the word selects."""
    page = pypdfium2.PdfDocument(pdf)[0]
    text, bitmap = page.get_textpage(), page.render(200 / 72)
    text.count_rects(*text.search(word).get_next())
    edges = text.get_rect(0)
    xs, ys = zip(
        *(bitmap.get_posconv(page).to_bitmap(*edges[n : n + 2]) for n in (0, 2)), strict=True
    )
    return bitmap.to_pil().crop((min(xs) - 4, min(ys) - 4, max(xs) + 4, max(ys) + 4))


SCAN = encoded(SIGN, "PDF", resolution=200, quality=95)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", [0, 90])
def test_a_page_looks_as_before_and_a_search_selects_the_ink(made, reader, rotate, turn):
    def crop_and_turn(document):
        document.pages[0].CropBox = [5, 7, 400, 400]
        document.pages[0].Rotate = rotate

    before = changed(encoded(SIGN.rotate(turn, expand=True), "PDF", resolution=200), crop_and_turn)
    after = made(before)
    assert words_in(after) == [WORDS]
    assert drawn(after) == drawn(before)
    assert reader.read(shown_at(after, "Road").rotate(rotate - turn, expand=True)).text == "Road"


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_both_viewers_give_what_was_read_in_order(made, reader):
    pdf, words = made(encoded(invoice())), reader.read_photo(invoice()).text.split()
    raw = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True).stdout
    assert raw.decode().split() == words
    assert " ".join(words_in(pdf)[0]).replace("\ufffe", "- ").split() == words


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_an_image_keeps_every_pixel_and_its_size_on_paper(made, mode):
    image = photo(("Gate 47", (40, 90))).convert(mode, dither=Image.Dither.NONE)
    with pikepdf.open(io.BytesIO(made(encoded(image, dpi=(120, 120))))) as pdf:
        stored = pypdfium2.PdfDocument(changed(made(encoded(image)), lambda _: None))
        [picture] = stored[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        assert np.array_equal(picture.get_bitmap().to_pil().convert("RGB"), image.convert("RGB"))
        assert list(pdf.pages[0].MediaBox) == [0, 0, 288, 192]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_shown_upright_is_not_encoded_again_and_loses_its_metadata(made, orientation):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: orientation, ExifTags.Base.Artist: "Private Name"})
    jpeg = encoded(SIGN, "JPEG", exif=exif, quality=90) + b"Private video"
    pdf = made(jpeg)
    assert b"Private" not in pdf and jpeg[-900:-20] in pdf
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg))).convert("L")
    assert np.corrcoef(np.ravel(drawn(pdf).resize(upright.size)), np.ravel(upright))[0, 1] > 0.8


def test_a_page_with_text_gets_no_second_layer(made):
    once = made(SCAN)
    assert words_in(made(once)) == words_in(once)
    digital = changed(SCAN, with_text("word" * 400, 0.1))
    assert words_in(made(digital)) == words_in(digital)


@pytest.mark.parametrize(
    ("text", "size", "at"),
    [("EXHIBIT", 8, "9 9"), ("DRAFT", 48, "3 Tr 9 40"), ("terms " * 60, 1, "2 2")],
)
def test_a_scan_with_a_stamp_a_watermark_or_a_notice_gets_its_words(made, text, size, at):
    [words] = words_in(made(changed(SCAN, with_text(text, size, at))))
    assert sorted(words) == sorted([*WORDS, *text.split()])


def test_what_a_note_says_is_not_written_into_the_page(made):
    def add_note(document):
        note = pikepdf.Dictionary(Subtype=pikepdf.Name.FreeText, Rect=[0, 0, 180, 50])
        document.pages[0].Annots = [document.make_indirect(note)]

    assert words_in(made(changed(SCAN, add_note))) == [WORDS[:3]]


def test_an_attachment_is_never_lost_by_joining(made):
    attached = changed(SCAN, lambda document: document.attachments.update({"a.xml": b"<a/>"}))
    assert "attachments" in made(SCAN, attached, status=1)


def test_a_turned_tiff_keeps_its_pixels_and_its_two_resolutions(made):
    lying = SIGN.convert("L").rotate(90, expand=True)
    pdf = made(encoded(lying, "TIFF", tiffinfo={ExifTags.Base.Orientation: 6}, dpi=(100, 200)))
    assert words_in(pdf) == [WORDS]
    assert pypdfium2.PdfDocument(pdf)[0].get_size() == pytest.approx((180, 172.8))


def test_inputs_are_joined_in_order_from_parts_on_the_disk(made, monkeypatch):
    monkeypatch.setattr(searchable, "_PART_BYTES", 0)
    north, south = (photo((text, (40, 90))) for text in ("North", "South"))
    tiff = encoded(north, "TIFF", save_all=True, append_images=[south])
    assert words_in(made(tiff, SCAN, SCAN, encoded(south))) == [
        ["North"], ["South"], WORDS, WORDS, ["South"]
    ]  # fmt: skip


def test_pages_that_are_not_asked_for_stay_with_the_bookmarks(made):
    def bookmark(document):
        with document.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Second", 1))

    two = encoded(SIGN, "PDF", resolution=200, save_all=True, append_images=[SIGN])
    pdf = made(changed(two, bookmark), flags=("--pages", 2))
    assert words_in(pdf) == [[], WORDS]
    assert [mark.get_title() for mark in pypdfium2.PdfDocument(pdf).get_toc()] == ["Second"]


def test_a_locked_pdf_stays_locked(made):
    locked = changed(SCAN, lambda _: None, encryption=pikepdf.Encryption(user="pw", owner="boss"))
    pdf = made(locked, flags=("--password", "pw"))
    assert words_in(pdf, "pw") == [WORDS]
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(io.BytesIO(pdf))
    assert "a lock" in made(SCAN, locked, flags=("--password", "pw"), status=1)


@pytest.mark.parametrize("bad", [b"no image", SCAN[:300], encoded(SIGN)[:900]], ids=range(3))
def test_one_bad_input_leaves_no_file(made, bad):
    assert "input-1" in made(SCAN, bad, status=1)


@pytest.mark.parametrize("text", ["Привет мир", "你好 世界", "𠮷野家 ☑", "שלום עולם", "مرحبا بكم"])
def test_every_script_is_found_again(tmp_path, text):
    lefts = (200, 20) if text[0] in "שم" else (20, 200)
    words = tuple(
        Word(word, 1, ((x, 20), (x + 160, 20), (x + 160, 70), (x, 70)))
        for word, x in zip(text.split(), lefts, strict=True)
    )
    lines = (Line(Reading(text, 1, text, ()), words[0].polygon, words),)
    page = Photo(lines, 400, 90, blocks=(Block("text", lines, words[0].polygon),))
    searchable.write_text_alone(page, (200, 200), path := tmp_path / "a.pdf")
    assert words_in(path) == [text.split()]

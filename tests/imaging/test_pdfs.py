import io
import json
import sys
import zlib

import pikepdf
import pytest
from support import encoded, photo

from literatim import ImageError, OptionError

TEXTS = ["Harbour 12", "Garden 34", "Station 56"]


def pdf_of(edit=lambda document: None, **saving):
    first, *others = (photo((text, (40, 90)), size=(400, 240)) for text in TEXTS)
    plain = encoded(first, "PDF", save_all=True, append_images=others, resolution=200)
    with pikepdf.open(io.BytesIO(plain)) as document:
        edit(document)
        document.save(saved := io.BytesIO(), compress_streams=False, **saving)
    return saved.getvalue()


def second_image(document):
    return next(each for _, each in document.pages[1].Resources.XObject.items())


def cut_jpeg(document):
    content = second_image(document).read_raw_bytes()
    second_image(document).write(content[: len(content) * 2 // 3], filter=pikepdf.Name.DCTDecode)


def cut_zip(document):
    content = zlib.compress(photo((TEXTS[1], (40, 90)), size=(400, 240)).tobytes())
    second_image(document).write(content[: len(content) // 2], filter=pikepdf.Name.FlateDecode)


def cut_plain(document):
    second_image(document).write(bytes(400 * 240 * 2 + 7000))


def no_jpeg(document):
    second_image(document).write(b"junk" * 500, filter=pikepdf.Name.DCTDecode)


def thin(document):
    document.pages[1].MediaBox = [0, 0, 14400, 3]


@pytest.mark.parametrize("damage", [cut_jpeg, cut_zip, cut_plain, no_jpeg, thin])
@pytest.mark.parametrize("command", [["read"], ["find", "--pattern", r"\w+ \d+"]])
def test_a_bad_page_is_named_and_the_rest_are_read(run, tmp_path, damage, command):
    (path := tmp_path / "a.pdf").write_bytes(pdf_of(damage))
    result = run(*command, path, "--format", "jsonl")
    texts = [row.get("text") for row in map(json.loads, result.out.splitlines())]
    assert (result.status, texts) == (1, [TEXTS[0], None, TEXTS[2]])
    assert "a.pdf: page 2" in result.err


def test_a_jpeg_may_lack_its_end_marker(reader):
    def unmarked(document):
        image = second_image(document)
        image.write(image.read_raw_bytes()[:-2], filter=pikepdf.Name.DCTDecode)

    assert [page.text for page in reader.read_pages(pdf_of(unmarked))] == TEXTS


def test_a_fax_that_is_cut_short_is_damaged(reader):
    scan = (
        photo((TEXTS[0], (40, 40)), (TEXTS[1], (40, 140)))
        .convert("L")
        .point(lambda v: v > 128, "1")
    )
    whole = encoded(scan, "PDF", resolution=200)
    assert next(reader.read_pages(whole)).text == "\n".join(TEXTS[:2])
    with pikepdf.open(io.BytesIO(whole)) as document:
        [(_, image)] = document.pages[0].Resources.XObject.items()
        content = image.read_raw_bytes()
        image.write(
            content[: len(content) // 2], filter=image.Filter, decode_parms=image.DecodeParms
        )
        document.save(cut := io.BytesIO())
    with pytest.raises(ImageError, match="damaged"):
        next(reader.read_pages(cut.getvalue()))


def test_bytes_may_stand_before_a_pdf_and_its_mark_inside_an_image(reader):
    assert [page.text for page in reader.read_pages(b"\r\n junk\n" + pdf_of())] == TEXTS
    image = encoded(photo((TEXTS[0], (40, 90))), "JPEG", comment="from %PDF-1.7")
    assert reader.read_photo(image).text == TEXTS[0]


def test_a_pages_own_unit_counts(reader):
    def doubled(document):
        document.pages[0].UserUnit = 2

    first, second, _ = reader.read_pages(pdf_of(doubled))
    assert (first.text, first.width, second.width) == (TEXTS[0], pytest.approx(800, abs=2), 400)


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [("2-3", [2, 3]), ("3; 1", [1, 3]), ("2 – ", [2, 3]), (2, [2]), ([1, 3], [1, 3])],
)
def test_pages_may_be_chosen(reader, pages, numbers):
    read = [(page.page, page.text) for page in reader.read_pages(pdf_of(), pages=pages)]
    assert read == [(number, TEXTS[number - 1]) for number in numbers]


def test_wrong_pages_and_resolutions_are_refused(reader):
    for wrong in ({"pages": "0"}, {"pages": "3-2"}, {"pages": "x"}, {"pages": []}, {"dpi": 1e9}):
        with pytest.raises(OptionError):
            reader.read_pages(pdf_of(), **wrong)
    with pytest.raises(ImageError, match="no page 5; the last is 3"):
        list(reader.read_pages(pdf_of(), pages="2-5"))


def test_polygons_refer_to_the_resolution_that_is_given(reader):
    [usual], [fine] = (reader.read_pages(pdf_of(), pages=1, dpi=dpi) for dpi in (None, 400))
    assert (fine.dpi, fine.width, fine.text) == (400, 2 * usual.width, usual.text)


def test_a_locked_pdf_needs_its_password(reader, run, tmp_path):
    locked = pdf_of(encryption=pikepdf.Encryption(user="sesame", owner="owner"))
    for password, problem in ((None, "needs a password"), ("barley", "password is wrong")):
        with pytest.raises(ImageError, match=problem):
            list(reader.read_pages(locked, password=password))
    (path := tmp_path / "a.pdf").write_bytes(locked)
    flags = path, "--password", "sesame", "--pages", "2"
    assert run("read", *flags).out == f"{TEXTS[1]}\n"
    assert run("find", *flags, "--pattern", r"\d+").out.endswith("\t34\n")
    assert run("verify", *flags, "Garden 84", "--report", tmp_path / "r.html").status == 1
    assert "data:image/jpeg" in (tmp_path / "r.html").read_text()


def test_a_video_and_a_missing_extra_say_what_to_do(reader, monkeypatch):
    with pytest.raises(ImageError, match="pass its frames"):
        reader.read_frames([b"\0\0\0\x20ftypisom" + bytes(40)])
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ImageError, match="extra 'heic'"):
        reader.read(b"\0\0\0\x20ftypheic" + bytes(40))

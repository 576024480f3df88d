import csv
import io
import json
import pickle

import pytest
from support import photo

from literatim import ImageError, Reader
from literatim.imaging.pages import pages_in
from literatim.options import resolve
from literatim.page.assembly import as_photo
from literatim.reader.pipeline import Mode

TEXTS = ["Harbour 12", "Garden 34", "Station 56"]
PAGES = [photo((text, (40, 90)), size=(400, 240)) for text in TEXTS]


@pytest.fixture(params=["pdf", "tiff"])
def document(request, tmp_path):
    path = tmp_path / f"scan.{request.param}"
    first, *others = (page.copy() for page in PAGES)
    first.save(path, save_all=True, append_images=others, resolution=200)
    return path


def test_every_page_is_read_with_its_number(reader, document):
    for source in (document, document.read_bytes(), io.BytesIO(document.read_bytes())):
        assert [(p.page, p.text) for p in reader.read_pages(source)] == list(enumerate(TEXTS, 1))


def test_a_plain_image_is_one_page_and_a_document_is_no_crop(reader, document):
    assert [page.text for page in reader.read_pages(PAGES[0])] == TEXTS[:1]
    with pytest.raises(ImageError, match="read_pages"):
        reader.read(document)


def test_pages_are_drawn_only_as_they_are_asked_for(document):
    pages = Reader(threads=1).read_pages(document)
    assert next(pages).text == TEXTS[0]
    document.unlink()
    with pytest.raises(ImageError, match="page 2"):
        next(pages)


def test_a_page_knows_its_name_number_and_resolution(reader, document):
    pages = reader.read_pages(document)
    assert [(p.name, p.page, p.dpi) for p in pages] == [(str(document), n, 200) for n in (1, 2, 3)]
    assert reader.read_photo(PAGES[0]).dpi is None


def test_what_passes_between_the_stages_can_be_pickled(reader, document):
    sources = pickle.loads(pickle.dumps(pages_in(document)))
    pickled = reader.engine.pipeline(resolve(), Mode.PAGE).stream(sources, pickle.dumps)
    assert [as_photo(pickle.loads(page)) for _, page in pickled] == list(
        reader.read_pages(document)
    )


def test_the_command_reads_documents_among_crops(run, document):
    PAGES[0].crop((30, 80, 260, 135)).save(document.with_name("a.png"))
    rows = list(csv.DictReader(io.StringIO(run("read", document.parent, "--format", "csv").out)))
    assert [(row["page"], row["text"]) for row in rows] == [
        ("", TEXTS[0]),
        *zip("123", TEXTS, strict=True),
    ]
    assert f"{document}#page=2\t{TEXTS[1]}\n" in run("read", document.parent).out


def test_finding_and_verifying_go_through_all_pages(reader, document):
    found = reader.find(document, pattern=r"\d\d")
    assert [(match.page, match.text) for match in found] == [(1, "12"), (2, "34"), (3, "56")]
    check = reader.verify(document, "Harbour 12 Garden 34 Station 58")
    assert [(each.page, each.seen) for each in check.differences] == [(3, "56")]


def test_a_damaged_pdf_is_one_error_and_the_rest_is_read(run, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4 and no more")
    PAGES[1].save(tmp_path / "b.pdf", resolution=200)
    result = run("read", tmp_path, "--format", "jsonl")
    bad, good = map(json.loads, result.out.splitlines())
    assert (result.status, "a.pdf" in bad["error"], good["text"]) == (1, True, TEXTS[1])

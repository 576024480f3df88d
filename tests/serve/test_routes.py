import httpx
import pypdfium2
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from support import draw, encoded, photo

from literatim import Reader
from literatim.detection.detector import CoreDetector
from literatim.serve import limits
from literatim.serve.app import build_app

SIGN = photo(("UNIVERSITI", (20, 40)), ("Gate 47", (60, 200)))
DOCUMENT = encoded(
    photo(("Garden 12", (40, 90))), "PDF", save_all=True, append_images=[SIGN], resolution=200
)


@pytest.fixture
def post(url):
    def send(route, image, **fields):
        content = image if isinstance(image, bytes) else encoded(image)
        return httpx.post(
            url + route, files={"image": content}, data=fields, timeout=120, trust_env=False
        )

    return send


def test_verify_and_find_answer_as_python_does(post, reader):
    assert (
        post("/v1/verify", SIGN, text="Gate 48").json() == reader.verify(SIGN, "Gate 48").to_dict()
    )
    [match] = reader.find(SIGN, lexicon=["gate"])
    assert post("/v1/find", SIGN, lexicon="gate\nexit").json() == {"matches": [match.to_dict()]}


@pytest.mark.parametrize(
    ("route", "fields", "cause"),
    [
        ("/v1/verify", {}, "text"),
        ("/v1/verify", {"text": "a", "context": 1}, "unknown field"),
        ("/v1/find", {}, "pattern or a lexicon"),
        ("/v1/read", {"page": 2}, "no page 2"),
        ("/page/lines", {"box": "0,0,9999,9"}, "not inside"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(post, route, fields, cause):
    answer = post(route, draw("a"), **fields)
    assert (answer.status_code, cause in answer.json()["error"]) == (422, True)


def test_a_document_is_read_verified_and_searched_whole_or_by_its_page(post):
    answer = post("/v1/read", DOCUMENT).json()
    assert answer["text"] == "Garden 12\n\fUNIVERSITI\nGate 47"
    assert answer["pages"][1] == post("/v1/read", DOCUMENT, page=2).json()
    assert post("/v1/verify", DOCUMENT, text="Gate 47\nGarden 12").json()["verdict"] == "confirmed"
    matches = post("/v1/find", DOCUMENT, pattern=r"\d+").json()["matches"]
    assert [(each["text"], each["page"]) for each in matches] == [("12", 1), ("47", 2)]


@pytest.mark.parametrize("kind", ["text", "markdown", "layout"])
@pytest.mark.parametrize("content", [DOCUMENT, encoded(draw("AB 123"))], ids=["pdf", "crop"])
def test_a_format_is_what_the_command_prints(post, run, tmp_path, kind, content):
    (path := tmp_path / "a").write_bytes(content)
    assert post("/v1/read", content, format=kind).text == run("read", path, "--format", kind).out


def test_the_answer_may_be_a_searchable_pdf_or_lack_its_characters(post):
    answer = post("/v1/read", DOCUMENT, format="pdf")
    assert answer.headers["content-type"] == "application/pdf"
    assert "Gate 47" in pypdfium2.PdfDocument(answer.content)[1].get_textpage().get_text_range()
    assert '"chars"' in post("/v1/read", DOCUMENT).text
    for content in (DOCUMENT, draw("a")):
        assert '"chars"' not in post("/v1/read", content, chars=False).text


def test_too_many_pages_are_refused_but_one_of_them_is_read(post):
    blank = [Image.new("1", (40, 40), 1)] * limits.MAX_PAGES
    long = encoded(blank[0], "TIFF", save_all=True, append_images=blank)
    answer = post("/v1/read", long)
    assert (answer.status_code, "201 pages" in answer.json()["error"]) == (413, True)
    assert post("/v1/read", long, page=201).json()["page"] == 201


def test_a_photo_of_fifty_megapixels_is_read(post):
    large = Image.new("RGB", (8160, 6144), "#dde3d5")
    large.paste(SIGN, (5200, 3900))
    assert post("/page/lines", encoded(large, "JPEG")).json()["text"] == "UNIVERSITI\nGate 47"


def test_another_context_does_not_detect_again(monkeypatch):
    with TestClient(build_app(Reader(), 0)) as client:
        first = client.post("/page/lines", files={"image": encoded(SIGN)}, data={"context": 0})
        monkeypatch.delattr(CoreDetector, "find")
        again = client.post("/page/lines", files={"image": encoded(SIGN)}, data={"context": 0.1})
    assert first.json()["text"] == again.json()["text"] == "UNIVERSITI\nGate 47"


def test_a_code_is_found_and_a_lexicon_may_start_with_a_byte_order_mark(post):
    [code] = post("/v1/find", draw("CSQU 305438 3"), code="container").json()["matches"]
    [word] = post("/v1/find", SIGN, lexicon="\ufeffgate\r\nexit").json()["matches"]
    assert (code["text"], word["text"]) == ("CSQU3054383", "gate")


def test_the_pixel_limit_holds_for_a_later_page(post):
    large = Image.new("1", (9000, 9000), 1)
    tiff = encoded(
        SIGN.convert("1"), "TIFF", save_all=True, append_images=[large], compression="group4"
    )
    assert [post("/v1/read", tiff, page=page).status_code for page in (1, 2)] == [200, 413]
    assert post("/v1/read", tiff).status_code == 413


def test_an_unexpected_error_is_answered_as_json(monkeypatch):
    def fail(*_):
        raise KeyError("private")

    monkeypatch.setattr("literatim.serve.jobs.find", fail)
    with TestClient(build_app(Reader(), 0.5), raise_server_exceptions=False) as client:
        answer = client.post("/v1/find", files={"image": encoded(SIGN)}, data={"pattern": "a"})
    assert (answer.status_code, "private" in answer.json()["error"]) == (500, False)


def test_the_pages_that_are_done_are_counted_under_a_ticket(monkeypatch):
    seen = []
    with TestClient(build_app(Reader(), 0)) as client:

        def noting(result):
            seen.append(client.get("/page/progress/mine").json())
            return result

        monkeypatch.setattr("literatim.serve.jobs.or_raise", noting)
        client.post(
            "/page/find", files={"image": DOCUMENT}, data={"pattern": "a", "ticket": "mine"}
        )
        assert [*seen, client.get("/page/progress/mine").json()] == [0, 1, 0]

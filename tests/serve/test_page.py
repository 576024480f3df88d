"""The page, in headless Chromium."""

import codecs
import csv
import io
import json
import shutil
from typing import get_args

import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import draw, encoded, photo

from literatim import Reader
from literatim.matching.codes import CodeName
from literatim.synth.crops.pairs import render_plain
from literatim.synth.fonts.faces import builtin_face

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
SIGN = photo(("UNIVERSITI", (20, 40)), ("Gate 47", (60, 200)))
PHONE = {"viewport": {"width": 360, "height": 660}, "has_touch": True, "is_mobile": True}
SEND = """([type, files, text]) => {
    const data = new DataTransfer();
    for (const bytes of files) data.items.add(new File([new Uint8Array(bytes)], "a.png"));
    if (text) data.setData("text/plain", text);
    document.dispatchEvent(type === "drop" ? new DragEvent(type, { dataTransfer: data })
                                           : new ClipboardEvent(type, { clipboardData: data }));
}"""
DOCUMENT = encoded(
    SIGN, "PDF", save_all=True, append_images=[photo(("Café 12", (40, 90)))], resolution=200
)
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, url, request):
    device = getattr(request, "param", {})
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **device)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
    page.goto(url)
    expect(page.locator("#amount")).not_to_be_empty()
    yield page
    page.close()
    assert not faults


def give(page, *images, by="drop", text=None):
    files = [list(each if isinstance(each, bytes) else encoded(each)) for each in images]
    page.evaluate(SEND, [by, files, text])


def download(page, kind):
    with page.expect_download() as saved:
        page.click(f"#outputs [value={kind}]")
    return saved.value.path().read_bytes()


def rows(page):
    content = download(page, "csv")
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def shows(page, *lines):
    expect(page.locator("[aria-busy=false] #items .text")).to_have_text(list(lines))


def says(page, message):
    expect(page.locator("#message")).to_contain_text(message)


def on_screen(page, x, y):
    """Where a pixel of the image is."""
    place = "(s, [x, y]) => new DOMPoint(x, y).matrixTransform(s.getScreenCTM()).toJSON()"
    point = page.locator("#picture").evaluate(place, [x, y])
    return point["x"], point["y"]


def drag(page, start, end):
    for corner, press in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(*on_screen(page, *corner))
        press()


@pytest.mark.parametrize("by", ["drop", "paste"])
def test_an_image_is_read_and_its_text_stays_text(page, by):
    give(page, draw("<b>42"), by=by)
    shows(page, "<b>42")


def test_the_examples_show_what_they_promise(page):
    page.get_by_text("A misspelt sign").click()
    shows(page, "UNIVERSITI")
    page.get_by_text("A model's transcript").click()
    says(page, "Contradicted")
    expect(page.locator("#items .text")).to_contain_text(["Lantern", "Harbour chart"])
    page.click("#correction summary")
    page.click("#copy-corrected")
    expect(page.locator("#saving")).to_have_text("Copied.")
    assert "| Lantern | 3 | 83.40 |" in page.evaluate("navigator.clipboard.readText()")
    says(page, "Contradicted")
    page.get_by_text("A date on a label").click()
    shows(page, "02/2029")
    page.get_by_text("A worn word").click()
    shows(page, "Hospital")
    expect(page.locator("#items mark")).to_have_count(1)
    expect(page.locator("#pattern")).to_have_value("")


def test_a_whole_image_is_read_tied_to_its_places_copied_and_saved(page):
    give(page, photo(("=SUM(B7)", (20, 40)), ("Gate 47", (60, 200))))
    shows(page, "=SUM(B7)", "Gate 47")
    page.mouse.move(*on_screen(page, 110, 215))
    expect(page.locator("#items .active .text")).to_have_text("Gate 47")
    page.locator("#items li").first.focus()
    expect(page.locator(".place").first).to_contain_class("active")
    page.click("#copy")
    expect(page.locator("#saving")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "=SUM(B7)\nGate 47"
    page.locator("#items").select_text()
    assert page.evaluate("getSelection().toString()").split() == ["=SUM(B7)", "Gate", "47"]
    assert rows(page)[0]["text"] == "'=SUM(B7)"
    assert json.loads(download(page, "json"))["text"] == "=SUM(B7)\nGate 47"


def test_a_box_is_dragged_and_a_tiny_one_is_answered_too(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    drag(page, (50, 195), (200, 240))
    shows(page, "Gate 47")
    drag(page, (400, 280), (404, 281))
    says(page, "No text")
    page.keyboard.press("Escape")
    shows(page, "UNIVERSITI", "Gate 47")


def test_a_word_is_boxed_with_a_few_keys(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    page.focus("#picture")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    shows(page, "Gate")


def test_a_slow_request_shows_nothing_old_and_gives_way(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    page.route("**/page/lines", lambda _: None, times=1)  # never answered
    give(page, draw("slow"))
    says(page, "Reading")
    expect(page.locator("#copy")).to_be_disabled()
    give(page, draw("quick"))
    shows(page, "quick")


def test_a_bad_file_leaves_no_old_reading_and_a_moved_one_is_still_read(page, tmp_path):
    draw("Harbour").save(path := tmp_path / "a.png")
    page.set_input_files("#file", path)
    shows(page, "Harbour")
    path.unlink()
    page.select_option("#effort", "fast")
    shows(page, "Harbour")
    give(page, b"no image")
    says(page, "a.png: not an image")
    shows(page)


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_a_document_is_read_page_by_page(page, kind):
    second = photo(("Garden", (40, 90)))
    give(
        page,
        encoded(
            SIGN,
            kind,
            save_all=True,
            append_images=[second],
            resolution=200,
            quality=80,
            compression="jpeg",
        ),
    )
    shows(page, "UNIVERSITI", "Gate 47")
    page.fill("#page", "2")
    page.press("#page", "Enter")
    shows(page, "Garden")


def test_a_pattern_is_typed_with_no_errors_and_invents_nothing(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    page.click("[value=find]")
    page.keyboard.type("(")
    says(page, "Not a whole pattern yet")
    page.keyboard.press("Enter")
    expect(page.locator("#message.fault")).to_contain_text("pattern")
    page.keyboard.type(r"\d+)")
    shows(page, "47")
    page.fill("#pattern", r"\d{6}")
    says(page, "Nothing matches")
    page.fill("#pattern", r"(a)\1")
    says(page, "unsupported")


def test_the_slider_changes_the_text_and_marks_what_was_inferred(page):
    reader = Reader()
    blurred = (render_plain("hospital", builtin_face(), seed, 1.3) for seed in range(200))
    pixels = next(
        each
        for each in blurred
        if reader.read(each, context=1).text == "hospital" != reader.read(each, context=0).text
    )
    give(page, Image.fromarray(pixels))
    page.press("#context", "Home")
    shows(page, reader.read(pixels, context=0).text)
    page.press("#context", "End")
    shows(page, "hospital")
    expect(page.locator("#items mark").first).to_be_visible()


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_on_a_phone_the_reading_is_in_view_and_a_swipe_scrolls(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    for part in ("#message", "#items li:first-child"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.touchscreen.tap(*on_screen(page, 110, 215))
    expect(page.locator("#items .active .text")).to_have_text("Gate 47")
    x, y = on_screen(page, 300, 300)
    touch = page.context.new_cdp_session(page)
    for kind, rise in (("Start", 0), ("Move", 40), ("Move", 120)):
        touch.send(
            "Input.dispatchTouchEvent",
            {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y - rise}]},
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("h1")).not_to_be_in_viewport()
    shows(page, "UNIVERSITI", "Gate 47")
    expect(page.locator("#picture")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_api_is_described_with_nothing_from_outside(page):
    page.click("text=API")
    for words in ("POST /v1/read", "POST /v1/verify", "ignore_punctuation", "-F 'pattern="):
        expect(page.locator("#routes")).to_contain_text(words)
    schemas = page.request.get(page.url.replace("docs", "openapi.json")).json()["components"]
    for schema in schemas["schemas"].values():
        assert all(field.get("description") for field in schema["properties"].values()), schema


def test_find_covers_all_pages_and_a_match_turns_to_its_own(page):
    give(page, DOCUMENT)
    page.click("[value=find]")
    page.fill("#pattern", r"\d+")
    says(page, "2 matches in the 2 pages.")
    page.locator("#items li").last.click()
    expect(page.locator("#page")).to_have_value("2")
    expect(page.locator(".place.active")).to_have_count(1)
    _, second = rows(page)
    assert (second["text"], second["page"]) == ("12", "2")
    assert int(second["top"]) < 105 < int(second["bottom"])
    page.uncheck("#all")
    says(page, "One match on page 2.")


@pytest.mark.parametrize("claim", ["**Café** 12", "<p>Café 12</p>", '{"Café": 12}'])
def test_a_text_of_a_later_page_is_confirmed_and_its_csv_says_so(page, claim):
    give(page, DOCUMENT)
    page.click("[value=verify]")
    page.fill("#claim", claim)
    says(page, "Confirmed")
    assert [row["verdict"] for row in rows(page)] == ["confirmed"]


def test_the_downloads_of_a_reading_hold_all_pages(page):
    give(page, DOCUMENT)
    says(page, "2 lines on page 1.")
    assert [(row["page"], row["text"]) for row in rows(page)][1:] == [
        ("1", "Gate 47"),
        ("2", "Café 12"),
    ]
    for kind in ("text", "markdown", "json"):
        assert "Café 12" in download(page, kind).decode()
    last = pypdfium2.PdfDocument(download(page, "pdf"))[1]
    assert last.get_textpage().get_text_range().strip() == "Café 12"


def test_the_progress_through_a_document_is_shown(page):
    page.route("**/page/find", lambda _: None)  # never answered
    page.route("**/page/progress/*", lambda route: route.fulfill(json=1))
    give(page, DOCUMENT)
    page.click("[value=find]")
    page.select_option("#code", "iban")
    says(page, "1 of 2 pages")


def test_a_built_in_code_is_found(page):
    page.get_by_text("A model's transcript").click()
    page.click("[value=find]")
    page.select_option("#code", "iban")
    shows(page, "GB82WEST12345698765432")
    offered = page.locator("#code option").evaluate_all("all => all.map((each) => each.value)")
    assert offered == ["", *get_args(CodeName)]


def test_copied_cells_are_a_text_and_it_stays_for_the_next_file(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    give(page, draw("cells"), by="paste", text="Gate 47")
    says(page, "Confirmed")
    give(page, draw("Gate 48"), SIGN)
    says(page, "Contradicted")
    expect(page.locator("#notice")).to_contain_text("One file at a time")


def test_a_box_holds_in_every_mode_and_its_places_are_those_of_the_image(page):
    give(page, SIGN)
    shows(page, "UNIVERSITI", "Gate 47")
    drag(page, (50, 195), (200, 240))
    shows(page, "Gate 47")
    answer = json.loads(download(page, "json"))
    assert answer["box"] == pytest.approx([50, 195, 200, 240], abs=2)
    assert answer["words"][0]["polygon"][0] == pytest.approx([65, 200], abs=12)
    page.click("[value=verify]")
    page.fill("#claim", "UNIVERSITI")
    says(page, "Contradicted by the box")


def test_an_answer_that_is_no_json_is_told_with_its_status(page):
    page.route("**/page/lines", lambda route: route.fulfill(status=502, body="<h1>Gateway</h1>"))
    give(page, SIGN)
    says(page, "502")


def test_of_two_places_under_the_pointer_the_smaller_wins(page):
    choose = """async () => {
        const square = (side) => ({ side, polygon: [[0, 0], [side, 0], [side, side], [0, side]] });
        const { nearest } = await import("./page/geometry.js");
        return nearest([90, 20, 50].map(square), [5, 5], 1).side;
    }"""
    assert page.evaluate(choose) == 20


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_on_a_phone_a_page_is_zoomed_a_near_tap_selects_and_boxes_follow_each_other(page):
    give(page, photo(("Harbour", (100, 100)), ("Gate 47", (100, 500)), size=(1650, 2340)))
    shows(page, "Harbour", "Gate 47")
    assert (width := page.locator("#picture").bounding_box()["width"]) > 300
    x, y = on_screen(page, 160, 540)
    page.touchscreen.tap(x, y + 12)
    expect(page.locator("#items .active .text")).to_have_text("Gate 47")
    page.tap("#box")
    touch = page.context.new_cdp_session(page)
    for top, text in ((80, "Harbour"), (480, "Gate 47")):
        corners = on_screen(page, 70, top), on_screen(page, 300, top + 75)
        for kind, points in (("Start", corners[:1]), ("Move", corners[1:]), ("End", ())):
            points = [{"x": x, "y": y} for x, y in points]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        shows(page, text)
        picture, reading = (page.locator(part).bounding_box() for part in ("#image", "#items"))
        assert reading["y"] >= picture["y"] + picture["height"]
    page.click("#zoom-in")
    assert page.locator("#picture").bounding_box()["width"] > 1.4 * width
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_two_downloads_at_once_both_arrive_and_a_box_leaves_the_pdf_whole(page):
    give(page, DOCUMENT)
    shows(page, "UNIVERSITI", "Gate 47")
    drag(page, (50, 195), (200, 240))
    shows(page, "Gate 47")
    with page.expect_download(lambda saved: saved.suggested_filename.endswith(".pdf")) as pdf:
        page.click("#outputs [value=pdf]")
        page.click("#outputs [value=markdown]")
    assert "Café" in pypdfium2.PdfDocument(pdf.value.path())[1].get_textpage().get_text_range()

"""The page, in headless Chromium."""

import csv
import json
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import draw, encoded, photo

from literatim import Reader
from literatim.synth.crops.pairs import render_plain
from literatim.synth.fonts.faces import builtin_face

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
SIGN = photo(("UNIVERSITI", (20, 40)), ("Gate 47", (60, 200)))
PHONE = {"viewport": {"width": 360, "height": 660}, "has_touch": True, "is_mobile": True}
SEND = """([type, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "a.png"));
    document.dispatchEvent(type === "drop" ? new DragEvent(type, { dataTransfer: data })
                                           : new ClipboardEvent(type, { clipboardData: data }));
}"""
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


def give(page, image, by="drop"):
    page.evaluate(SEND, [by, list(image if isinstance(image, bytes) else encoded(image))])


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
    give(page, draw("<b>42"), by)
    shows(page, "<b>42")


def test_the_examples_show_what_they_promise(page):
    page.get_by_text("A misspelt sign").click()
    shows(page, "UNIVERSITI")
    page.get_by_text("A claim to verify").click()
    shows(page, "UniversityUniversiti", "JohnsonJonhson")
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
    says(page, "Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "=SUM(B7)\nGate 47"
    page.locator("#items").select_text()
    assert page.evaluate("getSelection().toString()").split() == ["=SUM(B7)", "Gate", "47"]
    saved = {}
    for kind in ("csv", "json"):
        with page.expect_download() as download:
            page.click(f"#outputs [value={kind}]")
        saved[kind] = download.value.path().read_text()
    assert next(csv.DictReader(saved["csv"].splitlines()))["text"] == "'=SUM(B7)"
    assert json.loads(saved["json"])["text"] == "=SUM(B7)\nGate 47"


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
    says(page, "Nothing in the image matches")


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
    for words in ("POST /v1/read", "POST /v1/verify", "POST /v1/find", "ignore_punctuation"):
        expect(page.locator("#routes")).to_contain_text(words)

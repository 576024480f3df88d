"""The page, in headless Chromium."""

import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import draw, encoded, photo

from literatim import Reader
from literatim.synth.faces import builtin_face
from literatim.synth.pairs import render_plain

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
SIGN = photo(("UNIVERSITI", (20, 40)), ("Gate 47", (60, 200)))
SEND = """([type, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "a.png"));
    document.dispatchEvent(type === "drop" ? new DragEvent(type, { dataTransfer: data })
                                           : new ClipboardEvent(type, { clipboardData: data }));
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, url):
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
    page.goto(url)
    expect(page.locator("#amount")).not_to_be_empty()
    yield page
    page.close()
    assert not faults


def give(page, image, by="drop"):
    page.evaluate(SEND, [by, list(encoded(image))])


def shows(page, *lines):
    expect(page.locator(".chars")).to_have_text(list(lines))


@pytest.mark.parametrize("by", ["drop", "paste"])
def test_an_image_is_read_and_its_text_stays_text(page, by):
    give(page, draw("<b>42"), by)
    shows(page, "<b>42")
    assert int(page.locator(".char").last.get_attribute("data-seen")) > 90


def test_a_box_is_dragged_or_all_text_is_found_and_copied(page):
    give(page, SIGN)
    expect(page.locator("canvas")).to_be_visible()
    box = page.locator("canvas").bounding_box()
    for x, y, press in ((0.1, 0.61, page.mouse.down), (0.42, 0.75, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        press()
    shows(page, "Gate 47")
    page.click("#detect")
    shows(page, "UNIVERSITI", "Gate 47")
    page.click("#copy")
    expect(page.locator("#message")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "UNIVERSITI\nGate 47"


def test_the_slider_changes_the_text_and_marks_what_was_inferred(page):
    reader = Reader()
    blurred = (render_plain("hospital", builtin_face(), seed, 1.2) for seed in range(200))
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
    expect(page.locator("mark.char").first).to_be_visible()


def test_it_works_by_keyboard_at_a_phones_width(page):
    page.set_viewport_size({"width": 360, "height": 700})
    give(page, photo(("AB 123", (180, 142))))
    expect(page.locator("canvas")).to_be_visible()
    for key in ("Tab", "Tab", "ArrowRight", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    shows(page, "AB 123")
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.type("(")
    expect(page.locator("#message.fault")).to_contain_text("pattern")
    page.keyboard.type(r"[A-Z]+\d+)")
    shows(page, "AB123")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

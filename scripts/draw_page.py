"""Takes the screenshot of the page, reading a sign that is drawn here. Needs Chromium."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import rapidocr
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from playwright.sync_api import sync_playwright

FIGURE = Path(__file__).resolve().parent.parent / "docs" / "figures" / "page.png"
FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")
DETECTOR = Path(rapidocr.__file__).with_name("models") / "PP-OCRv6_det_small.onnx"
# Text, colour, and the box in which the paint has worn.
BOARDS = (
    ("UNIVERSITI", "#14603f", None),
    ("Qingyuanlu 47", "#1d4f91", None),
    ("Hospital", "#8c2a22", (218, 25, 260, 105)),
)


def sign() -> bytes:
    scene = ImageOps.colorize(Image.linear_gradient("L").resize((900, 620)), "#8fbbe0", "#e9eee6")
    ImageDraw.Draw(scene).rectangle((436, 50, 464, 620), "#565b61")
    for number, (text, colour, worn) in enumerate(BOARDS):
        board = Image.new("RGB", (620, 124), colour)
        ImageDraw.Draw(board).text((310, 62), text, "white", ImageFont.truetype(FONT, 58), "mm")
        if worn:
            board.paste(board.filter(ImageFilter.GaussianBlur(7)).crop(worn), worn)
        board = ImageOps.expand(board.filter(ImageFilter.GaussianBlur(0.6)), 5, "white")
        board = board.convert("RGBA").rotate(3 - 3 * number, Image.Resampling.BICUBIC, expand=True)
        scene.paste(board, (135, 160 * number + 140 - board.height // 2), board)
    scene.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


def main() -> None:
    command = [sys.executable, "-m", "literatim", "serve", "--port", "0", "--detector", DETECTOR]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1180, "height": 760})
            page.goto(server.stderr.readline().split()[-1])
            page.set_input_files(
                "#file", {"name": "sign", "mimeType": "image/jpeg", "buffer": sign()}
            )
            page.fill("#context", "0.5")
            page.click("#detect")
            page.get_by_text(f"{len(BOARDS)} lines.").wait_for()
            page.wait_for_timeout(600)  # until the lines have faded in
            page.screenshot(path=FIGURE)
    finally:
        server.kill()


if __name__ == "__main__":
    main()

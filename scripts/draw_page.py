"""Takes the screenshot of the page, verifying one of its examples. Needs Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

FIGURE = Path(__file__).resolve().parent.parent / "docs" / "figures" / "page.png"


def main() -> None:
    command = [sys.executable, "-m", "literatim", "serve", "--port", "0"]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1180, "height": 720})
            page.goto(server.stderr.readline().split()[-1])
            page.get_by_text("A model's transcript").click()
            page.locator("#message.contradicted").wait_for()
            page.mouse.move(0, 0)
            page.screenshot(path=FIGURE)
    finally:
        server.kill()


if __name__ == "__main__":
    main()

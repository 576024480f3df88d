"""The plug-in, in the real program."""

import shutil
import subprocess
import sys

import pypdfium2
import pytest
from invoice import PROSE, sheet

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="OCRmyPDF needs Tesseract")
PAGE = sheet(PROSE, size=(900, 300)).convert("L")


@pytest.fixture
def ocrmypdf(tmp_path):
    def call(pages, *flags):
        scan, out = tmp_path / "scan.pdf", tmp_path / "out.pdf"
        pages[0].save(scan, resolution=200, quality=95, save_all=True, append_images=pages[1:])
        command = [
            sys.executable,
            "-m",
            "ocrmypdf",
            "--plugin",
            "literatim.ocrmypdf",
            "--jobs",
            "2",
        ]
        quick = ["--output-type", "pdf", "--optimize", "0"]
        done = subprocess.run([*command, *quick, *flags, scan, out], capture_output=True, text=True)
        return done.stderr if done.returncode else pypdfium2.PdfDocument(out)

    return call


@pytest.mark.parametrize("flags", [(), ("--no-use-threads",), ("--pdf-renderer", "fpdf2")])
def test_each_page_gets_our_text_misspelling_and_all(ocrmypdf, flags):
    pdf = ocrmypdf([PAGE, PAGE.rotate(90, expand=True), PAGE], *flags)
    for page in pdf:
        assert PROSE[2] in page.get_textpage().get_text_range()
    assert "literatim" in pdf.get_metadata_value("Creator")


def test_pages_are_turned_and_levelled(ocrmypdf, reader):
    askew = PAGE.rotate(93, expand=True, fillcolor=255, resample=3)
    [page] = ocrmypdf([askew], "--rotate-pages", "--deskew")
    photo = reader.read_photo(page.render(200 / 72).to_pil())
    (_, left), (_, right), *_ = photo.lines[0].polygon
    assert (photo.rotation, left) == (0, pytest.approx(right, abs=6))


def test_a_language_that_the_model_cannot_read_is_refused(ocrmypdf):
    assert "literatim: " in ocrmypdf([PAGE], "-l", "eng+rus")

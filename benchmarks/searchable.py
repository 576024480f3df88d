"""Searchable PDFs of real pages: what viewers get from ours, and OCRmyPDF with either engine."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2
import typer
from rapidfuzz.distance import Levenshtein

from benchmarks.common import CORES, print_machine, print_table, read_by_command
from benchmarks.documents import as_files, load_pages
from benchmarks.page_scores import TextScore, words_of
from literatim.imaging.pages import one_image
from literatim.results import Photo
from literatim.writers.pdf.searchable import write_searchable


def main(data: Path, part: str = "test", viewers: bool = True, ocrmypdf: bool = True) -> None:
    """Choose settings with `--part dev`."""
    print_machine()
    pages = load_pages(data, part)
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "pages")).mkdir()
        paths = list(as_files(pages, folder))
        if viewers:
            _in_viewers(folder, Path(name, "ours.pdf"))
        if ocrmypdf:
            scans = [at for at, page in enumerate(pages) if page["scanned"]]
            _in_ocrmypdf(
                [paths[at] for at in scans], [pages[at]["text"] for at in scans], Path(name)
            )


def _in_viewers(folder: Path, pdf: Path) -> None:
    records = list(read_by_command(folder, "--detect").values())
    command = [sys.executable, "-m", "literatim", "read", folder, "--format", "pdf", "--out", pdf]
    subprocess.run(command, check=True)
    texts = {
        "PDFium": _by_pdfium(pdf),
        "Poppler, `pdftotext -raw`": _by_poppler(pdf, "-raw"),
        "Poppler, in an order of its own": _by_poppler(pdf),
    }
    rows = []
    for viewer, own in texts.items():
        pairs = [(_tokens(r["text"]), _tokens(text)) for r, text in zip(records, own, strict=True)]
        count = sum(len(read) for read, _ in pairs)
        rows.append([viewer, f"{100 * sum(Levenshtein.distance(*p) for p in pairs) / count:.2f}"])
    print_table([f"{len(records)} pages", "words that differ from `read`, in order"], rows)
    found, sought = map(sum, zip(*map(_placed, pypdfium2.PdfDocument(pdf), records), strict=True))
    print(f"a search in PDFium selects the place of {found:,} of {sought:,} words\n")


def _tokens(text: str) -> list[str]:
    """Viewers differ in whether they join a word that a hyphen breaks, so all such are joined."""
    return words_of(text.replace("\r", "").replace("\ufffe", "-\n"))


def _by_pdfium(pdf: Path) -> list[str]:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]


def _by_poppler(pdf: Path, *flags: str) -> list[str]:
    done = subprocess.run(["pdftotext", *flags, pdf, "-"], capture_output=True, check=True)
    return done.stdout.decode().split("\f")[:-1]


def _placed(page: pypdfium2.PdfPage, record: dict) -> tuple[int, int]:
    """Count the words for which a hit's middle lies in the word's own polygon, and all words."""
    text, scale = page.get_textpage(), record["width"] / page.get_width()
    words, found = [word for word in record["words"] if word["text"].isalnum()], 0
    for word in words:
        (xs, ys), search = zip(*word["polygon"], strict=True), text.search(word["text"], True)
        for start, count in iter(search.get_next, None):
            text.count_rects(start, count)
            left, bottom, right, top = text.get_rect(0)
            x, y = scale * (left + right) / 2, record["height"] - scale * (bottom + top) / 2
            if min(xs) < x < max(xs) and min(ys) < y < max(ys):
                found += 1
                break
    return found, len(words)


def _in_ocrmypdf(paths: list[str], truths: list[str], folder: Path) -> None:
    scan, rows = folder / "scan.pdf", []
    write_searchable(
        ([one_image(path)] for path in paths), lambda pages: (Photo((), 1, 1) for _ in pages), scan
    )
    for engine, flags in {"literatim": ["--plugin", "literatim.ocrmypdf"], "Tesseract": []}.items():
        out, start = folder / f"{engine}.pdf", time.perf_counter()
        command = [sys.executable, "-m", "ocrmypdf", "--quiet", "--jobs", str(CORES), *flags]
        subprocess.run([*command, scan, out], check=True)
        seconds, score = time.perf_counter() - start, TextScore()
        for truth, text in zip(truths, _by_poppler(out, "-raw"), strict=True):
            score.add(truth, text)
        rows.append([engine, score.percent(score.edits), score.percent(score.missed), seconds])
    print_table(
        [f"OCRmyPDF, {len(paths)} scans", "word error in order", "words missed", "seconds"], rows
    )


if __name__ == "__main__":
    typer.run(main)

"""Real pages, beside Tesseract and faster-paddle: their words, their order and their tables."""

import io
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow.parquet
import typer
from PIL import Image

from benchmarks.common import CORES, print_machine, print_table, read_by_command
from benchmarks.page_scores import TableScore, TextScore
from benchmarks.rivals import faster_paddle, tesseract
from literatim import Reader
from literatim.imaging.pages import one_image
from literatim.options import resolve
from literatim.reader.pipeline import Mode

ALL_BLOCKS = 3  # Tesseract's mode, in which it finds a page's layout


def load_pages(data: Path, part: str) -> list[dict]:
    return pyarrow.parquet.read_table(data / "documents" / f"{part}.parquet").to_pylist()


def main(data: Path, part: str = "test", peers: bool = True, turned: bool = True) -> None:
    """Choose settings with `--part dev`."""
    print_machine()
    pages, records = load_pages(data, part), {}
    with tempfile.TemporaryDirectory() as folder:
        paths = list(as_files(pages, Path(folder)))

        def ours(paths: Sequence[str]) -> list[str]:
            records.update(read_by_command(Path(folder), "--detect"))
            return [records[path]["text"] for path in paths]

        engines: dict[str, Callable[[Sequence[str]], list[str]]] = {"literatim": ours}
        if peers:
            engines["Tesseract"] = lambda paths: tesseract(paths, ALL_BLOCKS)
            engines["faster-paddle, tiny"] = faster_paddle
        headings = ["word error in order", "on pages with columns", "words missed", "vanished"]
        print_table(
            [f"{len(pages)} pages", *headings],
            ([name, *_scored(read, paths, pages)] for name, read in engines.items()),
        )
    tables = TableScore()
    for page, path in zip(pages, paths, strict=True):
        if page["tables"] is not None:
            tables.add(page["tables"], [b["rows"] for b in records[path]["blocks"] if "rows" in b])
    print(f"tables: F1 {tables.f1:.1f} on {tables.true:,} pairs of neighbouring cells")
    if turned:
        same = _same_when_turned(pages, [records[path]["text"] for path in paths])
        print(f"turned by a quarter: {same} of {3 * len(pages)} read as they do upright")


def as_files(pages: list[dict], folder: Path) -> Iterator[str]:
    for number, page in enumerate(pages):
        content = page["image"]["bytes"]
        path = folder / f"{number:03}.{Image.open(io.BytesIO(content)).format.lower()}"
        path.write_bytes(content)
        yield str(path)


def _scored(
    read: Callable[[Sequence[str]], list[str]], paths: list[str], pages: list[dict]
) -> list[str]:
    texts, every, in_columns = read(paths), TextScore(), TextScore()
    for page, text in zip(pages, texts, strict=True):
        for score in (every, in_columns)[: 1 + (page["columns"] > 1)]:
            score.add(page["text"], text)
    errors = every.percent(every.edits), in_columns.percent(in_columns.edits)
    losses = every.percent(every.missed), every.percent(every.vanished)
    return [*(f"{each:.1f}" for each in errors), *(f"{each:.2f}" for each in losses)]


def _same_when_turned(pages: list[dict], upright: list[str]) -> int:
    reader = Reader(threads=CORES)
    images = (Image.open(io.BytesIO(page["image"]["bytes"])) for page in pages)
    turned = (image.rotate(turn, expand=True) for image in images for turn in (90, 180, 270))
    photos = reader.engine.photos(map(one_image, turned), resolve(), Mode.PAGE)
    return sum(photo.text == upright[at // 3] for at, (_, photo) in enumerate(photos))


if __name__ == "__main__":
    typer.run(main)

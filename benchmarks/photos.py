"""Real photos at each effort. Then drawn pages and text-free tiles, beside RapidOCR."""

import io
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from rapidfuzz.distance import Levenshtein

from benchmarks.common import CORES, print_machine, print_table
from benchmarks.drawn_pages import Typesetter
from benchmarks.rivals import PPOCR, Rapid
from literatim import Reader
from literatim.data.layouts import find_all
from literatim.data.sample import Sample
from literatim.imaging.load import load_image
from literatim.metrics.words import WordScore
from literatim.training.detection.sources import Pages

_SETS = ("photos", "pages/test/totaltext.parquet", "pages/test/receipts.parquet")
_DPIS, _KINDS = (75, 100, 150, 200, 300), ("prose", "columns", "form")
_TILE = 320

Pipelines = dict[str, Callable[[bytes], str]]


def main(
    data: Path,
    model: str | None = None,
    detector: str | None = None,
    held_out: bool = False,
    peers: bool = True,
    pages: int = 2,
) -> None:
    """With --held-out, it reads pages that were set aside in training. Choose settings on those."""
    print_machine()
    reader = Reader(model, detector=detector, second_model=PPOCR, threads=CORES)
    pipelines: Pipelines = {"literatim": _at("normal", reader)}
    efforts = {f"`{effort}`": _at(effort, reader) for effort in ("fast", "normal", "best")}
    if peers:
        pipelines["RapidOCR"] = Rapid().read_photo
    sets: dict[str, list[Sample]] = defaultdict(list)
    if held_out:
        for page in Pages.load(find_all([data / "pages/train"])).held_out:
            sets[Path(page.origin).stem] += [page] * bool(page.transcript)
    else:
        sets |= {Path(name).stem: list(find_all([data / name])[0].pages()) for name in _SETS}
    headings = ["set", "effort", "labelled words read", "right of those returned"]
    print_table(
        headings, (row for each in sets.items() if each[1] for row in _real(*each, efforts))
    )
    headings = ["dpi", "pipeline", "words read", "character error rate"]
    print_table(headings, _drawn(pipelines, Typesetter(2 if held_out else 1), pages))
    tiles = [tile for name, own in sets.items() if name != "receipts" for tile in _text_free(own)]
    print_table(
        [f"{len(tiles)} text-free tiles", "nothing read"],
        (
            [name, 100 * np.mean([not read(tile) for tile in tiles])]
            for name, read in pipelines.items()
        ),
    )


def _at(effort: str, reader: Reader) -> Callable[[bytes], str]:
    return lambda image: reader.read_photo(image, effort=effort).text


def _real(name: str, pages: list[Sample], pipelines: Pipelines) -> Iterator[list[object]]:
    for pipeline, read in pipelines.items():
        score = WordScore()
        for page in pages:
            score.add(page.transcript, read(page.content()))
        yield [name, pipeline, score.recall, score.precision]


def _drawn(pipelines: Pipelines, typesetter: Typesetter, count: int) -> Iterator[list[object]]:
    for dpi in _DPIS:
        pages = [typesetter.page(kind, dpi) for kind in _KINDS * count]
        for name, read in pipelines.items():
            score, edits = WordScore(), 0
            for image, written in pages:
                score.add(written, text := read(_png(image)))
                edits += Levenshtein.distance(" ".join(written.split()), " ".join(text.split()))
            yield [dpi, name, score.recall, f"{100 * edits / sum(len(t) for _, t in pages):.2f}"]


def _text_free(pages: list[Sample]) -> Iterator[bytes]:
    """From each photo, the most varied tile that no labelled region touches, legible or not."""
    for page in pages:
        image = load_image(page.image)
        boxes = [
            (np.min(r.polygon, axis=0) - 20, np.max(r.polygon, axis=0) + 20) for r in page.regions
        ]
        corners = itertools.product(
            *(range(0, side - _TILE + 1, _TILE // 4) for side in image.size)
        )
        free = [
            image.crop((*at, *np.add(at, _TILE)))
            for at in corners
            if not any((low < np.add(at, _TILE)).all() and (high > at).all() for low, high in boxes)
        ]
        if free:
            yield _png(max(free, key=Image.Image.entropy))


def _png(image: Image.Image) -> bytes:
    image.save(content := io.BytesIO(), "PNG", compress_level=1)
    return content.getvalue()


if __name__ == "__main__":
    typer.run(main)

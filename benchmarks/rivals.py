"""The peers, each as a function from files or arrays to texts, on every core."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import rapidocr
from PIL.Image import Image
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_rec import TextRecInput

from benchmarks.common import CORES
from literatim.imaging.load import Pixels

PPOCR = Path(rapidocr.__file__).with_name("models") / "PP-OCRv6_rec_small.onnx"
_ONE_WORD = 8  # one of Tesseract's modes


class Rapid:
    """RapidOCR's recogniser alone. Given all crops at once, it sorts them into batches by width."""

    def __init__(self) -> None:
        threads = {"EngineConfig.onnxruntime.intra_op_num_threads": CORES}
        self._engine = RapidOCR(params={"Global.log_level": "error", **threads})
        self._engine(np.full((48, 160, 3), 255, np.uint8), use_det=False, use_cls=False)

    def read(self, images: Sequence[str | Pixels | Image]) -> list[str]:
        """Paths, or RGB images."""
        arrays = [
            cv2.imread(i) if isinstance(i, str) else np.asarray(i)[:, :, ::-1].copy()
            for i in images
        ]
        return list(self._engine.text_rec(TextRecInput(img=arrays)).txts)

    def read_photo(self, image: bytes) -> str:
        """Its whole pipeline, as it comes."""
        return "\n".join(self._engine(image, use_det=True, use_cls=True, use_rec=True).txts or ())


def faster_paddle(paths: Sequence[str]) -> list[str]:
    """Its tiny model, on all the files as one batch."""
    from faster_paddle import OcrEngine

    results = OcrEngine(model_size="tiny").ocr_batch([Path(path).read_bytes() for path in paths])
    return [result["text"] for result in results]


def tesseract(paths: Sequence[str], mode: int = _ONE_WORD) -> list[str]:
    """One process of one thread for each core, each started once on its share of the files."""

    def read(share: Sequence[str]) -> list[str]:
        with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
            print(*share, sep="\n", file=listing, flush=True)
            done = subprocess.run(
                ["tesseract", listing.name, "stdout", "--psm", str(mode)],
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},
                capture_output=True,
                text=True,
                check=True,
            )
        return [page.strip() for page in done.stdout.split("\f")]

    texts = [""] * len(paths)
    with ThreadPoolExecutor(CORES) as pool:
        for core, read_there in enumerate(pool.map(read, (paths[n::CORES] for n in range(CORES)))):
            texts[core::CORES] = read_there
    return texts

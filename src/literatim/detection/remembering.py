"""A detector that does not look at the same image twice."""

import hashlib
import threading

from PIL import Image

from literatim._util.threads import SERIAL, Executor
from literatim.detection.base import Detection, Detector

_IMAGES = 8


class Remembering:
    """Keeps the regions of the last few images, under their hashes. It keeps no pixels."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self._lock = detector, threading.Lock()
        self._known: dict[tuple[tuple[int, int], bytes], list[Detection]] = {}

    def find(self, image: Image.Image, executor: Executor = SERIAL) -> list[Detection]:
        key = image.size, hashlib.sha256(image.tobytes()).digest()
        if (regions := self._known.get(key)) is None:
            regions = self._detector.find(image, executor)
        with self._lock:
            self._known = dict([*self._known.items(), (key, regions)][-_IMAGES:])
        return regions

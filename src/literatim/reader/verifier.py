"""Verifies claims as they come, and reads an image only once for all the claims about it."""

import contextlib
import hashlib
import itertools
import threading
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from PIL import Image

from literatim._util.progress import counted
from literatim.errors import ClaimError, ImageError
from literatim.imaging.pages import PageSource
from literatim.matching.document import words_on
from literatim.matching.verdicts import Document, Rules, as_text, verify
from literatim.reader.pipeline import Pipeline
from literatim.results import Verification

_Slot = list[Document | ImageError]  # empty until its image is read

_DOCUMENTS = 4
_KNOWN = PageSource(ImageError("known"), "")  # keeps the turn of an image that needs no reading


class Verifier:
    """Keeps the words of the last few images, under their hashes. It keeps no pixels."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Document] = {}
        self._lock = threading.Lock()

    def verify(
        self,
        pipeline: Pipeline,
        claims: Iterable[tuple[Sequence[PageSource], object]],
        rules: Rules,
    ) -> Iterator[Verification | ImageError]:
        waiting: deque[tuple[str, int, Hashable, _Slot]] = deque()
        recent: dict[Hashable, _Slot] = {}
        settings = pipeline.mode, pipeline.options["effort"], pipeline.options["rotate"]

        def sources() -> Iterator[PageSource]:
            for pages, given in claims:
                claim = _checked(given)
                if isinstance(claim, ClaimError):
                    waiting.append(("", 1, None, [claim]))
                    yield _KNOWN
                    continue
                key = _fingerprint(pages), settings
                known = self._known.get(key)
                slot = _Slot([known]) if known else recent.pop(key, None)
                own = pages if slot is None else [_KNOWN]
                recent[key] = slot = [] if slot is None else slot
                if len(recent) > _DOCUMENTS:
                    del recent[next(iter(recent))]
                waiting.append((claim, len(own), key, slot))
                yield from own

        results = (result for _, result in pipeline.stream(sources(), words_on))
        for first in results:
            claim, count, key, slot = waiting.popleft()
            own = itertools.chain([first], itertools.islice(results, count - 1))
            pages = list(counted("reading", own, count) if count > 1 else own)
            if not slot:
                errors = [page for page in pages if isinstance(page, ImageError)]
                slot.append(
                    errors[0]
                    if errors
                    else Document([p for p in pages if not isinstance(p, ImageError)])
                )
            if isinstance(document := slot[0], ImageError):
                yield document
                continue
            if not document.pages[0].is_crop:
                with self._lock:
                    self._known = dict([*self._known.items(), (key, document)][-_DOCUMENTS:])
            try:
                yield verify(document, claim, rules, pipeline.crops.score)
            except ClaimError as error:
                yield error


def _checked(claim: object) -> str | ClaimError:
    try:
        return as_text(claim)
    except ClaimError as error:
        return error


def _fingerprint(pages: Sequence[PageSource]) -> Hashable:
    source, digest = pages[0].source, b""
    if isinstance(source, Image.Image):
        layout = repr((source.size, source.mode, source.getpalette(), source.info)).encode()
        digest = hashlib.sha256(layout + source.tobytes()).digest()
    elif isinstance(source, bytes):
        digest = hashlib.sha256(source).digest()
    elif isinstance(source, str | Path):
        with contextlib.suppress(OSError, ValueError), Path(source).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
    return (
        (digest, tuple(page.number for page in pages), pages[0].paging.dpi) if digest else object()
    )

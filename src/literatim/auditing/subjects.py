"""What can be audited. A subject gives, for each image in turn, an answer or why it has none."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from PIL import Image

from literatim.auditing.engines import Answer, Read
from literatim.auditing.isolation import EngineError, Isolated
from literatim.data.layouts import samples_in
from literatim.errors import DataError, ImageError
from literatim.imaging.load import load_image
from literatim.reader.engine import ReadAll

Reply: TypeAlias = Answer | str
_PATIENCE = 3  # failures in a row; and ten times as many in all


@dataclass(frozen=True)
class Subject:
    name: str
    ask: Callable[[Sequence[str]], Iterator[Reply]]


def of_reader(name: str, read_all: ReadAll) -> Subject:
    def ask(paths: Sequence[str]) -> Iterator[Reply]:
        for each in read_all(paths):
            yield str(each) if isinstance(each, ImageError) else Answer(each.text, each.confidence)

    return Subject(name, ask)


def of_function(function: Callable[[Image.Image], str]) -> Subject:
    """Audit a function in this process, with no timeout."""

    def reply(path: str) -> Reply:
        try:
            text = function(load_image(path))
        except Exception as error:  # the subject's failure is a result of the audit
            return f"{type(error).__name__}: {error}"
        return (
            Answer(text)
            if isinstance(text, str)
            else f"it returned {type(text).__name__}, not text"
        )

    return Subject(
        getattr(function, "__name__", type(function).__name__), lambda paths: map(reply, paths)
    )


def of_engine(
    name: str, open_engine: Callable[[], Read], timeout: float, batch: int = 1
) -> Subject:
    def ask(paths: Sequence[str]) -> Iterator[Reply]:
        failures = in_a_row = 0
        with contextlib.closing(Isolated(open_engine, timeout)) as engine:
            try:
                engine.start()
            except EngineError as error:
                yield from [str(error)] * len(paths)
                return
            for start in range(0, len(paths), batch):
                if in_a_row == _PATIENCE or failures == 10 * _PATIENCE:
                    yield from ["not asked, after those failures"] * (len(paths) - start)
                    return
                chunk = paths[start : start + batch]
                try:
                    yield from engine.read(chunk)
                    in_a_row = 0
                except EngineError as error:
                    yield from itertools.repeat(str(error), len(chunk))
                    failures, in_a_row = failures + 1, in_a_row + 1

    return Subject(name, ask)


def of_answers(file: Path) -> Subject:
    """Audit a file of image names and answers, in any layout that labels can have."""

    def ask(paths: Sequence[str]) -> Iterator[Reply]:
        names = [Path(path).name for path in paths]
        answers: dict[str, Reply] = dict.fromkeys(names, "left out of the file")
        for sample in samples_in([file]):
            name = "" if isinstance(sample.image, bytes) else PureWindowsPath(sample.image).name
            if (earlier := answers.get(name := name.lower())) is None:
                raise DataError(f"{sample.origin}: {name!r} is no image of this audit")
            if isinstance(earlier, Answer) and earlier.text != sample.label:
                raise DataError(f"{sample.origin}: a second, different answer for {name}")
            answers[name] = Answer(sample.label)
        return iter(answers.values())

    return Subject(file.name, ask)

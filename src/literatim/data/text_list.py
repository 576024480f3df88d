"""Label files with a crop on each line: text lists, ICDAR's ground truth, and CSV."""

import itertools
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from literatim.data.columns import IMAGE_NAME, SUFFIX, is_our_output, names_both
from literatim.data.regions import PLACEHOLDERS, listed_regions
from literatim.data.sample import NoLabelsError, OtherContentError, Sample
from literatim.data.table import Lines, read_table, separator_of
from literatim.errors import DataError

_PATH = rf"(?:.+?{SUFFIX}|[^\s,]*[\d/\\.][^\s,]*)"  # a mistyped one is one word, and no plain one
_SPACED = re.compile(rf"\s*({_PATH})(?:\s(.*))?", re.IGNORECASE)
_ICDAR = re.compile(rf'\s*({_PATH}),\s*"(.*)"\s*', re.IGNORECASE)
_LABELLED = re.compile(rf"{SUFFIX}\s+\S", re.IGNORECASE)
_MISTYPED_ROW = re.compile(r'"?[^\s,;"]*[\d/\\.][^\s,;"]*"?[\s,;]+[^\s,;]')
_REGIONS = re.compile(r'\t\s*\[\s*(?:\]\s*$|\{.*"(?:points|transcription)")')
_MJSYNTH = re.compile(r"\d+_(.*)_(\d+)")
_FORM = "expected an image's path, then a tab, comma, semicolon or space, then the label"


def read_text_list(path: Path) -> Iterator[Sample]:
    if path.name.lower() == "filestate.txt":
        raise NoLabelsError(f"{path}: PPOCRLabel's list of finished images holds no labels")
    samples = read_rows(path, lambda: numbered_lines(path))
    is_of_ppocrlabel = path.name.lower() == "rec_gt.txt"
    return (each for each in samples if not (is_of_ppocrlabel and each.label in PLACEHOLDERS))


def read_rows(path: Path, all_lines: Callable[[], Lines]) -> Iterator[Sample]:
    """Read labels from lines, in whichever of the forms the first row has."""
    above, first, lines = _split_off_heading(path, all_lines())
    if is_our_output(re.split("[\t;,]", above)):
        raise OtherContentError.results(path)
    if _REGIONS.search(first):
        yield from (_with_regions(path, number, line) for number, line in lines if line.strip())
    elif path.suffix.lower() != ".csv" and _ICDAR.fullmatch(first) and ', "' in first:
        yield from _read_lines(path, lines, _ICDAR, lambda text: re.sub(r'\\(["\\])', r"\1", text))
    elif separator := separator_of(above, first):
        yield from read_table(path, above, first, lines, separator)
    elif any(_LABELLED.search(text) for _, text in all_lines()):
        yield from map(_without_index, _read_lines(path, lines, _SPACED, str.strip))
    else:
        raise NoLabelsError(f"{path}: it lists images, but no labels; {_FORM}")


def _split_off_heading(path: Path, lines: Lines) -> tuple[str, str, Lines]:
    """Return the header or title, the first line that names an image, and all rows.

    A row with a wrong path may come before that line. It is one if it follows a header, or if it
    starts with something like a file's name.
    """
    above, has_header = "", False
    rows: list[tuple[int, str]] = []
    for number, line in lines:
        if IMAGE_NAME.search(line):
            return above, line, itertools.chain(rows, [(number, line)], lines)
        if not re.search(r"\w", line):
            continue
        if not has_header and names_both(re.split("[\t;,]", line)):
            above, has_header, rows = line, True, []
        elif has_header or rows or _MISTYPED_ROW.match(line):
            rows.append((number, line))
        else:
            above = line
    if has_header and rows:
        return above, rows[0][1], iter(rows)
    raise NoLabelsError(f"{path}: no line names an image; {_FORM}")


def _read_lines(
    path: Path, lines: Lines, form: re.Pattern[str], decode: Callable[[str], str]
) -> Iterator[Sample]:
    for number, line in lines:
        if match := form.fullmatch(line):
            yield Sample.listed(path, number, match[1], decode(match[2] or ""))
        elif line.strip():
            raise DataError(f"{path}:{number}: {_FORM}, as on the first line; found {line[:60]!r}")


def _with_regions(path: Path, number: int, line: str) -> Sample:
    """Read a line of PaddleOCR. PPOCRLabel starts each path with the name of the folder."""
    name, _, listed = line.partition("\t")
    try:
        regions = listed_regions(json.loads(listed), f"{path}:{number}")
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}:{number}: the regions are not valid JSON ({error})") from None
    page = Sample.listed(path, number, name, "")
    beside = Sample.listed(path, number, PureWindowsPath(name).name, "")
    return replace(page if os.path.exists(page.image) else beside, regions=regions)  # noqa: PTH110


def _without_index(sample: Sample) -> Sample:
    """Replace a label that is only an index with the word in the image's name.

    MJSynth lists `12_label_345.jpg 345`: the word's index in its lexicon, not the word.
    """
    assert isinstance(sample.image, Path)
    named = _MJSYNTH.fullmatch(sample.image.stem)
    is_index = named and named[2] == sample.label
    return replace(sample, label=named[1]) if named and is_index else sample


def numbered_lines(path: Path) -> Lines:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                yield number, line.rstrip("\n")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None

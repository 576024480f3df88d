"""Writes the readings of whole images as hOCR 1.2."""

import html
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata

from literatim.imaging.ribbons import Point
from literatim.results import Photo
from literatim.writers.runs import Run, along, below, ink_polygon, is_right_to_left, runs_of

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>literatim</title>
<meta charset="utf-8"/>
<meta name="ocr-system" content="literatim {version}"/>
<meta name="ocr-capabilities" content="{capabilities}"/>
</head>
<body>
"""
_CAPABILITIES = "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_dir ocrp_poly ocrp_wconf"
_NOT_IN_XML = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_QUARTERS = {0: (1, 0), 90: (0, -1), 180: (-1, 0), 270: (0, 1)}  # anticlockwise


def hocr_of(photos: Iterable[Photo]) -> Iterator[str]:
    """Yield one document, a page at a time."""
    yield _HEAD.format(version=metadata.version("literatim"), capabilities=_CAPABILITIES)
    for number, photo in enumerate(photos, 1):
        yield "".join(row + "\n" for row in _page(photo, number))
    yield "</body>\n</html>\n"


def _page(photo: Photo, number: int) -> Iterator[str]:
    ids = itertools.count(1)

    def opening(tag: str, kind: str, title: str, more: str = "") -> str:
        name = f"{kind.split('_')[1]}_{number}_{next(ids)}"
        return f'<{tag} class="{kind}" id="{name}" title="{_escaped(title)}"{more}>'

    name = photo.name.replace('"', '\\"')
    title = f'image "{name}"; bbox 0 0 {photo.width} {photo.height}; ppageno {photo.page - 1}'
    resolution = f"; scan_res {round(photo.dpi)} {round(photo.dpi)}" if photo.dpi else ""
    yield f'<div class="ocr_page" id="page_{number}" title="{_escaped(title + resolution)}">'
    for block in photo.blocks:
        box = _bbox([*block.polygon, *_corners(runs := runs_of([block]))])
        direction = ' dir="rtl"' * is_right_to_left("".join(run.text[0] for run in runs))
        yield " " + opening("div", "ocr_carea", box)
        yield "  " + opening("p", "ocr_par", box, direction)
        for run in runs:
            yield "   " + opening("span", "ocr_line", _line_title(run))
            for word in run.words:
                poly = " ".join(str(round(value)) for corner in word.polygon for value in corner)
                percent = round(100 * word.confidence)
                title = f"{_bbox(ink_polygon(word))}; poly {poly}; x_wconf {percent}"
                yield f"    {opening('span', 'ocrx_word', title)}{_escaped(word.text)}</span>"
            yield "   </span>"
        yield "  </p>\n </div>"
    yield "</div>"


def _line_title(run: Run) -> str:
    """The baseline is given from the box's bottom left, once `textangle` has turned it upright."""
    corners = _corners([run])
    angle = max(_QUARTERS, key=lambda each: along(run.direction, _QUARTERS[each]))
    level = _QUARTERS[angle]
    left = math.floor(min(along(corner, level) for corner in corners))
    bottom = math.ceil(max(below(corner, level) for corner in corners))
    slope = below(run.direction, level) / along(run.direction, level)
    offset = below(run.origin, level) + slope * (left - along(run.origin, level)) - bottom
    turn = f"; textangle {angle}" if angle else ""
    baseline = f"baseline {round(slope, 3) + 0.0:g} {round(offset)}"
    return f"{_bbox(corners)}; {baseline}{turn}; x_size {round(run.height)}"


def _corners(runs: Sequence[Run]) -> list[Point]:
    return [corner for run in runs for word in run.words for corner in word.polygon]


def _bbox(corners: Sequence[Point]) -> str:
    xs, ys = zip(*corners, strict=True)
    box = (math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys)))
    return f"bbox {' '.join(map(str, box))}"


def _escaped(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text))

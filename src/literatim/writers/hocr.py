"""Writes the readings of whole images as hOCR 1.2."""

import html
import math

from literatim.imaging.ribbons import Quad
from literatim.results import Photo

HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>literatim</title>
<meta charset="utf-8"/>
<meta name="ocr-system" content="literatim"/>
<meta name="ocr-capabilities" content="ocr_page ocr_line ocrx_word ocrp_wconf ocrp_poly"/>
</head>
<body>"""
TAIL = "</body>\n</html>"


def page_of(photo: Photo, image: str, number: int) -> str:
    """`number` counts all pages of the output, and makes the ids unique."""
    name = image.replace('"', '\\"')
    title = f'image "{name}"; bbox 0 0 {photo.width} {photo.height}; ppageno {photo.page - 1}'
    rows = [f'<div class="ocr_page" id="page_{number}" title="{html.escape(title)}">']
    for row, line in enumerate(photo.lines, 1):
        rows.append(
            f' <span class="ocr_line" id="line_{number}_{row}" title="{_place(line.polygon)}">'
        )
        for at, word in enumerate(line.words, 1):
            title = f"{_place(word.polygon)}; x_wconf {round(100 * word.confidence)}"
            attributes = f'class="ocrx_word" id="word_{number}_{row}_{at}" title="{title}"'
            rows.append(f"  <span {attributes}>{html.escape(word.text)}</span>")
        rows.append(" </span>")
    return "\n".join([*rows, "</div>"])


def _place(polygon: Quad) -> str:
    xs, ys = zip(*polygon, strict=True)
    box = (math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys)))
    corners = (round(value) for corner in polygon for value in corner)
    return f"bbox {' '.join(map(str, box))}; poly {' '.join(map(str, corners))}"

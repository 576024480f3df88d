"""The labelled regions of whole images: each tool's form of them, and their crops."""

import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from literatim.data.columns import plain
from literatim.data.sample import Region, Sample
from literatim.errors import DataError, ImageError
from literatim.imaging.load import load_image
from literatim.imaging.ribbons import Point, Ribbon

_ILLEGIBLE = ("###", "*")  # as ICDAR and PaddleOCR write it
PLACEHOLDERS = ("TEMPORARY", "待识别")  # PPOCRLabel's, for a box that has no label yet
_MAX_COORDINATE = 1e6
_MARGIN = 0.1  # thicknesses, since outlines hug the ink


def region_of(points: Any, text: object, origin: str, ignore: object = False) -> Region:
    """Build a region from its corners, or from its left, top, right and bottom edge."""
    try:
        corners = np.array(points, np.float64).reshape(-1, 2)
        if len(corners) < 2 or not np.abs(corners).max() < _MAX_COORDINATE:
            raise ValueError
    except (TypeError, ValueError):
        raise DataError(f"{origin}: expected a region's corners, not {str(points)[:60]}") from None
    if len(corners) == 2:
        corners = Ribbon.of_box(*corners.ravel()).outline
    label = None if text is None else str(text)
    is_ignored = str(ignore).lower() in ("true", "1") or label == _ILLEGIBLE[0]
    return Region(tuple((x, y) for x, y in corners.tolist()), label, is_ignored)


def listed_regions(entries: object, origin: str) -> tuple[Region, ...]:
    """Read regions as we, PaddleOCR or MMOCR list them."""
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise DataError(f"{origin}: expected a list of regions, each with its polygon and text")
    regions = []
    for entry in entries:
        fields = {plain(key): value for key, value in entry.items()}
        points = fields.get("polygon") or fields.get("points") or fields.get("bbox")
        ignore = fields.get("ignore") or fields.get("transcription") in _ILLEGIBLE
        text = fields.get("text", fields.get("transcription"))
        text = None if fields.get("transcription") in PLACEHOLDERS else text
        regions.append(region_of(points, text, origin, ignore))
    return tuple(regions)


def label_studio_regions(results: list[dict[str, Any]], origin: str) -> tuple[Region, ...]:
    """Read results with plain keys. Places are percentages, and one id joins a box to its text."""
    merged: dict[object, dict[str, Any]] = {}
    for number, result in enumerate(results):
        value = {plain(key): each for key, each in result.get("value", {}).items()}
        merged.setdefault(result.get("id", number), {}).update(result | value)
    try:
        return tuple(
            region_of(_in_pixels(each), " ".join(each["text"]) if "text" in each else None, origin)
            for each in merged.values()
            if each.keys() & {"x", "points"}
        )
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(f"{origin}: a region of Label Studio lacks or garbles {error}") from None


def _in_pixels(value: Mapping[str, Any]) -> list[Point]:
    scale = np.array((value["originalwidth"], value["originalheight"]), np.float64) / 100
    if "points" in value:
        return (np.array(value["points"], np.float64) * scale).tolist()
    corner, size = (
        np.array([[value[k] for k in p] for p in ("xy", ("width", "height"))], float) * scale
    )
    angle = math.radians(float(value.get("rotation", 0)))
    cos, sin = math.cos(angle), math.sin(angle)
    turn = ((cos, -sin, corner[0]), (sin, cos, corner[1]))
    return Ribbon.of_box(0, 0, *size).mapped(turn).outline.tolist()


def crops_of(page: Sample) -> Iterator[Sample]:
    """Cut out each legible region that has a text."""
    regions = [(n, r) for n, r in enumerate(page.regions or (), 1) if r.text and not r.ignore]
    try:
        image = load_image(page.image) if regions else None
    except ImageError:
        image = None  # each region then fails with the cause, where its image is opened
    for number, region in regions:
        crop = replace(
            page, label=region.text or "", origin=f"{page.origin}#{number}", regions=None
        )
        if image:
            inside = np.clip(region.polygon, 0, image.size).tolist()
            line = Ribbon.of_polygon(inside).grown(_MARGIN, _MARGIN)
            line.cut_from(image).save(content := io.BytesIO(), "PNG", compress_level=1)
            crop = replace(crop, image=content.getvalue())
        yield crop

"""Results as JSON, the same from the command and from the server."""

from typing import Any

from literatim.results import Photo, Reading


def record_of(result: Reading | Photo, min_confidence: float | None = None) -> dict[str, Any]:
    """Below `min_confidence`, a crop's text is empty, and a photo's line is left out."""
    if isinstance(result, Photo):
        return _of_photo(result.at_least(min_confidence or 0))
    accepted = result.confidence >= (min_confidence or 0)
    record: dict[str, Any] = {
        "text": result.text if accepted else "",
        "confidence": round(result.confidence, 4),
        "literal": result.literal,
        "rotation": result.rotation,
        "chars": [
            {
                "text": char.text,
                "confidence": round(char.confidence, 4),
                "inferred": char.inferred,
                "span": char.span,
                "row": char.row,
            }
            for char in result.chars
        ],
    }
    if min_confidence is not None:
        record["accepted"] = accepted
    if result.removed:
        record["removed"] = [{"text": each.text, "at": each.at} for each in result.removed]
    if result.warning:
        record["warning"] = result.warning
    if result.alternatives:
        record["alternatives"] = [
            {"text": other.text, "confidence": float(f"{other.confidence:.4g}")}
            for other in result.alternatives
        ]
    return record


def _of_photo(photo: Photo) -> dict[str, Any]:
    return {
        "text": photo.text,
        "confidence": round(photo.confidence, 4),
        "literal": "\n".join(line.reading.literal for line in photo.lines),
        "width": photo.width,
        "height": photo.height,
        "lines": [record_of(line.reading) | {"polygon": line.polygon} for line in photo.lines],
        "words": [
            {"text": w.text, "confidence": round(w.confidence, 4), "polygon": w.polygon, "line": n}
            for n, line in enumerate(photo.lines)
            for w in line.words
        ],
    }

"""What reading, verifying and finding return: frozen values, whose `to_dict` is their JSON."""

import math
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Literal

from literatim.imaging.ribbons import Quad
from literatim.text.edits import removals

BlockKind = Literal["text", "table"]
Verdict = Literal["confirmed", "contradicted", "unsure"]

WORD_MARGIN = 0.12  # of a word's height, by which its polygon goes beyond each end of its ink


@dataclass(frozen=True, slots=True)
class Char:
    """One character of a reading."""

    text: str
    """The character itself."""
    confidence: float
    """How clearly the network saw this character. No word knowledge is in it."""
    inferred: bool
    """Context, a constraint or a second model put it here, or removed its neighbour."""
    span: tuple[int, int]
    """Its left and right edge, in pixels of the image as it was read: upright."""
    row: int = 0
    """0, or 1 in the lower row of a crop of two. In a whole image, the number of its line."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A page has thousands, which come back from a worker far quicker this way."""
        return Char, (self.text, self.confidence, self.inferred, self.span, self.row)

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": round(self.confidence, 4),
            "inferred": self.inferred,
            "span": list(self.span),
            "row": self.row,
        }


@dataclass(frozen=True, slots=True)
class Alternative:
    """A next best text."""

    text: str
    """What else may be written."""
    confidence: float
    """The probability that this is exactly right."""

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "confidence": float(f"{self.confidence:.4g}")}


@dataclass(frozen=True, slots=True)
class Removed:
    """Characters that sight alone had, and that context or a constraint left out."""

    text: str
    """The characters."""
    at: int
    """The place in the reading's text where they stood."""

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "at": self.at}


@dataclass(frozen=True, slots=True)
class Reading:
    """The text of one crop."""

    text: str
    confidence: float
    """The probability that `text` is exactly right, case and punctuation too."""
    literal: str
    """The reading by sight alone."""
    chars: tuple[Char, ...]
    alternatives: tuple[Alternative, ...] = ()
    """The next best texts, best first, if they were asked for."""
    rotation: int = 0
    """The degrees that `rotate` turned the image by, anticlockwise."""
    warning: str | None = None
    """Why the text may be incomplete, such as a character that the model does not know."""
    models: tuple[str, ...] = ()
    """The names of the models that took part."""

    @property
    def removed(self) -> tuple[Removed, ...]:
        """What `literal` has and `text` lacks."""
        return tuple(Removed(gone, at) for at, gone in removals(self.literal, self.text))

    def to_dict(self, min_confidence: float | None = None, chars: bool = True) -> dict[str, Any]:
        """Below `min_confidence` the text is empty, and `accepted` is false."""
        accepted = self.confidence >= (min_confidence or 0)
        record: dict[str, Any] = {
            "text": self.text if accepted else "",
            "confidence": round(self.confidence, 4),
            "literal": self.literal,
            "rotation": self.rotation,
            "models": list(self.models),
        }
        if chars:
            record["chars"] = [char.to_dict() for char in self.chars]
        if min_confidence is not None:
            record["accepted"] = accepted
        optional = {
            "removed": [each.to_dict() for each in self.removed],
            "warning": self.warning,
            "alternatives": [each.to_dict() for each in self.alternatives],
        }
        return record | {name: value for name, value in optional.items() if value}


@dataclass(frozen=True, slots=True)
class Word:
    """One word of a photo."""

    text: str
    """What stands between two spaces."""
    confidence: float
    """Its share of its line's: the words' confidences multiply to that."""
    polygon: Quad
    """Four (x, y) corners in the upright photo, clockwise from the text's top left."""

    def to_dict(self) -> dict[str, Any]:
        polygon = list(map(list, self.polygon))
        return {"text": self.text, "confidence": round(self.confidence, 4), "polygon": polygon}


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a photo."""

    reading: Reading
    """Of the region once it is straightened, which is what its spans refer to."""
    polygon: Quad
    words: tuple[Word, ...]

    def to_dict(self, chars: bool = True) -> dict[str, Any]:
        return self.reading.to_dict(chars=chars) | {"polygon": list(map(list, self.polygon))}


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, or a table."""

    kind: BlockKind
    lines: tuple[Line, ...]
    """Each row of a table is one line, in which each cell is whole."""
    polygon: Quad
    cells: tuple[tuple[tuple[Word, ...], ...], ...] = ()
    """A table's words, by row and column. A cell that spans several stands at its top left."""

    @property
    def rows(self) -> list[list[str]]:
        """The texts of a table's cells."""
        return [[" ".join(word.text for word in cell) for cell in row] for row in self.cells]

    def at_least(self, confidence: float) -> "Block":
        """Return the block without the lines that are less sure than that."""
        is_sure = [line.reading.confidence >= confidence for line in self.lines]
        lines, cells = compress(self.lines, is_sure), compress(self.cells, is_sure)
        return replace(self, lines=tuple(lines), cells=tuple(cells))


@dataclass(frozen=True, slots=True)
class Photo:
    """All the text that was found in a whole image."""

    lines: tuple[Line, ...]
    """In reading order."""
    width: int
    height: int
    page: int = 1
    """Its number in a PDF or a TIFF, from 1."""
    blocks: tuple[Block, ...] = ()
    """The same lines, as they are grouped on the page."""
    unread: tuple[Quad, ...] = ()
    """The places of what is surely text, and could not be read."""
    rotation: int = 0
    """The quarter turn that made it upright, in degrees anticlockwise."""
    dpi: float | None = None
    """The resolution that its polygons refer to, if that is known."""
    name: str = field(default="", compare=False)
    """That of its file."""

    @property
    def text(self) -> str:
        return "\n".join(line.reading.text for line in self.lines)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def tables(self) -> tuple[Block, ...]:
        return tuple(block for block in self.blocks if block.kind == "table")

    @property
    def confidence(self) -> float:
        """The probability that every line is exactly right; 0 if none is found or any unread."""
        if self.unread or not self.lines:
            return 0.0
        return math.prod(line.reading.confidence for line in self.lines)

    def at_least(self, confidence: float) -> "Photo":
        """Return the photo without the lines that are less sure than that."""
        lines = (line for line in self.lines if line.reading.confidence >= confidence)
        blocks = (block.at_least(confidence) for block in self.blocks)
        return replace(self, lines=tuple(lines), blocks=tuple(b for b in blocks if b.lines))

    def to_markdown(self) -> str:
        """Give its paragraphs, lists and tables as Markdown."""
        from literatim.writers.markdown import markdown_of

        return markdown_of(self)

    def to_layout(self) -> str:
        """Give its text with the indentation and the columns kept, as spaces."""
        from literatim.writers.layout import layout_of

        return layout_of(self)

    def to_hocr(self) -> str:
        """Give it as a whole hOCR document."""
        from literatim.writers.hocr import hocr_of

        return "".join(hocr_of([self]))

    def to_dict(self, min_confidence: float | None = None, chars: bool = True) -> dict[str, Any]:
        """Lines below `min_confidence` are left out."""
        kept = self.at_least(min_confidence or 0)
        numbers = iter(range(len(kept.lines)))
        return {
            "text": kept.text,
            "confidence": round(kept.confidence, 4),
            "literal": "\n".join(line.reading.literal for line in kept.lines),
            "width": self.width,
            "height": self.height,
            "page": self.page,
            "rotation": self.rotation,
            "dpi": self.dpi,
            "blocks": [
                {
                    "kind": block.kind,
                    "lines": [next(numbers) for _ in block.lines],
                    "polygon": list(map(list, block.polygon)),
                }
                | ({"rows": block.rows} if block.cells else {})
                for block in kept.blocks
            ],
            "unread": [list(map(list, polygon)) for polygon in self.unread],
            "lines": [line.to_dict(chars) for line in kept.lines],
            "words": [
                word.to_dict() | {"line": number}
                for number, line in enumerate(kept.lines)
                for word in line.words
            ],
        }


@dataclass(frozen=True, slots=True)
class Difference:
    """One place where the image and the claim differ, or may."""

    claimed: str
    """Empty where the image has something that the claim lacks."""
    seen: str
    """Empty where the image lacks what is claimed."""
    start: int
    """Where `claimed` starts in the claim."""
    end: int
    """`claim[start:end]` is `claimed`."""
    verdict: Verdict
    """Contradicted, or unsure."""
    polygon: Quad | None
    """Where in the image to look. None for a word that has no place in it."""
    page: int = 1
    """That of the polygon, from 1."""
    counts: bool = True
    """False for words of a whole image that the claim just leaves out."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "claimed": self.claimed,
            "seen": self.seen,
            "start": self.start,
            "end": self.end,
            "verdict": self.verdict,
            "polygon": self.polygon and list(map(list, self.polygon)),
            "page": self.page,
            "counts": self.counts,
        }


@dataclass(frozen=True, slots=True)
class Field:
    """Whether an image shows one value of a JSON claim."""

    verdict: Verdict
    """On this value alone."""
    seen: str
    """What stands in the value's place."""
    label: str
    """What that stands beside or under."""
    polygon: Quad | None
    """Where in the image to look. None for a value that has no place in it."""
    page: int
    """That of the polygon, from 1."""
    start: int
    """Where the value starts in the claim."""
    end: int
    """`claim[start:end]` is the value."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "seen": self.seen,
            "label": self.label,
            "polygon": self.polygon and list(map(list, self.polygon)),
            "page": self.page,
            "start": self.start,
            "end": self.end,
        }


@dataclass(frozen=True, slots=True)
class Verification:
    """Whether an image shows a claimed text."""

    claim: str
    """The text that was verified."""
    verdict: Verdict
    """Unsure, where the image is too unclear to confirm or contradict the claim."""
    confidence: float
    """The probability that the image says that, and in those places."""
    seen: str
    """What the image says, by sight alone."""
    differences: tuple[Difference, ...]
    """In the order of the claim."""
    corrected: str = ""
    """The claim, with what is contradicted replaced by what is seen."""
    coverage: float = 1.0
    """The share of the image's words that the claim accounts for."""
    fields: dict[str, Field] = field(default_factory=dict, hash=False)
    """Of a JSON claim, by their paths, such as `items.0.price`."""
    unchecked: tuple[tuple[int, int], ...] = ()
    """The start and end of each formula, description of a figure and box token in the claim."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "verdict": self.verdict,
            "confidence": round(self.confidence, 4),
            "seen": self.seen,
            "differences": [each.to_dict() for each in self.differences],
            "corrected": self.corrected,
            "coverage": round(self.coverage, 4),
            "fields": {path: each.to_dict() for path, each in self.fields.items()},
            "unchecked": list(map(list, self.unchecked)),
        }


@dataclass(frozen=True, slots=True)
class Match:
    """A stretch of a line that fits a pattern, or is an entry of a lexicon."""

    text: str
    """What was found."""
    confidence: float
    """The probability that the image says that."""
    polygon: Quad
    """Four (x, y) corners, clockwise from the text's top left."""
    page: int
    """That of the polygon, from 1."""
    literal: str
    """That stretch by sight alone."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": round(self.confidence, 4),
            "literal": self.literal,
            "polygon": list(map(list, self.polygon)),
            "page": self.page,
        }

"""The server's answers, as OpenAPI describes them. Each field's docstring is its description."""

from dataclasses import dataclass, is_dataclass
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from literatim.imaging.ribbons import Quad
from literatim.results import Alternative, BlockKind, Char, Match, Removed, Verification, Word


def _add_inherited(schema: dict[str, Any], kind: type) -> None:
    """Pydantic takes only the docstrings that stand in a class itself."""
    for base in filter(is_dataclass, kind.__bases__):
        listed = TypeAdapter(list[base], config=ConfigDict(use_attribute_docstrings=True))  # type: ignore[valid-type]
        for name, field in listed.json_schema()["$defs"][base.__name__]["properties"].items():
            schema["properties"][name]["description"] = field["description"]


class _Described:
    __pydantic_config__ = ConfigDict(
        use_attribute_docstrings=True, json_schema_extra=_add_inherited
    )


@dataclass(frozen=True)
class Health(_Described):
    status: str
    """Always "ok"."""
    version: str
    """That of literatim."""
    default_context: float | None
    """The context that the model reads at, unless told otherwise. Null if it has no such dial."""


@dataclass(frozen=True)
class Problem(_Described):
    error: str
    """What is wrong with the request."""


@dataclass(frozen=True)
class CropAnswer(_Described):
    text: str
    """What is written."""
    confidence: float
    """The probability that the text is exactly right."""
    literal: str
    """The reading by sight alone."""
    rotation: int
    """The degrees that it was turned by, anticlockwise."""
    models: list[str]
    """The names of the models that took part."""
    chars: list[Char] | None = None
    """Each character, unless `chars` was false."""
    alternatives: list[Alternative] | None = None
    """The next best texts, if they were asked for."""
    removed: list[Removed] | None = None
    """What sight alone had, and the text lacks."""
    accepted: bool | None = None
    """Whether it reached `min_confidence`, if that was given."""
    warning: str | None = None
    """Why the text may be incomplete."""


@dataclass(frozen=True, kw_only=True)
class LineAnswer(CropAnswer):
    polygon: Quad
    """Four (x, y) corners, clockwise from the text's top left."""


@dataclass(frozen=True)
class WordAnswer(Word, _Described):
    line: int
    """The place of its line in `lines`, from 0."""


@dataclass(frozen=True)
class BlockAnswer:
    kind: BlockKind
    """A paragraph, or a table."""
    lines: list[int]
    """The places of its lines in `lines`, from 0."""
    polygon: Quad
    """The corners of the rectangle around it."""
    rows: list[list[str]] | None = None
    """The texts of a table's cells."""


@dataclass(frozen=True)
class PhotoAnswer(_Described):
    text: str
    """All its lines, in reading order."""
    confidence: float
    """The probability that every line is exactly right."""
    literal: str
    """The text by sight alone."""
    width: int
    """In the pixels that polygons refer to."""
    height: int
    """In the same pixels."""
    page: int
    """Its number in a PDF or a TIFF, from 1."""
    rotation: int
    """The quarter turn that made it upright, in degrees anticlockwise."""
    dpi: float | None
    """The resolution of those pixels, if it is known."""
    blocks: list[BlockAnswer]
    """Its paragraphs and tables."""
    unread: list[Quad]
    """The places of text that could not be read."""
    lines: list[LineAnswer]
    """Each line, or row of a table."""
    words: list[WordAnswer]
    """Each word, with its place."""


@dataclass(frozen=True)
class DocumentAnswer(_Described):
    text: str
    """The text of all pages, with a form feed between them."""
    pages: list[PhotoAnswer]
    """Each page of the PDF or the TIFF."""


ReadAnswer = CropAnswer | PhotoAnswer | DocumentAnswer


@dataclass(frozen=True)
class VerifyAnswer(Verification, _Described):
    pass


@dataclass(frozen=True)
class Matches(_Described):
    matches: list[Match]
    """In reading order, page by page."""


def responses(answer: object) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"model": answer},
        408: {"model": Problem, "description": "The upload stalled"},
        413: {"model": Problem, "description": "Too many bytes, pixels or pages"},
        422: {"model": Problem, "description": "A bad image or option"},
        503: {"model": Problem, "description": "The queue is full, or the second model is missing"},
        504: {"model": Problem, "description": "Reading took too long"},
    }

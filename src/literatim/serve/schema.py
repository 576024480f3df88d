"""The server's answers, as OpenAPI describes them."""

from dataclasses import dataclass
from typing import Any

from literatim.imaging.ribbons import Quad
from literatim.results import Alternative, BlockKind, Char, Match, Removed, Word


@dataclass(frozen=True)
class Health:
    status: str
    version: str
    default_context: float | None


@dataclass(frozen=True)
class Problem:
    error: str


@dataclass(frozen=True)
class CropAnswer:
    text: str
    confidence: float
    literal: str
    rotation: int
    models: list[str]
    chars: list[Char] | None = None
    alternatives: list[Alternative] | None = None
    removed: list[Removed] | None = None
    accepted: bool | None = None
    warning: str | None = None


@dataclass(frozen=True, kw_only=True)
class LineAnswer(CropAnswer):
    polygon: Quad


@dataclass(frozen=True)
class WordAnswer(Word):
    line: int


@dataclass(frozen=True)
class BlockAnswer:
    kind: BlockKind
    lines: list[int]
    polygon: Quad
    rows: list[list[str]] | None = None


@dataclass(frozen=True)
class PhotoAnswer:
    text: str
    confidence: float
    literal: str
    width: int
    height: int
    page: int
    rotation: int
    dpi: float | None
    blocks: list[BlockAnswer]
    unread: list[Quad]
    lines: list[LineAnswer]
    words: list[WordAnswer]


@dataclass(frozen=True)
class DocumentAnswer:
    text: str
    pages: list[PhotoAnswer]


ReadAnswer = CropAnswer | PhotoAnswer | DocumentAnswer


@dataclass(frozen=True)
class Matches:
    matches: list[Match]


def responses(answer: object) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"model": answer},
        408: {"model": Problem, "description": "The upload stalled"},
        413: {"model": Problem, "description": "Too many bytes, pixels or pages"},
        422: {"model": Problem, "description": "A bad image or option"},
        503: {"model": Problem, "description": "The queue is full, or the second model is missing"},
        504: {"model": Problem, "description": "Reading took too long"},
    }

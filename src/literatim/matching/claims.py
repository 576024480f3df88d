"""A claim once its markup is gone: lines of words that know their places in what was given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Span: TypeAlias = tuple[int, int]
Markup: TypeAlias = Literal["auto", "none", "markdown", "html", "json"]

FORMULA = "\ue000"  # stands for whatever the page has in the place of one


class ClaimWord(NamedTuple):
    text: str
    spans: Sequence[Span]  # of each character
    column: int = 0
    is_struck: bool = False  # the claim says that it is struck out

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


@dataclass(eq=False)
class ClaimLine:
    """What must be one unbroken stretch of the page: a line, a paragraph, or a table's row."""

    words: list[ClaimWord] = field(default_factory=list)
    table: int | None = None
    span: Span = (0, 0)  # with its markup, if it is a row
    is_html: bool = False
    tabs: int = 0  # between its cells, in plain text


@dataclass
class Claim:
    """Gathers a claim's text, piece by piece."""

    source: str
    markup: Markup
    lines: list[ClaimLine] = field(default_factory=list)
    unchecked: list[Span] = field(default_factory=list)
    column: int = 0
    is_struck: bool = False
    _is_in_a_word: bool = False

    def new_line(self, table: int | None = None, start: int = 0, is_html: bool = False) -> None:
        self.lines.append(ClaimLine([], table, (start, start), is_html))
        self.column, self._is_in_a_word = 0, False

    def space(self) -> None:
        self._is_in_a_word = False

    def add(self, text: str, start: int) -> None:
        """Add text that stands in the source as it is."""
        for part in re.finditer(r"\s+|\S+", text):
            first = start + part.start()
            self.add_spelt(part[0], [(at, at + 1) for at in range(first, first + len(part[0]))])

    def add_spelt(self, text: str, spans: Sequence[Span]) -> None:
        """Add a word, a part of one or a space, which the source may spell in another way."""
        if not text.strip():
            self._is_in_a_word &= not text
            return
        if not self.lines:
            self.new_line()
        words = self.lines[-1].words
        if self._is_in_a_word:
            words[-1] = words[-1]._replace(
                text=words[-1].text + text, spans=[*words[-1].spans, *spans]
            )
        else:
            words.append(ClaimWord(text, spans, self.column, self.is_struck))
        self._is_in_a_word = True

    def add_lines(self, start: int, end: int) -> None:
        """Add plain text. Lines with tabs that follow each other are a table."""
        lines = list(_lines(self.source, start, end))
        has_cells = [
            False,
            *("\t" in line[0].strip() or line[0][:1] == "\t" for line in lines),
            False,
        ]
        table = None
        for at, line in enumerate(lines, 1):
            is_row = has_cells[at] and (has_cells[at - 1] or has_cells[at + 1])
            table = (table or line.start() + 1) if is_row else None
            self.new_line(table, line.start())
            self.lines[-1].span, self.lines[-1].tabs = line.span(), line[0].count("\t")
            for cell in re.finditer(r"([^\t]*)(?:\t|$)", line[0]):
                self.add(cell[1], line.start() + cell.start())
                self.column += is_row
                self.space()


def _lines(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    return re.compile(r"[^\r\n\f]*(?:\r\n|[\r\n\f])|[^\r\n\f]+").finditer(text, start, end)

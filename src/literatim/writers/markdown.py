"""Writes a page as Markdown. Whatever the page says stays text, and never becomes markup."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from literatim.imaging.ribbons import Point
from literatim.results import Block, Line, Photo
from literatim.writers.runs import Run, direction_of, ink_extent

_INLINE = re.compile(r"[\\`*\[<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>=]|[+-](?: |$)|[-: ]*-[-: ]*$))")
# A dash before a figure may be its sign, as in "- EUR 250". An asterisk may mark a footnote.
_ITEM = re.compile(r"(?:[•·▪■●◦○]|-(?= [^\W\d]{2}\D*(?:$| \D+ ))|([1-9]\d{0,2})([.)])) (?=\S)")


@dataclass
class _Paragraph:
    lines: list[Line]
    item: re.Match[str] | None  # its bullet or its number


def markdown_of(photo: Photo) -> str:
    direction, parts = direction_of(photo.words), list[str]()
    for kind, blocks in itertools.groupby(photo.blocks, lambda block: block.kind):
        if kind == "table":
            parts += map(_table, blocks)
            continue
        paragraphs = (each for block in blocks for each in _paragraphs(block, direction))
        for is_list, group in itertools.groupby(paragraphs, lambda each: bool(each.item)):
            if is_list:
                parts.append(_list(list(group), direction))
            else:
                parts += ("\n".join(_lines(each.lines, direction)) for each in group)
    return "\n\n".join(parts)


def _paragraphs(block: Block, direction: Point) -> list[_Paragraph]:
    """Cut a block before each item of a list. A number that prose merely wrapped to starts none."""
    paragraphs = list[_Paragraph]()
    for line, is_fresh in zip(block.lines, [True, *_breaks(block.lines, direction)], strict=True):
        item = _ITEM.match(line.reading.text)
        if not paragraphs or (item and (is_fresh or paragraphs[-1].item)):
            paragraphs.append(_Paragraph([], item))
        paragraphs[-1].lines.append(line)
    return paragraphs


def _list(items: Sequence[_Paragraph], direction: Point) -> str:
    rows = list[str]()
    levels = list[tuple[float, str, int | None]]()  # each open list's edge, marker and last number
    for paragraph in items:
        assert paragraph.item
        first = Run(paragraph.lines[0].words)
        left, slack = ink_extent(first.words[0], direction)[0], 0.7 * first.height
        if levels and left > levels[-1][0] + 10 * slack:  # another column
            levels.clear()
        last = None
        while levels and left < levels[-1][0] + slack:
            last = levels.pop()[2]
        number = int(paragraph.item[1]) if paragraph.item[1] else None
        indent = " " * sum(len(marker) for _, marker, _ in levels)
        if number and last and number != last + 1:
            rows += ["", indent + "<!-- -->", ""]  # or a renderer would count on, and change it
        elif number and not last and number > 1 and rows:
            rows.append("")  # such a list can't interrupt a paragraph
        marker = paragraph.item[0] if number else "- "
        head, *rest = _lines(paragraph.lines, direction, paragraph.item.end())
        rows += [indent + marker + head, *(indent + " " * len(marker) + row for row in rest)]
        levels.append((left, marker, number))
    return "\n".join(rows)


def _lines(lines: Sequence[Line], direction: Point, skip: int = 0) -> Iterator[str]:
    """Keep the page's line breaks. One that the margin did not force is a hard one."""
    texts = [lines[0].reading.text[skip:], *(line.reading.text for line in lines[1:])]
    has_dollars = sum(text.count("$") for text in texts) > 1
    for text, is_hard in zip(texts, [*_breaks(lines, direction), False], strict=True):
        yield _BLOCK_MARK.sub(r"\1\\", _escaped(text, has_dollars)) + "  " * is_hard


def _breaks(lines: Sequence[Line], direction: Point) -> Iterator[bool]:
    """For each line but the last, whether it is short or the next one's first word had room."""
    extents = [[ink_extent(word, direction) for word in line.words] for line in lines]
    margin = max(end for words in extents for _, end in words)
    for words, ((start, end), *_) in itertools.pairwise(extents):
        yield len(words) < 5 or margin - max(right for _, right in words) > 1.5 * (end - start)


def _table(block: Block) -> str:
    rows = [[_escaped(cell, cell.count("$") > 1) for cell in row] for row in block.rows]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(text: str, has_dollars: bool) -> str:
    """Many renderers take what stands between two dollar signs for a formula."""
    text = _INLINE.sub(r"\\\g<0>", text)
    return text.replace("$", r"\$") if has_dollars else text

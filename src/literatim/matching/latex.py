"""Finds what vision-language models write that is no text of the page, or no plain text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from literatim.matching.claims import FORMULA
from literatim.text.charset import RAISED_DIGITS

_MATH = re.compile(
    r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|(\\begin\{(?:equation|align|array)\*?\}.+?\\end\{\w+\*?\})"
    r"|(?<![\\\w])\$(?![\s])((?:\\.|[^$\\\n]){1,400}?)(?<!\s)\$(?!\d)"
    r"|(?<=\w)\$(\{? ?\}?[\^_](?:\\.|[^$\\\n]){1,60}?)\$|(\^\{\d+\})|\[\^(\d+)\]:?",
    re.DOTALL,
)
_NO_TEXT = re.compile(
    r"<\|ref\|>\w+<\|/ref\|>(?=<\|det)|<\|(det|box_start|quad_start)\|>[^<]*|<\|[\w/]+\|>|<loc_?\d+>"
    r"|<(box|bbox|img|figure_description)>[^<]*</\2>|\[\[\d+(, ?\d+){3}\]\]"
    r"|(?<!!)\[(?i:figure|image|photo|picture|logo|chart|diagram|signature)\b[^\]\n]*\](?!\()"
)
_PLAIN_MATH = re.compile(r"(?:\\[$%,; ]|\{ ?\}|[-+−\d.,%/()~ ]|\^(?:\d|\{-?\d+\}))+")
_PIECE = re.compile(r"\^\{?(-?\d+)\}?|\\([$%])|\\[,; ]|[{}~ ]|(.)")
_STYLED = re.compile(r"\\(?:text\w\w|emph|underline|title|author|(?:sub)*section\*?)\{([^{}]*)\}")
_IN_ASCII = re.compile(r"(?<=\w)\^\d\d?(?![\d{])|(?<!\S)\[[ xX]\](?=\s)|\+/-")
_SIGNS = {"[ ]": "☐", "[x]": "☑", "+/-": "±"}
_NOTHING = "\N{ZERO WIDTH SPACE}"  # which never counts, and is not listed as unchecked
RAISE = str.maketrans("0123456789", RAISED_DIGITS)


class Special(NamedTuple):
    start: int
    end: int
    text: str  # that it stands for: plain text, `FORMULA`, or nothing


def specials_in(source: str) -> list[Special]:
    """List the formulas, box tokens and figures. Plain numbers in LaTeX are text."""
    found = sorted(
        [
            *_formulas(source),
            *_spellings(source),
            *(Special(*m.span(), "") for m in _NO_TEXT.finditer(source)),
        ]
    )
    kept: list[Special] = []
    for each in found:
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _spellings(source: str) -> Iterator[Special]:
    """Yield LaTeX's marks around plain text, and what ASCII has for signs that it lacks."""
    for styled in _STYLED.finditer(source):
        yield Special(styled.start(), styled.start(1), _NOTHING)
        yield Special(styled.end(1), styled.end(), _NOTHING)
    for each in _IN_ASCII.finditer(source):
        yield Special(*each.span(), _SIGNS.get(each[0].lower()) or each[0][1:].translate(RAISE))


def _formulas(source: str) -> Iterator[Special]:
    for math in _MATH.finditer(source):
        content = math[math.lastindex or 0].strip()
        if math[0].startswith("[^"):
            yield Special(*math.span(), content.translate(RAISE))
        elif _PLAIN_MATH.fullmatch(content) and any(map(str.isdigit, content)):
            if math.lastindex != 5 or not re.search(r"[-/(]$", content):  # as in $5-$x
                yield Special(*math.span(), "".join(map(_plainly, _PIECE.finditer(content))))
        elif math.lastindex != 5 or re.search(r"[\\^_{=<>]|^\w{1,3}$", content):
            yield Special(*math.span(), FORMULA)


def _plainly(piece: re.Match[str]) -> str:
    return piece[1].translate(RAISE) if piece[1] else piece[2] or piece[3] or ""

"""Reads a claim in plain text, Markdown or HTML. Markup is no text."""

import bisect
import html
import itertools
import re
from collections.abc import Sequence
from functools import cache
from html.parser import HTMLParser
from typing import TYPE_CHECKING

from literatim.matching.claims import FORMULA, Claim, Markup
from literatim.matching.latex import RAISE, specials_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FENCED = re.compile(
    r"(\s*```(?:markdown|md|html|json|text)?[ \t]*\r?\n)(.*?)(\n```\s*)", re.S | re.I
)
_INTRODUCED = re.compile(r"([^\n`]{1,200}:\s*```json[ \t]*\r?\n)(.*?)(\n```\s*)", re.S | re.I)
_HTML = re.compile(r"\s*<(!doctype|html|body|div|p|h[1-6]|section|article|doctag)\b", re.IGNORECASE)
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|br|caption|center|d[dlt]|div|figcaption|figure|footer"
    "|h[1-6r]|header|html|li|main|nav|[ou]l|p|pre|section|tbody|tfoot|thead"
    "|doctag|text|page_(header|footer|number)|list_item|footnote|picture|section_header.*"
)
_INLINE = re.compile(
    "[abiu]|abbr|big|cite|code|col|colgroup|em|font|input|ins|label|link|mark|meta|small|span"
    "|strong|sub|tt|var"
)
_STRUCK, _HIDDEN = ("s", "del", "strike"), ("head", "script", "style", "title", "math", "svg")
_MASK = "\ue001"  # takes the place of each character of a special, so that no parser sees it
_LINK_END = re.compile(r"\]\((?:[^()]|\([^()]*\))*\)")


def unfenced(source: str) -> str:
    """Blank out the code fence that a model has put around its whole answer."""
    if (fence := _FENCED.fullmatch(source) or _INTRODUCED.fullmatch(source)) and "```" not in fence[
        2
    ]:
        return " " * (len(fence[1]) - 1) + "\n" + fence[2] + "\n" + " " * (len(fence[3]) - 1)
    return source


def parse_claim(source: str, markup: Markup) -> Claim:
    if markup == "auto":
        markup = "html" if _HTML.match(unfenced(source)) else "markdown"
    claim = Claim(source, markup)
    if markup == "none":
        claim.add_lines(0, len(source))
    else:
        writer = _Writer(claim)
        if markup == "html":
            _Html(writer, 0, writer.masked)
        else:
            _Markdown(writer)
    claim.lines = [line for line in claim.lines if line.words]
    claim.unchecked.sort()
    return claim


class _Writer:
    """Writes text and tags into a claim. Markdown's elements come as the tags that they mean."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self._specials = claim, {each.start: each for each in specials_in(claim.source)}
        masked = list(re.sub("[\r\0]", " ", re.sub("\r(?!\n)", "\n", unfenced(claim.source))))
        for start, end, text in self._specials.values():
            masked[start:end] = _MASK * (end - start)
            claim.unchecked += [(start, end)] * (text in ("", FORMULA))
        self.masked = "".join(masked)
        self._tables, self._table, self._is_raised, self._hidden = itertools.count(), 0, False, 0
        self._is_in_a_row = False
        self._next_column, self._spanned = 0, dict[int, int]()  # the rows left for each column

    def text(self, start: int, end: int) -> None:
        for part in re.compile(f"{_MASK}|[^{_MASK}]+").finditer(self.masked, start, end):
            if part[0] != _MASK and not self._hidden:
                self.claim.add(
                    part[0].translate(RAISE) if self._is_raised else part[0], part.start()
                )
            elif special := self._specials.get(part.start()):
                self.spelt(special.text, special.start, special.end)

    def spelt(self, text: str, start: int, end: int) -> None:
        if self._hidden:
            return
        if text == FORMULA:
            self.claim.space()
        self.claim.add_spelt(text, [(start, end)] * len(text))
        if text == FORMULA:
            self.claim.space()

    def line_break(self) -> None:
        if self._is_in_a_row:
            self.claim.space()
        else:
            self.claim.new_line()

    def open(self, name: str, attributes: dict[str, str | None], start: int, end: int) -> None:
        claim = self.claim
        if name == "table":
            self._table, self._spanned = next(self._tables) - len(claim.source) - 2, {}
        elif name == "tr":
            claim.new_line(self._table, start, is_html=self.masked[start] == "<")
            self._is_in_a_row, self._next_column = True, 0
            self._spanned = {column: left - 1 for column, left in self._spanned.items() if left > 1}
        elif name in ("td", "th"):
            self._open_cell(*(_count(attributes.get(key)) for key in ("colspan", "rowspan")))
        elif name == "img":
            claim.unchecked.append((start, end))
        elif name in _HIDDEN:
            self._hidden += 1
            if name == "math":
                claim.unchecked.append((start, end))
                claim.space()
                claim.add_spelt(FORMULA, [(start, end)])
                claim.space()
        else:
            self._switch(name, True, start, end)

    def close(self, name: str, start: int, end: int) -> None:
        if name in ("tr", "table"):
            if self._is_in_a_row:
                self.claim.lines[-1].span = (
                    self.claim.lines[-1].span[0],
                    end if name == "tr" else start,
                )
            self._is_in_a_row = False
            self.claim.new_line()
        elif name in _HIDDEN:
            self._hidden = max(self._hidden - 1, 0)
        elif name not in ("td", "th", "img"):
            self._switch(name, False, start, end)

    def _switch(self, name: str, is_on: bool, start: int, end: int) -> None:
        if _BLOCKS.fullmatch(name):
            self.line_break()
        elif name == "sup":
            self._is_raised = is_on
        elif name in _STRUCK:
            self.claim.is_struck = is_on
        elif not _INLINE.fullmatch(name):  # an unknown tag may be printed, as <Enter> is
            self.text(start, end)

    def _open_cell(self, columns: int, rows: int) -> None:
        while self._next_column in self._spanned:
            self._next_column += 1
        self.claim.space()
        self.claim.column, self._next_column = self._next_column, self._next_column + columns
        self._spanned |= dict.fromkeys(range(self.claim.column, self._next_column), rows)


def _count(value: str | None) -> int:
    return min(max(int(value), 1), 1000) if value and value.isdecimal() and len(value) < 9 else 1


class _Html(HTMLParser):
    """Parses a stretch of the source, which starts at `offset`."""

    def __init__(self, writer: _Writer, offset: int, text: str) -> None:
        super().__init__(convert_charrefs=False)
        self._writer = writer
        self._lines = [offset, *(offset + each.end() for each in re.finditer("\n", text))]
        self.feed(text)
        self.close()

    @property
    def _at(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._writer.open(
            tag, dict(attrs), self._at, self._at + len(self.get_starttag_text() or "")
        )

    def handle_endtag(self, tag: str) -> None:
        if self._writer.masked.startswith("</", self._at):
            self._writer.close(tag, self._at, self._writer.masked.find(">", self._at) + 1)

    def handle_data(self, data: str) -> None:
        self._writer.text(self._at, self._at + len(data))

    def handle_entityref(self, name: str) -> None:
        self._reference(f"&{name}")

    def handle_charref(self, name: str) -> None:
        self._reference(f"&#{name}")

    def _reference(self, written: str) -> None:
        end = self._at + len(written)
        if self._writer.masked[end : end + 1] == ";":
            self._writer.spelt(html.unescape(written + ";"), self._at, end + 1)
        else:
            self._writer.text(self._at, end)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Indented lines and lines like `[1]: note` are text, and escapes keep their own tokens.
    return (
        MarkdownIt().enable(["table", "strikethrough"]).disable(["code", "reference", "text_join"])
    )


class _Markdown:
    """Walks the tokens with a cursor in the source, since only blocks know their places."""

    def __init__(self, writer: _Writer) -> None:
        self._writer, self._source, self._at = writer, writer.masked, 0
        self._lines = [
            0,
            *(each.end() for each in re.finditer("\n", self._source)),
            len(self._source),
        ]
        tokens = _parser().parse(self._source)
        for token, following in itertools.zip_longest(tokens, tokens[1:]):
            self._block(token, following)

    def _block(self, token: "Token", following: "Token | None") -> None:
        start, end = (self._lines[line] for line in token.map) if token.map else (self._at,) * 2
        self._at = max(self._at, start)
        if token.type == "inline" and "\t" in token.content and not _has_markup(token):
            self._writer.claim.add_lines(self._at if self._at > start else start, end)
        elif token.type == "inline":
            self._inline(token.children or ())
        elif token.type == "fence":
            body = self._lines[bisect.bisect(self._lines, start)]
            self._writer.claim.add_lines(
                body, self._lines[bisect.bisect_left(self._lines, body) + token.content.count("\n")]
            )
        elif token.type == "html_block":
            _Html(self._writer, self._at, self._source[self._at : end])
        elif token.type in ("list_item_open", "blockquote_open"):
            self._marker(token, end)
        elif token.type == "tr_open":
            self._writer.open("tr", {}, start, end)
            self._row_end = end
        elif token.type == "tr_close":
            self._writer.close("tr", self._row_end, self._row_end)
        elif token.tag in ("table", "td", "th") and token.nesting > 0:
            self._writer.open(token.tag, {}, start, start)
        elif token.type in ("paragraph_close", "heading_close"):
            self._writer.line_break()
        if token.type in ("fence", "html_block") and following:
            self._writer.line_break()

    def _marker(self, token: "Token", end: int) -> None:
        """Keep an item's number, and a sign before a lone number, as text."""
        start = self._source.find(token.info + token.markup, self._at, end)
        self._at = max(start + len(token.info + token.markup), self._at)
        rest = self._source[self._at : self._lines[bisect.bisect(self._lines, start)]]
        is_a_sign = re.match(r"\d" if token.markup == ">" else r" +[$€£]?[\d.,]+%?\s*$", rest)
        if start >= 0 and (token.info or (is_a_sign and token.markup != "*")):
            self._writer.text(start, self._at + rest[:1].isspace())

    def _inline(self, tokens: Sequence["Token"]) -> None:
        writer = self._writer
        for token in tokens:
            if token.type in ("text", "code_inline"):
                self._text(token.content)
            elif token.type == "text_special":
                writer.spelt(token.content, *self._find(token.markup))
            elif token.type in ("softbreak", "hardbreak"):
                writer.line_break()
            elif token.type == "html_inline":
                _Html(writer, self._find(token.content)[0], token.content)
            elif token.type == "image":
                start, _ = self._find("![")
                self._pass_link()
                writer.claim.unchecked.append((start, self._at))
            elif token.type == "link_close" and token.markup != "autolink":
                self._pass_link()
            elif token.tag == "s":
                writer.claim.is_struck = token.nesting > 0
            elif token.tag in ("em", "strong"):
                start, end = self._find(token.markup)
                if (
                    self._source[start - 1 : start].isdigit()
                    and self._source[end : end + 1].isdigit()
                ):
                    writer.text(start, end)  # as in 2*3*4

    def _text(self, content: str) -> None:
        for part in re.findall(r"\s+|\||[^\s|]+", content):
            if part.isspace():
                self._writer.claim.space()
            else:
                self._writer.text(*self._find(part))

    def _find(self, text: str) -> tuple[int, int]:
        start = self._source.find(text, self._at)
        if start < 0:
            return self._at, self._at
        self._at = start + len(text)
        return start, self._at

    def _pass_link(self) -> None:
        if end := _LINK_END.search(self._source, self._at):
            self._at = end.end()


def _has_markup(token: "Token") -> bool:
    kinds = {child.type for child in token.children or ()}
    return (
        bool(kinds - {"text", "softbreak", "hardbreak", "em_open", "em_close"})
        or _MASK in token.content
    )

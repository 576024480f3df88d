"""The font of an invisible text layer: every character of every script is a box, of any width."""

import io
import math
from functools import cache

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Array, Dictionary, Name, Object, Pdf, String

# In thousandths of the font's size:
_ASCENT, _DESCENT = 800, -200
_STEP = 1.06
_WIDTHS = tuple(round(120 * _STEP**n) for n in range(56))
_USUAL = 25  # of those, that all further characters get once codes run short
_SHORT_OF_CODES = 40_000
_NAME = "LiteratimInvisible"
_CMAP_CHUNK = 100  # the most entries that one section of a CMap may have
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class InvisibleFont:
    """Gives a code to each pair of a character and a width. `finish` writes which is which.

    So a whole line can be one piece of text, with each word as wide as its ink. Viewers reorder
    separate pieces, as on a page that is upside down.
    """

    def __init__(self, pdf: Pdf, name: str | None = None) -> None:
        self._pdf, self._codes = pdf, dict[tuple[str, int], int]()
        self.name = Name(name) if name else Name.random(8, "Text")  # in a page's resources
        self.object: Object = pdf.make_indirect(Dictionary())

    def encode(self, text: str, ems: float) -> tuple[str, float]:
        """Give a string for a content stream, at most about so wide, and its true width."""
        steps = math.log(max(1000 * ems / len(text) / _WIDTHS[0], 1), _STEP)
        glyph = min(int(steps), len(_WIDTHS) - 1) if len(self._codes) < _SHORT_OF_CODES else _USUAL
        codes = (self._codes.setdefault((each, glyph), len(self._codes) + 1) for each in text)
        return f"<{''.join(f'{code:04X}' for code in codes)}>", len(text) * _WIDTHS[glyph] / 1000

    def finish(self) -> None:
        pdf, program, used = self._pdf, _program(), [glyph for _, glyph in self._codes]
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name("/" + _NAME),
            Flags=4,  # symbolic
            FontBBox=[0, _DESCENT, _WIDTHS[-1], _ASCENT],
            Ascent=_ASCENT,
            Descent=_DESCENT,
            CapHeight=_ASCENT,
            ItalicAngle=0,
            StemV=80,
            FontFile2=pdf.make_stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=descriptor.FontName,
            CIDSystemInfo=Dictionary(
                Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0
            ),
            CIDToGIDMap=pdf.make_stream(b"".join((n + 1).to_bytes(2) for n in [-1, *used])),
            W=[1, [_WIDTHS[glyph] for glyph in used]],
            FontDescriptor=pdf.make_indirect(descriptor),
        )
        font = self.object
        font.Type, font.Subtype, font.BaseFont = Name.Font, Name.Type0, descriptor.FontName
        font.Encoding = Name("/Identity-H")
        font.DescendantFonts = Array([pdf.make_indirect(glyphs)])
        font.ToUnicode = pdf.make_stream(self._to_unicode().encode())

    def _to_unicode(self) -> str:
        pairs = [f"<{n:04X}> <{c.encode('utf-16-be').hex()}>" for (c, _), n in self._codes.items()]
        chunks = (pairs[at : at + _CMAP_CHUNK] for at in range(0, len(pairs), _CMAP_CHUNK))
        sections = ("\n".join([f"{len(each)} beginbfchar", *each, "endbfchar"]) for each in chunks)
        return _CMAP.format("\n".join(sections))


@cache
def _program() -> bytes:
    """Viewers select and highlight by a glyph's outline, so each fills its cell."""
    glyphs, metrics = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (1000, 0)}
    for width in _WIDTHS:
        pen = TTGlyphPen(None)
        pen.moveTo((0, _DESCENT))
        for corner in ((0, _ASCENT), (width, _ASCENT), (width, _DESCENT)):
            pen.lineTo(corner)
        pen.closePath()
        glyphs[f"box{width}"], metrics[f"box{width}"] = pen.glyph(), (width, 0)
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": _NAME, "styleName": "Regular"})
    builder.setupPost()
    builder.save(file := io.BytesIO())
    return file.getvalue()

"""Which characters look like which others."""

import unicodedata

from literatim.text.charset import UNKNOWN, Charset

# Typographic forms, each of which is read as the plain form of its kind.
_PLAIN_FORMS = {
    form: plain
    for plain, forms in {
        "'": "‘’",
        '"': "“”„",
        "-": "–—−",
        "•": "●◦○▪▫■‣▸►◆◇❖➢➤⁃",
        "☐": "□❏❑",
        "☑": "☒",
    }.items()
    for form in forms
}
# Cyrillic and Greek letters that most fonts draw with the very glyph of a Latin one.
_HOMOGLYPHS = dict(
    zip(
        "аеорсухёіїјѕАВЕКМНОРСТХЁІЇЈЅ" + "οόμΑΒΕΖΗΙΚΜΝΟΡΤΥΧΪΫ",
        "aeopcyxëiïjsABEKMHOPCTXËIÏJS" + "oóµABEZHIKMNOPTYXÏŸ",
        strict=True,
    )
)
# Characters that are taken for each other. Each group starts with the one that stands for it.
TWINS = ("0Oo", "1Il|")  # many fonts draw these alike
_SIZE_TWINS = tuple(letter + letter.upper() for letter in "csuvwxz")  # only their size differs
_NEAR_TWINS = ("1i", "2z", "5s", "8b")  # in either case, a format may have to settle these
# For characters that Unicode does not take apart into a letter and a mark.
_RESEMBLED = dict(
    zip(
        "đĐħĦıłŁďľĽť¥₹₽₺₩₱¢«»×÷±µ§©®™²³¼½¾¿¡ªº·" + "•☐☑⁰¹⁴⁵⁶⁷⁸⁹",
        'dÐhHilLdlLtY€P£WPc<>x++uS@@"°°%%%?i°°-' + "·DØ°'²³³²³³",
        strict=True,
    )
)
# For each mark, a letter with a similar one, and that letter bare.
_MARKED = {
    "\N{COMBINING ACUTE ACCENT}": "ée",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "öo",
    "\N{COMBINING MACRON}": "ñn",
    "\N{COMBINING BREVE}": "ãa",
    "\N{COMBINING CARON}": "êe",
    "\N{COMBINING DOT ABOVE}": "èe",
    "\N{COMBINING RING ABOVE}": "åa",
    "\N{COMBINING CEDILLA}": "çc",
    "\N{COMBINING COMMA BELOW}": "çc",
    "\N{COMBINING OGONEK}": "çc",
}


def _first_of(*groups: str) -> dict[str, str]:
    return {character: group[0] for group in groups for character in group[1:]}


DIGIT_FOR_TWIN = _first_of(*TWINS)
_SAME_GLYPH = str.maketrans(_first_of(*TWINS, *_SIZE_TWINS))
_SAME_SHAPE = _first_of(*TWINS, *_NEAR_TWINS)


def are_twins(one: str, other: str) -> bool:
    """Whether many fonts draw two texts alike, but for their size."""
    return one.translate(_SAME_GLYPH) == other.translate(_SAME_GLYPH)


def as_read(text: str, charset: Charset) -> str:
    """Spell `text` as a model with this charset should read it, character for character."""

    def read(character: str) -> str:
        forms = (character, _PLAIN_FORMS.get(character), _HOMOGLYPHS.get(character))
        return next((form for form in forms if form and form in charset.index), UNKNOWN)

    return "".join(map(read, text))


def shape_of(character: str) -> str:
    """One character for all that a reader may take for each other, whatever their case."""
    folded = character.lower()[:1]
    return _SAME_SHAPE.get(folded, folded)


def analogy(character: str, charset: Charset) -> dict[str, float]:
    """Express a new character as a weighted sum of the charset's: ć is c + é - e.

    It is empty where the character resembles none of them.
    """
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character in _RESEMBLED:
        base, marks = _RESEMBLED[character], []
    base = as_read(base, charset)
    if base not in charset.index:
        return {}
    terms = {base: 1.0}
    example = _MARKED.get("".join(marks), "")
    example = example.upper() if character.isupper() else example
    if example and not charset.unknown(example):
        marked, bare = list(example)
        terms[marked] = 1.0
        terms[bare] = terms.get(bare, 0) - 1
    return terms

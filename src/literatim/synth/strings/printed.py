"""What the lines of documents say: prose, notes, lists, amounts, code and passport lines."""

import keyword
import random
import string

from literatim.synth.strings.general import Strings, fill
from literatim.text.charset import RAISED_DIGITS

_RAISE = str.maketrans(string.digits + "-stndrh", RAISED_DIGITS + "⁻ˢᵗⁿᵈʳʰ")
_AFTER_A_WORD = (*[""] * 24, *",,,,...;:?)-")
_AROUND_A_WORD = ("({})", "({}", "“{}”", "“{}", "{}”", "‘{}’", "[{}]", "{}—", "{}/", "{}*", "{}...")
# In a template # is a digit, A a capital, and {} a word.
_APOSTROPHES = ("{}’s", "{}'s", "O’{}", "O'{}", "l’{}", "d'{}", "{}n’t", "{}'ll", "{}’{}", "{}s’")
_IN_PROSE = (
    "#",
    "##",
    "###",
    "19##",
    "20##",
    "#.#",
    "##%",
    "(##)",
    "[#]",
    "[##]",
    "#.",
    "(A)",
    "I",
)
_CELLS = (
    "0",
    "#",
    "#",
    "##",
    "0.00",
    "#.#",
    "0.###",
    "##%",
    "(#.#)",
    "-",
    "–",
    "—",
    "n/a",
    "$",
    "*",
)
_FIELDS = ("#####", "######", "########", "AA####", "XXXXXX", "AAAAA", "## ## ##", "AA ###", "###")
# In a template of code, n is a name, k a keyword and d a number.
_CODE = (
    *("__n__", "__n__", '"__n__"', "n.__n__", "__n__(n)", "_n", "n._n", "n_n", "n_n_n", "n = _"),
    *('"""n n', 'n n."""', '"""n"""', '"""', "'''n", 'n = ""', "n = ''", '"n": d,', "'n',", "`n`"),
    *("k n(n):", "k n:", "k n k n:", "k n", "n(n, n)", "n([])", "n()", "n[d]", 'n["n"]', "n[:-d]"),
    *("n = {", "n = [", "n += d", "n == d", "n != n", "n <= d", "n -> n:", "n => {", "n | n"),
    *("n || n", "n && n", "n ** d", "n // d", "# n n", "// n", "/* n */", "@n", "<n>", "</n>"),
    *("{n}", "${n}", "n.n(d);", "n\\n", "~/n/n", "--n", "*n, **n", "{", "}", "},", "};", ")", "]"),
)
_KEYWORDS = (*keyword.kwlist, "self", "const", "int", "void", "let", "print")


class PrintStrings:
    """Draws pieces of a document's lines, with a method for each kind."""

    def __init__(self, strings: Strings, rng: random.Random) -> None:
        self._strings, self._rng = strings, rng

    def prose(self, most: int = 3) -> str:
        rng = self._rng
        words = " ".join(self._token() for _ in range(rng.randint(1, most)))
        if rng.random() < 0.1:
            return words.upper()
        return words[0].upper() + words[1:] if rng.random() < 0.3 else words

    def anything(self) -> str:
        kinds = (self.prose, self.prose, self.amount, self.cell, self._strings.code)
        return self._rng.choice(kinds)()

    def raised(self) -> str:
        """A footnote's mark, raised cents, a power or an ordinal."""
        rng = self._rng
        number = str(rng.choice((rng.randint(1, 9), rng.randint(0, 99), rng.randint(0, 199))))
        mark, kind = number.translate(_RAISE), rng.random()
        if kind < 0.5:
            noted = self._word() + rng.choice(("", "", ".", ".", ",", ")", "”", ".”", ";")) + mark
            return noted + rng.choice(("", "", ",", ".", f" {self._word()}", f" {self._word()}"))
        if kind < 0.6:
            return mark + rng.choice(("", " ")) + self._word().capitalize()
        if kind < 0.78:
            cents = rng.choice((fill("##", rng), "99", "95", "00", "50")).translate(_RAISE)
            return rng.choice(("$", "$", "€", "£", "", "")) + str(rng.randint(0, 299)) + cents
        if kind < 0.94:
            base = fill(rng.choice(("10", "10", "#×10", "#.# × 10", "#", "x", "m", "20##")), rng)
            return base + rng.choice(("", "", "", "⁻")) + mark[:2]
        return number + rng.choice(("st", "nd", "rd", "th")).translate(_RAISE)

    def listed(self) -> str:
        """An item of a list, or of a form with check boxes."""
        rng = self._rng
        mark, other = rng.choice("••••☐☐☐☑☑☑"), rng.choice("☐☑")
        word, kind = rng.choice((self._word().capitalize(), self.prose(2))), rng.random()
        if kind < 0.1:
            return mark
        if kind < 0.7:
            return f"{mark} {word}"
        if mark == "•":  # the smaller dot is drawn too, so that the two stay apart
            return f"{self._word()} {rng.choice('••·')} {word}"
        return rng.choice((f"{word} {mark}", f"{mark} {word} {other}", f"Yes {mark} No {other}"))

    def amount(self) -> str:
        """An amount, which is negative more often than not."""
        rng = self._rng
        digits = format(10 ** rng.uniform(-1, 4.5), rng.choice((",.2f", ".2f", ".1f", ",.0f")))
        if rng.random() < 0.2:
            digits = digits.translate(str.maketrans(",.", ".,"))
        forms = (
            "m{}",
            "m{}",
            "m{}",
            "m{}",
            "{}",
            "{}",
            "m {}",
            "{}m",
            "({})",
            "+{}",
            "m${}",
            "$m{}",
        )
        amount = rng.choice(forms).replace("m", rng.choice("--−−–")).format(digits)
        return f"{self._word()} {amount}" if rng.random() < 0.2 else amount

    def cell(self) -> str:
        return fill(self._rng.choice(_CELLS), self._rng)

    def page_number(self) -> str:
        rng = self._rng
        number = str(round(10 ** rng.uniform(0, 2.8)))
        return rng.choice((number, number, number, self._strings.price(), rng.choice(("iv", "xi"))))

    def field(self) -> str:
        """What is written into a row of boxes."""
        rng = self._rng
        return self._word().upper()[:8] if rng.random() < 0.3 else fill(rng.choice(_FIELDS), rng)

    def with_apostrophe(self) -> str:
        template = self._rng.choice(_APOSTROPHES)
        text = template.format(*(self._word() for _ in range(template.count("{}"))))
        return self._rng.choice((text, text, text.title(), text.upper()))

    def code(self) -> str:
        rng = self._rng
        fillers = {
            "n": lambda: self._word()[: rng.randint(1, 8)].strip("'") or "x",
            "k": lambda: rng.choice(_KEYWORDS),
            "d": lambda: str(rng.choice((0, 1, rng.randint(0, 120)))),
        }
        line = "".join(fillers[c]() if c in fillers else c for c in rng.choice(_CODE))
        return f"{rng.randint(1, 120)} {line}" if rng.random() < 0.12 else line

    def passport(self) -> str:
        """A piece of a machine-readable zone."""
        rng = self._rng

        def field() -> str:
            name = "".join(filter(str.isascii, self._word().upper())).replace("'", "")
            return rng.choice((name, name, fill(rng.choice(("X" * 9, "#AAA#####", "#")), rng)))

        line = "".join(field() + "<" * rng.choice((0, 1, 1, 2, 2, 5, 9, 20)) for _ in range(8))
        start = rng.randrange(len(line))
        return line[start : start + rng.randint(7, 14)]

    def _word(self) -> str:
        return self._strings.word_or_not()

    def _token(self) -> str:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.1:
            return fill(rng.choice(_IN_PROSE), rng)
        word = self._word().capitalize() if rng.random() < 0.12 else self._word()
        return rng.choice(_AROUND_A_WORD).format(word) if kind < 0.18 else word + self._ending()

    def _ending(self) -> str:
        return self._rng.choice(_AFTER_A_WORD)

"""Strings that ordinary text seldom holds, and that a reader would turn into look-alikes."""

import random
import string
import unicodedata

from literatim.synth.strings.general import Strings, fill
from literatim.synth.strings.languages import FOREIGN, Languages, in_case, words_by_letter
from literatim.text.charset import ACCENTED, EXTENDED, SIGNS


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


_LETTERS = "".join(filter(str.islower, ACCENTED + EXTENDED))
_CURRENCIES = "¥₹₽₺₩₱¥₹₽₺₩₱¢€£$"
# In a template # is a digit, A a capital, and {} a word.
_WITH_SIGNS = (
    *("«{}»", "« {} »", "»{}«", "{} »", "¿{}?", "¡{}!", "¿{}", "¡{}", "{}®", "{}™", "{} ®"),
    *("©20##", "© {}", "© 19## {}", "§##", "§ #", "§ ###", "§§ #-##", "{} · {}", "AA·###"),
    *("#×#", "##×##", "# × ##", "####×###", "×#", "#x#", "##÷#", "# ÷ #", "±#", "±#.#", "## ± #"),
    *("±##%", "## µm", "##µF", "#.# µg", "###µl", "## m²", "##m²", "# m³", "cm³", "km²", "x²+y³"),
    *("½", "#½", "## ½", "½ {}", "¼", "#¼", "¾", "#¾", "##¢", "# ¢", "#º", "#ª", "Nº ##", "##°C"),
)
_TYPOGRAPHIC = (
    *("“{}”", "‘{}’", "„{}“", "{}’s", "{}’s", "l’{}", "{}”", "“{}", "{}—{}", "{} – {}", "{} — {}"),
    *("##–##", "19##–20##", "−#.#", "—{}"),
)
_UNDERSCORED = (
    *("_{}", "__{}", "__{}__", "__{}__", "_{}_", "{}_", "{}__", "{}_{}", "{}_{}", "{}__{}"),
    *("_{}_{}", "{}_##", "AA_####", "___{}", "{}_#_{}", "-{}-", "--{}", "{}.{}"),
)
_DISPLAYED = (
    *("#.##", "##.#", "##.##", "###.#", "#.###", "#.#", "-#.#", "-##.#", "####.#", "00####.#"),
    *("0####.#", "###.##", "##:##", "###", "####", "##", "#####", "00####"),
)
_AFTER_A_WORD = (*[""] * 20, *",,,..;:")
_DIGIT_FOR = dict(zip("oolliesatbgz", "001113547892", strict=True))
# Letters and signs that the bundled model lacks. None has the shape of one that it has.
_OTHER_LETTERS = "ĉĝĥĵŝŭŵŷŋŧəɛɔƒǎǐǒǔǖḍḥṃṇṛṣṭẓẽĩũōŏĕĭẁẃẅỳ"
_OTHER_SIGNS = "₪₫₴₦₡₵₸₮₭฿¤¶†‡‰№∞≈≠≤≥√∑∆←→↑↓★♥✓▲◊¬⅓⅔⅛"
_OTHER_SCRIPTS = (
    _span("ก", "ฮ"),  # Thai
    _span("\ufe8f", "\ufef4"),  # Arabic, in its joined forms
)
# The others have 0.7. Vietnamese differs from covered letters by the smallest marks.
_LANGUAGE_WEIGHTS = {"ru": 4, "uk": 1.5, "bg": 0.7, "el": 7, "vi": 30}


def rare_characters(languages: Languages) -> str:
    """All the characters beyond the bundled model's that `RareStrings` may draw."""
    words = "".join(word for code in FOREIGN for word in languages[code].weights)
    letters = "".join(set(words + _OTHER_LETTERS))
    return "".join((letters, letters.upper(), _OTHER_SIGNS, *_OTHER_SCRIPTS, *_TYPOGRAPHIC))


class RareStrings:
    """Draws rare strings, with a method for each kind."""

    def __init__(self, strings: Strings, languages: Languages, rng: random.Random) -> None:
        self._strings, self._languages, self._rng = strings, languages, rng
        self._covered = sorted(languages.keys() - set(FOREIGN))
        self._by_letter = list(words_by_letter(languages, _LETTERS).items())

    def european(self) -> str:
        """Words of the covered languages, drawn so that the rarest letters are seen often too."""
        rng = self._rng
        kind = rng.random()
        if kind < 0.2:
            language = rng.choice(self._covered)
            words = (self._languages[language].draw(rng) for _ in range(rng.choice((1, 1, 2))))
            return self._cased(" ".join(words), language)
        letter, having = rng.choice(self._by_letter)
        word, language = rng.choice(having)
        if kind < 0.5:  # so that a mark is seen, and not guessed from its word
            word = self._with_letter(self._with_letter(word, rng.choice(_LETTERS)), letter)
        return self._cased(word, language)

    def signed(self) -> str:
        rng = self._rng
        kind = rng.random()
        if kind < 0.5:
            return self._amount(rng.choice(_CURRENCIES))
        if kind < 0.56:
            return "".join(rng.choices(rng.choice(SIGNS) * 5 + string.digits, k=rng.randint(1, 5)))
        return self._from(_WITH_SIGNS)

    def foreign(self) -> str:
        """Text in another script, or with one letter or sign that is rarer still."""
        rng = self._rng
        kind = rng.random()
        if kind < 0.08:
            return self._cased(self._with_letter(self._strings.word(), rng.choice(_OTHER_LETTERS)))
        if kind < 0.18:
            sign = rng.choice(_OTHER_SIGNS)
            return self._amount(sign) if rng.random() < 0.7 else f"{sign} {self._word()}"
        if kind < 0.22:
            return "".join(rng.choices(rng.choice(_OTHER_SCRIPTS), k=rng.randint(2, 7)))
        [language] = rng.choices(FOREIGN, [_LANGUAGE_WEIGHTS.get(code, 0.7) for code in FOREIGN])
        word = self._cased(self._languages[language].draw(rng), language)
        return f"{self._word()} {word}" if kind > 0.95 else word

    def typographic(self) -> str:
        return self._from(_TYPOGRAPHIC)

    def underscored(self) -> str:
        text = self._from(_UNDERSCORED)
        return text.lower() if self._rng.random() < 0.5 else text

    def with_stems(self) -> str:
        """A word that starts or ends with upright strokes, which a tight cut makes into stripes."""
        rng, word = self._rng, self._strings.word()[: self._rng.randint(1, 5)]
        stems = rng.choice(("l", "ll", "ll", "i", "il", "li", "ill", "d", "H"))
        # No further stems join those, or the network would learn to expect a third.
        word = rng.choice((word.rstrip("il") + stems,) * 2 + (stems + word.lstrip("il"),))
        return rng.choices((word.lower(), word.capitalize(), word.upper()), (45, 40, 15))[0]

    def with_digits(self) -> str:
        """A word with digits for some letters, mostly for those that they resemble."""
        rng = self._rng
        word = self._strings.word()
        if rng.random() < 0.15:  # as it is, so that both readings stay in play
            return self._cased(word)
        resembling = [at for at, letter in enumerate(word) if letter in _DIGIT_FOR]
        hardest = [at for at in resembling if word[at] in "ol"]
        at = rng.choice(rng.choice((hardest, hardest, resembling, [])) or range(len(word)))
        digit = _DIGIT_FOR.get(word[at]) or rng.choice(string.digits)
        if rng.random() < 0.3:
            word = word.replace(word[at], digit)
        word = word[:at] + digit + word[at + 1 :]
        return rng.choices((word, word.capitalize(), word.upper()), (45, 40, 15))[0]

    def fields(self) -> str:
        """Two or three short fields, as in a row of a table or a receipt."""
        rng, strings = self._rng, self._strings
        kinds = (self._word, self._word, strings.price, strings.number, self._count)
        return " ".join(rng.choice(kinds)() for _ in range(rng.choice((2, 2, 2, 3))))

    def printed(self) -> str:
        """A piece of a line of prose, or of a form."""
        rng, strings = self._rng, self._strings
        if rng.random() < 0.45:
            value = rng.choice((strings.price, strings.number, strings.code, self._word))()
            return self._word() + rng.choice((" ", " ", ": ", ": ", " : ", ". ", " - ")) + value
        words = (
            strings.word_or_not() + rng.choice(_AFTER_A_WORD) for _ in range(rng.randint(2, 3))
        )
        return rng.choice((str.lower, str.lower, str.capitalize, str.title))(" ".join(words))

    def displayed(self) -> str:
        return self._from(_DISPLAYED)

    def _count(self) -> str:
        return str(self._rng.randint(1, self._rng.choice((9, 99))))

    def _word(self) -> str:
        return self._cased(self._strings.word())

    def _cased(self, word: str, language: str = "en") -> str:
        [case] = self._rng.choices(("upper", "title", "lower"), (36, 34, 30))
        return unicodedata.normalize("NFC", in_case(word, case, language))

    def _with_letter(self, word: str, letter: str) -> str:
        at = self._rng.randrange(len(word))
        return word[:at] + letter + word[at + 1 :]

    def _amount(self, sign: str) -> str:
        rng = self._rng
        amount = 10 ** rng.uniform(0, 4.3)
        digits = format(amount, rng.choice((",.2f", ".2f", ".0f", ".0f", ",.0f")))
        return rng.choices(
            (sign + digits, f"{sign} {digits}", digits + sign, f"{digits} {sign}"), (6, 1, 1, 1)
        )[0]

    def _from(self, templates: tuple[str, ...]) -> str:
        template = fill(self._rng.choice(templates), self._rng)
        return template.format(*(self._word() for _ in range(template.count("{}"))))

"""What the crops say: words, lines, numbers and codes, and random strings at a set ratio."""

import random
import string
from collections.abc import Callable

from literatim.synth.strings.words import Words
from literatim.text.charset import ACCENTED, WESTERN

_LOWER, _UPPER, _DIGITS = string.ascii_lowercase, string.ascii_uppercase, string.digits
_SMALL_ACCENTED = "".join(filter(str.islower, ACCENTED))
_ENDINGS = (*".,.,.,:!?;", "'s", "'s", "...", "!!", "-", "*", ")", '"', "'", "%", "/")
_AROUND = ("({})", '"{}"', "'{}'", "[{}]", "({}", '"{}', "#{}", "@{}", "-{}", "&{}", "<{}>", "*{}")
# Common on their own, and with no neighbour to tell their size or their case by.
_LONE = ("-", "-", "-", "&", "I", "1", "www")
_STREETS = ("St", "St.", "Street", "Rd", "Road", "Ave", "Avenue", "Lane", "Blvd", "Way")
# In a template # is a digit, A a capital, and X either.
_NUMBERS = (
    *("##/##/####", "##-##-##", "##.##.20##", "20##-##-##", "##:##", "#:##", "##:##:##", "##/##"),
    *("###-####", "(###)", "###-###-####", "+## ### ####", "0## ### ###", "#,###", "##,###"),
    *(
        "##%",
        "#.#%",
        "##°C",
        "##°",
        "##kg",
        "###ml",
        "#.#L",
        "##km",
        "##th",
        "##mm",
        "#x##",
        "No.##",
    ),
    *("19##", "20##", "19##", "20##", "#.###", "-#.##", "#-##", "#am", "#pm", "#/#", "#=#+#"),
)
_PLATES = (
    *("AAA ####", "AAA-####", "#AAA###", "AA## AAA", "AA ### AA", "AA-###-AA", "### AAA"),
    *("AAA ###", "A AA ####", "AA A ###", "#### AAA", "XXX XXX", "XXXXXXX", "AA #####"),
)
_FILLERS = {"#": _DIGITS, "A": _UPPER, "X": _DIGITS + _UPPER}


def fill(template: str, rng: random.Random) -> str:
    """Put a random character of its kind in the place of each #, A and X."""
    return "".join(rng.choice(_FILLERS[c]) if c in _FILLERS else c for c in template)


def near_miss(word: str, rng: random.Random) -> str:
    """`word` with one letter changed, dropped, doubled, added or swapped with its neighbour."""
    at = rng.randrange(len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    edit = rng.random()
    if edit < 0.68 or len(word) < 3:
        return head + rng.choice(_LOWER.replace(letter, "")) + tail
    if edit < 0.78:
        return head + tail
    if edit < 0.92:
        return head + letter + (letter if edit < 0.84 else rng.choice(_LOWER)) + tail
    return head + tail[:1] + letter + tail[1:]


class Strings:
    """Draws the strings that are rendered.

    `random_ratio` is the share of strings that no knowledge of words can help to read.
    """

    def __init__(self, words: Words, random_ratio: float, rng: random.Random) -> None:
        self._words, self._random_ratio, self._rng = words, random_ratio, rng

    def draw(self) -> str:
        rng = self._rng
        kind = rng.random()
        if rng.random() >= self._random_ratio:
            if kind < 0.1:
                return self.number()
            return self.price() if kind < 0.15 else self._phrase(self.word)
        if kind < 0.12:
            return self.code()
        if kind < 0.17:
            return "".join(rng.choices(WESTERN[: rng.choice((62, 94))], k=rng.randint(1, 9)))
        if kind < 0.18:
            return rng.choice(_LONE)
        if kind < 0.23:
            return rng.choice(WESTERN[: rng.choice((62, 62, 94))])
        return self._repeats() if kind < 0.26 else self._phrase(self._non_word)

    def word(self) -> str:
        return self._words.draw(self._rng)

    def word_or_not(self) -> str:
        """A word, or at the random ratio a string of letters that is none."""
        return self._non_word() if self._rng.random() < self._random_ratio else self.word()

    def number(self) -> str:
        rng = self._rng
        if rng.random() < 0.5:
            return self._fill("#" * rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 13)))
        return self._fill(rng.choice(_NUMBERS))

    def price(self) -> str:
        rng = self._rng
        amount = 10 ** rng.uniform(-0.7, 3.6)
        digits = rng.choice((f"{amount:,.2f}", f"{amount:.2f}", f"{amount:.0f}"))
        if rng.random() < 0.15:
            return digits.replace(",", "").replace(".", ",") + rng.choice(("", "€", " €"))
        return rng.choice(("", "", "", "$", "$", "£", "€")) + digits

    def code(self) -> str:
        rng = self._rng
        groups = [
            rng.choice("#AXX") * rng.randint(1, 5) for _ in range(rng.choice((1, 2, 2, 2, 3)))
        ]
        code = self._fill(rng.choice(("", "", "", "-", "-", " ", "/", ".", "_")).join(groups))
        return code.lower() if rng.random() < 0.1 else code

    def plate(self) -> str:
        return self._fill(self._rng.choice(_PLATES))

    def display(self) -> str:
        """What a seven-segment display might show."""
        return self._fill(self._rng.choice(("##:##", "##.#", "#.##", "####", "-##.#", "######")))

    def _fill(self, template: str) -> str:
        return fill(template, self._rng)

    def _repeats(self) -> str:
        """Runs of one character, which CTC must keep apart."""
        rng = self._rng
        pair = rng.choices(rng.choice((_DIGITS, "01", _UPPER, _LOWER)), k=2)
        return "".join(rng.choices(pair, (4, 1), k=rng.randint(2, 7)))

    def _non_word(self) -> str:
        rng = self._rng
        word = self.word()
        kind = rng.random()
        if kind < 0.5:
            return near_miss(word, rng)
        if kind < 0.68:
            return "".join(rng.sample(word, len(word)))
        return "".join(rng.choices(_LOWER + _SMALL_ACCENTED * (kind > 0.96), k=len(word)))

    def _phrase(self, word: Callable[[], str]) -> str:
        rng = self._rng
        kind = rng.random()
        case = rng.choices((str.upper, str.capitalize, str.lower), (50, 27, 23))[0]
        if kind < 0.85:
            return self._punctuate(case(word()))
        if kind < 0.865:
            return f"{rng.randint(1, 999)} {case(word())} {case(rng.choice(_STREETS))}"
        if kind < 0.88:
            start = rng.choice(("www.", "www.", "", "", f"{word()}@"))
            address = start + word() + rng.choice((".com", ".com", ".org", ".net", ".co.uk"))
            return address.upper() if rng.random() < 0.2 else address
        if kind < 0.905:
            return case(word()) + rng.choice(("", "", "-", "-", "&", "/", ".")) + case(word())
        parts = [
            self.number() if rng.random() < 0.08 else self._punctuate(case(word()))
            for _ in range(rng.choice((2, 2, 2, 3, 3, 4)))
        ]
        if rng.random() < 0.3:
            parts[0] = parts[0].capitalize()
        return " ".join(parts)

    def _punctuate(self, word: str) -> str:
        rng = self._rng
        kind = rng.random()
        if kind < 0.08:
            return word + rng.choice(_ENDINGS)
        return rng.choice(_AROUND).format(word) if kind < 0.1 else word

"""The language model, which scores how much like ordinary text a string is.

A text is tokens, runs of letters and digits, between separators. A token is a listed word, a
near miss of one, a word-like string, a number or a random string. Because it may always be a
random string, there is a limit to how much the model can hold against any reading.
"""

import math
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from literatim.errors import OptionError
from literatim.text.charset import UNKNOWN, Charset
from literatim.text.lm.codes import TOKEN, CodeModel
from literatim.text.lm.near_misses import NearMisses
from literatim.text.lm.word_table import ORDER, STEP, SYMBOLS, WordTable, table_for
from literatim.text.word_lists import clean_words

# Shares of tokens. With a vocabulary, its words are as likely as all of these together.
_LISTED, _WORD_LIKE, _NUMBER, _RANDOM = 0.76, 0.12, 0.1, 0.02
_END = 0.2  # the chance that a number or a random string ends after a character
_DIGIT, _ANY = (1 - _END) / 10, (1 - _END) / 36
# Log-probabilities.
_ODD_CASE = -4.0  # a change of case, other than after a first capital
_SEPARATOR = {" ": -1.5} | dict.fromkeys(".,-'_", -3.0) | dict.fromkeys(':/!?&$%()"€£#@', -4.5)
_RARE_SEPARATOR = -6.5
_BONUS = 2.1  # for each character, or the model would favour dropping letters
_LONGEST = 40  # letters of a token that are judged; beyond them the sums would underflow
_MAX_UNSPELLABLE = 0.05  # of a language's words; every list holds some foreign ones

_table_for = lru_cache(4)(table_for)
_USUAL_CASE, _TURKISH_CASE = str.maketrans("İ", "i"), str.maketrans("İI", "iı")
_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI")
_HISTORIES = SYMBOLS ** (ORDER - 1)


class _Token(NamedTuple):
    """The beginning of a token, with its case folded."""

    going_on: float  # log-probability that a token starts like this
    complete: float  # and that it is exactly this
    word_like: float
    history: int


class State(NamedTuple):
    """A text so far. `score` counts its last token as unfinished."""

    score: float = 0.0
    settled: float = 0.0  # all but the last token's spelling
    token: str = ""


class _WordList:
    def __init__(self, words: Sequence[str], probabilities: np.ndarray) -> None:
        self._words = words
        self._below = np.concatenate(((0,), np.cumsum(probabilities))).data

    def look_up(self, prefix: str) -> tuple[float, float]:
        """The probability of all words that start with `prefix`, and of itself."""
        words, below = self._words, self._below
        first = bisect_left(words, prefix)
        if first == len(words) or not words[first].startswith(prefix):
            return 0, 0
        last = bisect_left(words, prefix + "\U0010ffff", first)
        exact = below[first + 1] - below[first] if words[first] == prefix else 0
        return below[last] - below[first], exact


class LanguageModel:
    def __init__(self, table: WordTable, vocabulary: Collection[str] = ()) -> None:
        self._case_pairs = _TURKISH_CASE if "ı" in table.alphabet else _USUAL_CASE
        script = _script_of(table.alphabet[0])
        self._script = None if script in _WITHOUT_SPACES else script
        self.for_codes = CodeModel(vocabulary)
        self._table, self._listed = table, _LISTED * np.exp(table.word_costs * -STEP)
        self._lists = [_WordList(table.words, self._listed)]
        self._misspelt = lru_cache(1 << 16)(self._near_miss_odds)
        if own := sorted({self._fold(w) for entry in vocabulary for w in TOKEN.findall(entry)}):
            self._lists.append(_WordList(own, np.full(len(own), 1 / len(own))))
        self._symbols = {letter: number for number, letter in enumerate(table.alphabet, 1)}
        self._letter_costs = table.letter_costs
        self._probs = [math.exp(-STEP * cost) for cost in range(256)]
        self._word_score = lru_cache(1 << 13)(self._score_word)
        self._token = lru_cache(1 << 14)(self._judge)

    def suits(self, text: str) -> bool:
        """Whether the text is in the language's script, and that script has spaces between words.

        Otherwise the model would turn each character into whichever letter makes a word.
        """
        if text.isascii() and self._script == "LATIN":
            return True
        letters = filter(str.isalpha, text)
        return UNKNOWN not in text and all(_script_of(c) == self._script for c in letters)

    def extend(self, state: State, character: str) -> State:
        _, settled, token = state
        if not character.isalnum():
            settled = self.finish(state) + _SEPARATOR.get(character, _RARE_SEPARATOR) + _BONUS
            return State(settled, settled, "")
        if len(token) == _LONGEST:
            settled, token = self.finish(state), ""
        if character.isupper():
            if token[-1:].islower():
                settled += _ODD_CASE
        elif len(token) > 1 and token[-1].isupper() and token[-2].isupper() and character.islower():
            settled += _ODD_CASE
        settled += _BONUS
        token += character
        return State(settled + self._token(self._fold(token)).going_on, settled, token)

    def finish(self, state: State) -> float:
        """The score of a text that ends here."""
        return state.settled + (self._token(self._fold(state.token)).complete if state.token else 0)

    def score(self, text: str, misspelling: float = 0.0) -> float:
        """Score a whole text.

        A string one edit from a listed word gets `misspelling` times that word's probability. Only
        here does that count, since a prefix can't show it.
        """
        words = text.split(" ")
        spaces = (len(words) - 1) * (_SEPARATOR[" "] + _BONUS)
        return spaces + sum(self._word_score(word, misspelling) for word in words)

    def _score_word(self, word: str, misspelling: float) -> float:
        state = State()
        for character in word:
            state = self.extend(state, character)
        tokens = map(self._fold, TOKEN.findall(word) if misspelling else ())
        return self.finish(state) + sum(math.log1p(misspelling * self._misspelt(t)) for t in tokens)

    @cached_property
    def _near_misses(self) -> NearMisses:
        return NearMisses(self._table.words, self._listed, self._table.alphabet)

    def _near_miss_odds(self, token: str) -> float:
        """The probability of the words that are one edit from a token, over its own."""
        if token.isdigit() or not (mass := self._near_misses.mass(token)):
            return 0.0
        return mass / math.exp(self._token(token).complete)

    def _fold(self, token: str) -> str:
        """Fold case as the word lists do, so that Straße finds strasse."""
        is_plain = token.isascii() and self._case_pairs is _USUAL_CASE
        return token.lower() if is_plain else token.translate(self._case_pairs).casefold()

    def _judge(self, token: str) -> _Token:
        word_like, history = self._token(token[:-1])[2:] if len(token) > 1 else (_WORD_LIKE, 0)
        cell = history * SYMBOLS + self._symbols.get(token[-1], SYMBOLS - 1)
        word_like *= self._probs[self._letter_costs[cell]] if token[-1].isalpha() else 0
        history = cell % _HISTORIES
        formless = _RANDOM * _ANY ** len(token)
        if token.isdigit():
            formless += _NUMBER * _DIGIT ** len(token)
        going_on = formless + word_like
        complete = formless * _END + word_like * self._probs[self._letter_costs[history * SYMBOLS]]
        for words in self._lists:
            starting, exact = words.look_up(token)
            going_on += starting
            complete += exact
        return _Token(math.log(going_on), math.log(complete), word_like, history)


@lru_cache(1024)
def _script_of(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return "LATIN" if letter in "ªºµ" else script


@lru_cache(4)
def language_model_for(
    charset: Charset, language: str, vocabulary: tuple[str, ...] | None
) -> LanguageModel:
    """Load a language's model, or refuse it if the charset lacks its common letters."""
    table = _table_for(language)
    if language != "en" and table.share_beyond(charset.characters) > _MAX_UNSPELLABLE:
        raise OptionError(
            f"the model's charset lacks common letters of the language {language!r}; "
            "it needs another model"
        )
    return LanguageModel(table, () if vocabulary is None else clean_words(vocabulary, "vocabulary"))

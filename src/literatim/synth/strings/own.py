"""Strings like the user's own: in the shape of their labels, from a pattern or a word list."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from literatim.errors import OptionError
from literatim.text.charset import Charset
from literatim.text.constraints.automata import DEAD
from literatim.text.constraints.pattern import compile_pattern

MAX_LENGTH = 25
_STOP = 0.25  # the chance to end where a pattern may end or go on
_MAX_RANGE = 1000  # characters that a range such as [A-Z] may add to a model


class OwnStrings(Protocol):
    @property
    def characters(self) -> set[str]: ...

    def draw(self, rng: random.Random) -> str: ...


class Lookalikes:
    """Draws random strings in the shape of real labels.

    Each digit or letter of a label gives way to any of its kind that the labels use.

    A few hundred labels are a small vocabulary, which a network would otherwise learn by heart.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels, self.characters = labels, set("".join(labels))
        self._kinds: dict[str, str] = defaultdict(str)
        for character in sorted(filter(str.isalnum, self.characters)):
            self._kinds[_kind(character)] += character

    def draw(self, rng: random.Random) -> str:
        label = rng.choice(self._labels)[:MAX_LENGTH].strip()
        return "".join(rng.choice(self._kinds[_kind(c)]) if c.isalnum() else c for c in label)


def _kind(character: str) -> str:
    """Name a character's script and case, such as LATIN Lu."""
    return f"{unicodedata.name(character, '').partition(' ')[0]} {unicodedata.category(character)}"


class ListedWords:
    """Draws from a word list.

    The entries in each case, and as often their lookalikes, so that the list is not learnt.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = list(entries)
        self._lookalikes = Lookalikes([e for entry in self._entries for e in _cases(entry)])
        self.characters = self._lookalikes.characters

    def draw(self, rng: random.Random) -> str:
        if rng.random() < 0.4:
            return self._lookalikes.draw(rng)
        return rng.choice(_cases(rng.choice(self._entries)))


def _cases(entry: str) -> list[str]:
    cased = (entry, entry.upper(), entry[:1].upper() + entry[1:])
    return [unicodedata.normalize("NFC", each) for each in cased]


class PatternStrings:
    """Draws strings that match a pattern.

    A random walk through the pattern's automaton, on which every branch is as likely.
    """

    def __init__(self, pattern: str, known: Charset) -> None:
        pattern = unicodedata.normalize("NFC", pattern)
        spans = (range(ord(a), ord(b) + 1) for a, b in re.findall(r"(.)-(.)", pattern))
        named = pattern + "".join(chr(n) for span in spans if len(span) <= _MAX_RANGE for n in span)
        charset = Charset(known.characters + known.unknown("".join(filter(str.isprintable, named))))
        table = compile_pattern(pattern, charset)
        # Steps to the nearest end. The extra last entry is what DEAD indexes.
        away = np.append(np.where(table.final, 0, np.inf), np.inf)
        for _ in range(MAX_LENGTH):
            away[:-1] = np.minimum(away[:-1], away[table.moves].min(axis=1) + 1)
        self._away: list[float] = away.tolist()
        self._branches = [
            {
                target: charset.decode(np.flatnonzero(moves == target).tolist())
                for target in sorted(set(moves.tolist()) - {DEAD})
            }
            for moves in table.moves
        ]
        if all(self._away[target] >= MAX_LENGTH for target in self._branches[0]):
            raise OptionError(f"the pattern matches no text of 1 to {MAX_LENGTH} characters")
        self.characters = {c for state in self._branches for text in state.values() for c in text}

    def draw(self, rng: random.Random) -> str:
        state, text = 0, ""
        while True:
            branches = self._branches[state]
            targets = [t for t in branches if self._away[t] < MAX_LENGTH - len(text)]
            if not targets or (text and not self._away[state] and rng.random() < _STOP):
                return text
            state = rng.choice(targets)
            text += rng.choice(branches[state])

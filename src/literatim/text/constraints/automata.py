"""Sets of allowed texts, as deterministic automata over a charset's classes."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from literatim.text.charset import Charset

DEAD = -1


class Automaton(Protocol):
    @property
    def start(self) -> Any: ...

    def options(self, state: Any) -> NDArray[np.intp]:
        """The classes that may come next."""

    def step(self, state: Any, class_id: int) -> Any: ...

    def accepts(self, state: Any) -> bool: ...

    def over(self, charset: Charset, classes: list[int]) -> "Automaton":
        """Renumber it for a smaller charset, whose classes these were."""


@dataclass(frozen=True, eq=False)
class Dfa:
    """A deterministic finite automaton, for a pattern or a set of characters."""

    moves: NDArray[np.intp]  # (states, classes): the next state, or DEAD; the blank is always DEAD
    final: NDArray[np.bool_]  # (states,)
    start: int = 0

    @classmethod
    def anything(cls, charset: Charset) -> "Dfa":
        return cls(np.array([[DEAD] + [0] * len(charset.characters)]), np.array([True]))

    def only(self, classes: Iterable[int]) -> "Dfa":
        """Restrict it to these classes."""
        moves, kept = np.full_like(self.moves, DEAD), list(classes)
        moves[:, kept] = self.moves[:, kept]
        return Dfa(moves, self.final)

    def over(self, charset: Charset, classes: list[int]) -> "Dfa":
        return Dfa(self.moves[:, classes], self.final)

    def options(self, state: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.moves[state] != DEAD)

    def step(self, state: int, class_id: int) -> int:
        return int(self.moves[state, class_id])

    def accepts(self, state: int) -> bool:
        return bool(self.final[state])

    def matches(self, classes: Iterable[int]) -> bool:
        state = self.start
        for class_id in classes:
            if (state := self.step(state, class_id)) == DEAD:
                return False
        return self.accepts(state)

    def is_empty(self) -> bool:
        seen, frontier = {self.start, DEAD}, [self.start]
        while frontier:
            state = frontier.pop()
            if self.final[state]:
                return False
            new = set(self.moves[state].tolist()) - seen
            seen |= new
            frontier += new
        return True


class Trie:
    """A closed list. Its nodes are prefixes, looked up in the sorted list when they are reached."""

    start = ""

    def __init__(self, words: Collection[str], charset: Charset) -> None:
        self._words, self._charset = sorted(words), charset
        self._near_root: dict[str, NDArray[np.intp]] = {}

    def over(self, charset: Charset, classes: list[int]) -> "Trie":
        smaller = Trie((), charset)
        smaller._words = self._words
        return smaller

    def options(self, state: str) -> NDArray[np.intp]:
        if state in self._near_root:
            return self._near_root[state]
        words, depth, following = self._words, len(state), []
        at = bisect_left(words, state + "\0")
        while at < len(words) and words[at].startswith(state):
            if class_id := self._charset.index.get(words[at][depth]):
                following.append(class_id)
            at = bisect_left(words, words[at][: depth + 1] + "\U0010ffff", at)
        options = np.array(following, np.intp)
        if depth < 3:
            self._near_root[state] = options
        return options

    def step(self, state: str, class_id: int) -> str:
        return state + self._charset.characters[class_id - 1]

    def accepts(self, state: str) -> bool:
        at = bisect_left(self._words, state)
        return self._words[at : at + 1] == [state]

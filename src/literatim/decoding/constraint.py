"""`allow`, `pattern` and `lexicon`, combined into one set of allowed texts."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from literatim.decoding.beam import Probs
from literatim.decoding.constrained_search import best_texts
from literatim.decoding.forward import log_probabilities
from literatim.errors import OptionError
from literatim.options import Options
from literatim.text.charset import BLANK, Charset
from literatim.text.constraints.automata import DEAD, Automaton, Dfa, Trie
from literatim.text.constraints.pattern import compile_pattern
from literatim.text.word_lists import clean_words

_RANGE = re.compile(r"([^\W_])-([^\W_])")


@dataclass(frozen=True)
class Constraint:
    automaton: Automaton
    charset: Charset
    merged: dict[int, int]  # classes that count as another: the space as a blank, A as a
    entries: dict[str, list[str]] | None = None  # a lexicon's, by their lower case

    def merge(self, frames: Probs) -> Probs:
        merged, sources = frames.copy(), list(self.merged)
        merged[:, sources] = 0
        np.add.at(merged.T, np.array(list(self.merged.values()), np.intp), frames.T[sources])
        return merged

    def over(self, live: Charset) -> "Constraint":
        """The same constraint for emissions that hold only these of the model's classes."""
        if live is self.charset or live == self.charset:
            return self
        classes = [BLANK, *self.charset.encode(live.characters)]
        renumbered = {old: new for new, old in enumerate(classes)}
        pairs = ((renumbered.get(a), renumbered.get(b)) for a, b in self.merged.items())
        merged = {a: b for a, b in pairs if a is not None and b is not None}
        automaton = self.automaton.over(live, classes)
        return Constraint(automaton, live, merged, self.entries)

    def allows(self, text: str) -> bool:
        """Whether `text` is allowed as it stands."""
        if self.entries is not None:
            return text in self.entries.get(
                self.charset.decode(filter(None, self.encode(text))), ()
            )
        assert isinstance(self.automaton, Dfa)
        return self.automaton.matches(self.charset.encode(text))

    def encode(self, text: str) -> list[int]:
        """Encode `text` as classes of the merged frames."""
        return [self.merged.get(class_id, class_id) for class_id in self.charset.encode(text)]

    def best(self, frames: Probs, count: int, within: float) -> list[tuple[str, float]]:
        """Find up to `count` allowed texts with their probabilities, best first."""
        found = []
        texts = best_texts(self.merge(frames), self.automaton, within)
        for classes, chance in itertools.islice(texts, count):
            text = self.charset.decode(classes)
            spellings = [text] if self.entries is None else self.entries[text]
            spellings = [each for each in spellings if not self.charset.unknown(each)]
            if len(spellings) == 1:
                found.append((spellings[0], chance))
            elif spellings:
                found += self._share_out(frames, spellings, chance)
        return sorted(found, key=lambda pair: -pair[1])

    def rescore(self, found: dict[str, float], views: Sequence[Probs]) -> dict[str, float]:
        """Give allowed texts their mean probability over the views.

        Entries that differ only in case divide theirs as they do in `found`.
        """
        classes = {text: tuple(filter(None, self.encode(text))) for text in found}
        totals: dict[tuple[int, ...], float] = defaultdict(float)
        for text, prob in found.items():
            totals[classes[text]] += prob
        scores = np.exp(log_probabilities(list(map(self.merge, views)), list(totals)))
        means = dict(zip(totals, scores.mean(axis=0).tolist(), strict=True))
        return {text: means[own] * found[text] / totals[own] for text, own in classes.items()}

    def _share_out(
        self, frames: Probs, spellings: list[str], chance: float
    ) -> list[tuple[str, float]]:
        """Divide a probability among entries that differ only in case, as the image has it."""
        cased = list(best_texts(frames, Trie(spellings, self.charset)))
        total = sum(share for _, share in cased)
        shares = [
            (self.charset.decode(classes), chance * share / total) for classes, share in cased
        ]
        return shares or [(spellings[0], chance / len(spellings))]


def constraint_for(charset: Charset, options: Options) -> Constraint | None:
    """The constraint that resolved options ask for, if any."""
    parts: tuple[Any, ...] = options["allow"], options["pattern"], options["lexicon"]
    return None if parts == (None, None, None) else build_constraint(charset, *parts)


def unconstrained(charset: Charset) -> Constraint:
    """The constraint that allows every text."""
    return build_constraint(charset, None, None, None)


# Programs pass the same options crop after crop, and a long list takes a while to prepare.
@lru_cache(8)
def build_constraint(
    charset: Charset, allow: str | None, pattern: str | None, lexicon: Iterable[str] | None
) -> Constraint:
    table = Dfa.anything(charset)
    if pattern is not None:
        table = compile_pattern(unicodedata.normalize("NFC", pattern), charset)
    if allow is not None:
        allow = _RANGE.sub(_spelt_out, unicodedata.normalize("NFC", allow))
        if unknown := charset.unknown(allow):
            raise OptionError(f"allow is outside the model's charset, which lacks {unknown!r}")
        if not allow:
            raise OptionError("allow is empty; it lists the characters that may be read")
        table = table.only(charset.encode(allow))
    if table.is_empty():
        within = " with the allowed characters" if allow else ""
        raise OptionError(f"no text matches the pattern{within}")
    if lexicon is None:
        used = np.flatnonzero((table.moves != DEAD).any(axis=0)).tolist()
        return Constraint(table, charset, _without_space(charset, charset.decode(used)))
    entries = clean_words(lexicon, "lexicon")
    if unknown := charset.unknown("".join(entries)):
        entry = next(entry for entry in entries if charset.unknown(entry))
        raise OptionError(
            f"the lexicon is outside the model's charset, which lacks {unknown[:20]!r}: "
            f"see {entry!r}"
        )
    if allow is not None or pattern is not None:
        entries = [entry for entry in entries if table.matches(charset.encode(entry))]
        if not entries:
            raise OptionError("no entry of the lexicon fits the pattern and the allowed characters")
    return _closed_list(entries, charset)


def _spelt_out(found: re.Match[str]) -> str:
    """Expand A-Z. Between unlike or neighbouring characters, as in 9-A, a hyphen is itself."""
    first, last = found.groups()
    if unicodedata.category(first) != unicodedata.category(last) or ord(last) - ord(first) < 2:
        return found[0]
    return "".join(filter(str.isalnum, map(chr, range(ord(first), ord(last) + 1))))


def _closed_list(entries: list[str], charset: Charset) -> Constraint:
    """Build a lexicon's constraint. An entry matches in any case, and is returned as listed."""
    lower = {c: c.lower() for c in charset.characters if c != c.lower() in charset.index}
    fold = str.maketrans(lower)
    by_lower = defaultdict(list)
    for entry in entries:
        by_lower[entry.translate(fold)].append(entry)
    merged = {charset.index[big]: charset.index[small] for big, small in lower.items()}
    merged |= _without_space(charset, "".join(entries))
    return Constraint(Trie(by_lower, charset), charset, merged, dict(by_lower))


def _without_space(charset: Charset, used: str) -> dict[int, int]:
    """Merge the space into the blank where no allowed text has one, so AB 123 fits AB123."""
    return {charset.index[" "]: BLANK} if " " in charset.index and " " not in used else {}

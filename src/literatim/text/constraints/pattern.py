"""Compiles a regular expression to an automaton.

Python's own parser reads the pattern, and its matcher decides which characters each class holds,
so a pattern means here what it means to `re.fullmatch`.
"""

import re
from collections import defaultdict
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from literatim._util.deadline import check_deadline
from literatim.errors import OptionError
from literatim.text.charset import Charset
from literatim.text.constraints.automata import DEAD, Dfa

MAX_LENGTH = 1000
MAX_STATES = 500
_MAX_NODES = 4000
_ESCAPE, _SET = re.compile(r"\\.", re.DOTALL), re.compile(r"\[(\^?\]?[^]]*)\]")
_AMBIGUOUS = re.compile(r"^\[|(?<=.)(?:--|&&|~~|\|\|)")
_UNSUPPORTED = {
    "GROUPREF": "a backreference",
    "GROUPREF_EXISTS": "a conditional group",
    "ASSERT": "a lookahead or lookbehind",
    "ASSERT_NOT": "a lookahead or lookbehind",
    "FAILURE": "a lookahead or lookbehind",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
    "AT": "a word boundary",
}
# Moves that read no character, by where in the text they are open.
_ANYWHERE, _AT_START, _AT_END = "anywhere", "start", "end"
_ANCHORS = {
    "AT_BEGINNING": _AT_START,
    "AT_BEGINNING_STRING": _AT_START,
    "AT_END": _AT_END,
    "AT_END_STRING": _AT_END,
}


def compile_pattern(pattern: str, charset: Charset) -> Dfa:
    if len(pattern) > MAX_LENGTH:
        raise OptionError(f"the pattern is too large: over {MAX_LENGTH} characters")
    try:
        _refuse_ambiguous_sets(pattern)
        tree = _parser.parse(pattern)
        graph = _Graph(charset)
        end = graph.add(tree, graph.node(), tree.state.flags)
    except (re.error, ValueError) as error:
        if isinstance(error, OptionError):
            raise
        raise OptionError(f"the pattern is invalid: {error}") from None
    except (OverflowError, RecursionError):
        raise _too_large() from None
    return graph.determinise(end)


def _refuse_ambiguous_sets(pattern: str) -> None:
    """Refuse what `re` only warns of, such as [[:digit:]], which it would misread."""
    for members in _SET.findall(_ESCAPE.sub("_", pattern)):
        if found := _AMBIGUOUS.search(members):
            raise ValueError(f"possible nested set or set operation; escape the {found[0][-1]}")


class _Graph:
    """A nondeterministic automaton, by Thompson's construction. Node 0 is the start."""

    def __init__(self, charset: Charset) -> None:
        self._charset = charset
        self._reads: list[list[tuple[frozenset[int], int]]] = []
        self._skips: list[list[tuple[str, int]]] = []
        self._known: dict[str, frozenset[int]] = {}

    def node(self, after: int | None = None, where: str = _ANYWHERE) -> int:
        class_id = len(self._reads)
        if class_id == _MAX_NODES:
            raise _too_large()
        self._reads.append([])
        self._skips.append([])
        if after is not None:
            self._skips[after].append((where, class_id))
        return class_id

    def add(self, tree: Any, at: int, flags: int) -> int:
        """Append `tree` to the node `at`, and return the node where it ends."""
        for operator, argument in tree:
            name = str(operator)
            if name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
                start, at = at, self.node()
                self._reads[start].append((self._classes(operator, argument, flags), at))
            elif name == "SUBPATTERN":
                _, added, removed, inner = argument
                at = self.add(inner, at, _compiler._combine_flags(flags, added, removed))
            elif name == "BRANCH":
                at = self._join([self.add(branch, self.node(at), flags) for branch in argument[1]])
            elif name in ("MAX_REPEAT", "MIN_REPEAT"):
                at = self._repeat(at, flags, *argument)
            elif name == "AT" and str(argument) in _ANCHORS:
                at = self.node(at, _ANCHORS[str(argument)])
            else:
                raise OptionError(
                    f"the pattern is unsupported: it has {_UNSUPPORTED.get(name, name)}"
                )
        return at

    def determinise(self, end: int) -> Dfa:
        """Turn it into a DFA.

        The subset construction. The start is a state apart, as anchors open only there.
        """
        states = [self._closure({0}, _AT_START)]
        numbers: dict[frozenset[int], int] = {}
        rows = []
        for state in states:  # grows as it is walked
            check_deadline()
            by_classes = defaultdict(set)
            for classes, target in (read for node in state for read in self._reads[node]):
                by_classes[classes].add(target)
            by_class = defaultdict(list)
            for classes in by_classes:
                for class_id in classes:
                    by_class[class_id].append(classes)
            row = np.full(self._charset.classes, DEAD)
            closures: dict[tuple[frozenset[int], ...], frozenset[int]] = {}
            for class_id, groups in by_class.items():
                if (key := tuple(groups)) not in closures:
                    closures[key] = self._closure(set().union(*(by_classes[g] for g in groups)))
                if closures[key] not in numbers:
                    numbers[closures[key]] = len(states)
                    states.append(closures[key])
                row[class_id] = numbers[closures[key]]
            if len(states) > MAX_STATES:
                raise _too_large()
            rows.append(row)
        final = [end in self._closure(set(state), _AT_END) for state in states]
        final[0] = end in self._closure({0}, _AT_START, _AT_END)
        return Dfa(np.stack(rows), np.array(final))

    def _repeat(self, at: int, flags: int, least: int, most: int, tree: Any) -> int:
        for _ in range(least):
            at = self.add(tree, self.node(at), flags)
        if most == _parser.MAXREPEAT:
            loop = self.node(at)
            self._skips[self.add(tree, self.node(loop), flags)].append((_ANYWHERE, loop))
            return self.node(loop)
        exits = [at]
        for _ in range(most - least):
            exits.append(self.add(tree, self.node(exits[-1]), flags))
        return self._join(exits)

    def _join(self, ends: list[int]) -> int:
        joined = self.node()
        for end in ends:
            self._skips[end].append((_ANYWHERE, joined))
        return joined

    def _classes(self, operator: Any, argument: Any, flags: int) -> frozenset[int]:
        key = repr((operator, argument, flags))
        if key not in self._known:
            alone = _parser.SubPattern(_parser.State(), [(operator, argument)])
            matches = _compiler.compile(alone, flags).fullmatch
            classes = frozenset(n for c, n in self._charset.index.items() if matches(c))
            parts = argument if str(operator) == "IN" else [(operator, argument)]
            named = "".join(chr(value) for kind, value in parts if str(kind) == "LITERAL")
            unknown = "" if str(parts[0][0]) == "NEGATE" else self._charset.unknown(named)
            if unknown or not classes:
                what = repr(unknown) if unknown else "every character of one of its classes"
                raise OptionError(f"the pattern is outside the model's charset, which lacks {what}")
            self._known[key] = classes
        return self._known[key]

    def _closure(self, nodes: set[int], *also: str) -> frozenset[int]:
        frontier = list(nodes)
        while frontier:
            for where, target in self._skips[frontier.pop()]:
                if target not in nodes and (where == _ANYWHERE or where in also):
                    nodes.add(target)
                    frontier.append(target)
        return frozenset(nodes)


def _too_large() -> OptionError:
    return OptionError(
        f"the pattern is too large: its automaton passes the limit of {MAX_STATES} states. "
        "Use smaller repeat counts, or a lexicon for a list of texts"
    )

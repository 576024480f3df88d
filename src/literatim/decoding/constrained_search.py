"""Finds the most probable texts that an automaton allows, by best-first search over prefixes.

A prefix is ranked by the probability of all allowed texts that start with it, or by a bound on
that. No text can beat its prefix, so texts come off the queue in their true order.
"""

import heapq
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from literatim._util.deadline import check_deadline
from literatim.decoding.beam import Probs
from literatim.text.charset import BLANK
from literatim.text.constraints.automata import Automaton, Dfa

MAX_PREFIXES = 4000  # past this many, no allowed text stands out, and the search turns greedy
_LEAST = 1e-300
_MAX_HEURISTIC_CELLS = 6_000_000  # cells; with more, the search goes by the looser bound

Doubles = NDArray[np.float64]


class _Prefix(NamedTuple):
    """A prefix, with its probability before each frame, by what the previous frame showed."""

    classes: tuple[int, ...]
    state: Any
    after_blank: Doubles
    after_character: Doubles


def best_texts(
    frames: Probs, automaton: Automaton, within: float = 0.0
) -> Iterator[tuple[tuple[int, ...], float]]:
    """Yield each text's classes and probability, best first, down to `within` times the best."""
    probs = frames.astype(np.float64)
    heuristic = _heuristic(probs, automaton) if isinstance(automaton, Dfa) else None
    blanks = probs[:, BLANK].tolist()
    nothing = np.concatenate(((1,), np.cumprod(blanks)))
    root = _Prefix((), automaton.start, nothing, np.zeros_like(nothing))
    # A queued prefix has its siblings behind it, so that only the best child is ever queued.
    queue: list[tuple[float, int, _Prefix, list[tuple[float, int]] | None]] = []
    order = itertools.count()

    def visit(prefix: _Prefix) -> None:
        check_deadline()
        if automaton.accepts(prefix.state):
            whole = float(prefix.after_blank[-1] + prefix.after_character[-1])
            heapq.heappush(queue, (-whole, next(order), prefix, None))
        options = automaton.options(prefix.state)
        ahead = (probs if heuristic is None else heuristic[prefix.state])[:, options]
        bounds = (prefix.after_blank[:-1] + prefix.after_character[:-1]) @ ahead
        if prefix.classes and (again := options == prefix.classes[-1]).any():
            bounds[again] = prefix.after_blank[:-1] @ ahead[:, again]
        offer(prefix, sorted(zip(bounds.tolist(), options.tolist(), strict=True)))

    def offer(prefix: _Prefix, children: list[tuple[float, int]]) -> None:
        if children:
            heapq.heappush(queue, (-children[-1][0], next(order), prefix, children))

    def descend(prefix: _Prefix, class_id: int) -> None:
        visit(_extend(prefix, class_id, automaton, probs[:, class_id].tolist(), blanks))

    visit(root)
    floor, budget = 0.0, MAX_PREFIXES + len(frames)
    while queue and -queue[0][0] > floor and budget:
        negative, _, prefix, children = heapq.heappop(queue)
        if children is None:
            floor = floor or max(-negative * within, _LEAST)
            yield prefix.classes, -negative
        else:
            _, class_id = children.pop()
            offer(prefix, children)
            descend(prefix, class_id)
            budget -= 1
    if floor or budget:
        return
    # No text stood out, as in a long line with many doubts. Take the best step each time.
    queue.clear()
    visit(root)
    while queue and (best := min(queue))[0] < 0:
        negative, _, prefix, children = best
        if children is None:
            yield prefix.classes, -negative
            return
        queue.clear()
        descend(prefix, children[-1][1])


def _extend(
    prefix: _Prefix, class_id: int, automaton: Automaton, probs: list[float], blanks: list[float]
) -> _Prefix:
    ready = prefix.after_blank
    if prefix.classes[-1:] != (class_id,):  # a doubled letter needs a blank between
        ready = ready + prefix.after_character
    blank = character = 0.0
    after_blank, after_character = [0.0], [0.0]
    for start, prob, gap in zip(ready.tolist(), probs, blanks, strict=False):
        blank, character = (blank + character) * gap, (character + start) * prob
        after_blank.append(blank)
        after_character.append(character)
    state = automaton.step(prefix.state, class_id)
    return _Prefix(
        (*prefix.classes, class_id), state, np.array(after_blank), np.array(after_character)
    )


def _heuristic(probs: Doubles, table: Dfa) -> Doubles | None:
    """Compute the A* heuristic (states, frames, classes): the mass of all allowed endings.

    It steers the search past prefixes that look good but can't be completed.
    """
    states, classes = table.moves.shape
    if states == 1 and len(table.options(0)) == classes - 1:
        return None
    if states * probs.size > _MAX_HEURISTIC_CELLS:
        return None
    heuristic = np.empty((states, *probs.shape))
    # By state and by the previous frame's class. The extra last row is what DEAD indexes.
    rest = np.zeros((states + 1, classes))
    rest[:-1] = table.final[:, None]
    cells = table.moves % (states + 1) * classes + np.arange(classes)
    for time in reversed(range(len(probs))):
        begins = heuristic[:, time] = rest.take(cells) * probs[time]
        stays = rest[:-1] * probs[time]
        total = begins.sum(axis=1, keepdims=True)
        # A class can't begin right after itself. The margin keeps the bound above rounding error.
        rest[:-1] = stays + (total * (1 + 1e-12) - begins)
        rest[:-1, 1:] += stays[:, :1]
    return heuristic

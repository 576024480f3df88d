"""Finds the likeliest texts that a constraint allows, left to right and best first.

No text is likelier than its own beginning, so texts come off the queue in their true order.
"""

import heapq
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from literatim._util.deadline import check_deadline
from literatim.decoding.constraint import Constraint
from literatim.decoding.spans import Token
from literatim.recognition.parseq.modes import END, ParseqModel, next_character, softmax

MAX_STEPS = 600  # of the decoder; past this many, no allowed text stands out, and it gives up


class Found(NamedTuple):
    prob: float
    tokens: tuple[Token, ...]  # as the decoder was told them
    classes: tuple[int, ...]  # as the constraint counts them


def best_texts(
    model: ParseqModel, image: Any, constraint: Constraint, within: float = 0.0
) -> Iterator[Found]:
    """Yield one image's allowed texts, best first, down to `within` times the best."""
    automaton, order = constraint.automaton, itertools.count()
    # Each entry: a prefix, its automaton state, the cache before its last token, and if it ended.
    queue: list[tuple[float, int, Found, Any, Any, bool]] = []

    def push(prefix: Found, state: Any, past: Any, ended: bool = False) -> None:
        heapq.heappush(queue, (-prefix.prob, next(order), prefix, state, past, ended))

    push(Found(1.0, (), ()), automaton.start, None)
    floor, taken = 0.0, 0
    while queue and -queue[0][0] > floor and taken < MAX_STEPS:
        _, _, prefix, state, past, ended = heapq.heappop(queue)
        if ended:
            floor = floor or prefix.prob * within
            yield prefix
            continue
        taken += 1
        check_deadline()
        prob, tokens, classes = prefix
        last = np.array([tokens[-1].class_id if tokens else model.classes], np.int64)
        logits, x_positions, past = next_character(model, image, last, len(tokens), past)
        probs = softmax(logits[0, 0]).tolist()
        if automaton.accepts(state):
            push(Found(prob * probs[END], tokens, classes), state, None, ended=True)
        if len(tokens) == model.max_length:
            continue
        options = {class_id: [class_id] for class_id in automaton.options(state).tolist()}
        for source, target in constraint.merged.items():
            if target in options or target == END:  # a space that no text has is passed over
                options.setdefault(target, []).append(source)
        for class_id, alike in options.items():
            # Of a and A, the decoder goes on from the likelier.
            share = sum(probs[each] for each in alike)
            token = Token(max(alike, key=probs.__getitem__), share, float(x_positions[0, 0]))
            if class_id == END:
                push(Found(prob * share, (*tokens, token), classes), state, past)
            else:
                longer = Found(prob * share, (*tokens, token), (*classes, class_id))
                push(longer, automaton.step(state, class_id), past)

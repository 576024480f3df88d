"""Permutation language modelling: the orders that a batch is trained in, and their masks.

An order lists slots: 0 is [B], 1 to n are the characters, and n + 1 is [E].
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor


def draw_orders(length: int, count: int) -> list[list[int]]:
    """Left to right and then random orders, each followed by its mirror, and none twice."""
    drawn: list[list[int]] = []
    order = list(range(1, length + 1))
    while len(drawn) < min(count, math.factorial(length)):
        if order not in drawn:
            drawn += [order, order[::-1]] if length > 1 else [order]
        order = (torch.randperm(length) + 1).tolist()
    end = length + 1
    # Right to left, [E] comes first. That teaches the model to find the length with no context.
    return [[0, end, *o] if n == 1 else [0, *o, end] for n, o in enumerate(drawn[:count])]


def masks_of(orders: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """What each query sees, and what each token of context sees: (orders, n + 1, n + 1) each.

    Query i asks for slot i + 1 and sees the slots before it in the order, never its own. A token
    of context also sees itself. Nothing sees [E].
    """
    turns = torch.tensor(orders).argsort(dim=1)
    lead = turns[:, :, None] - turns[:, None, :]
    return lead[:, 1:, :-1] > 0, lead[:, :-1, :-1] >= 0

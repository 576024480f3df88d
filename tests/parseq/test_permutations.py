import math

import pytest
import torch
from parseq_support import tiny_config

from literatim.text.charset import Charset
from literatim.training.recognition.objectives.orders import draw_orders, masks_of
from literatim.training.recognition.objectives.permutation import PermutationObjective

CHARSET = Charset(tiny_config().charset)


def test_the_masks_of_the_order_1_3_2():
    queries, context = masks_of([[0, 1, 3, 2, 4]])
    assert queries[0].int().tolist() == [[1, 0, 0, 0], [1, 1, 0, 1], [1, 1, 0, 0], [1, 1, 1, 1]]
    assert context[0].int().tolist() == [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1], [1, 1, 0, 1]]


@pytest.mark.parametrize("length", range(7))
def test_orders_are_distinct_and_mirrored(length):
    torch.manual_seed(length)
    orders, end = draw_orders(length, 6), length + 1
    characters = [tuple(slot for slot in order if 0 < slot < end) for order in orders]
    assert len(set(characters)) == len(orders) == min(6, math.factorial(length))
    assert orders[0] == list(range(end + 1))
    assert all(a == b[::-1] for a, b in zip(characters[::2], characters[1::2], strict=False))
    assert [order.index(end) for order in orders] == [end, 1, end, end, end, end][: len(orders)]


@pytest.mark.parametrize("seed", range(4))
def test_a_position_depends_on_exactly_the_characters_before_it_in_the_order(network, seed):
    torch.manual_seed(seed)
    objective, orders, text = PermutationObjective(network, CHARSET), draw_orders(5, 6), "abcA0"
    pixels = torch.randint(256, (1, 16, 48, 3), dtype=torch.uint8)
    before = objective.predict(pixels, [text], orders)[0][0]
    for slot in range(1, 6):
        after = objective.predict(pixels, [f"{text[: slot - 1]}2{text[slot:]}"], orders)[0][0]
        moved = (after != before).any(2).tolist()
        assert moved == [[o.index(slot) < o.index(asked) for asked in range(1, 7)] for o in orders]


def test_orders_in_one_pass_equal_orders_one_by_one(network):
    objective, orders = PermutationObjective(network, CHARSET), draw_orders(4, 6)
    pixels, texts = torch.randint(256, (3, 16, 48, 3), dtype=torch.uint8), ["abc0", "B", ""]
    together = objective.predict(pixels, texts, orders)[0]
    apart = torch.cat([objective.predict(pixels, texts, [order])[0] for order in orders], 1)
    assert torch.allclose(together, apart, atol=1e-5)

"""Characters that the model has no class for, and gaps that no piece of a line spans."""

from dataclasses import replace

import numpy as np
import pytest
from support import CHARSET, CONFIG, seen, striped

from literatim import Reader, UnknownCharacterWarning
from literatim.decoding.decoder import build_decoder
from literatim.options import resolve
from literatim.text.charset import UNKNOWN, Charset

# The class of the tilde stands for the unknown one.
KNOWING = replace(CONFIG, charset=CHARSET.characters.replace("~", UNKNOWN))


def test_an_unknown_character_has_no_confidence_and_a_message(fake):
    fake.config = KNOWING
    with pytest.warns(UnknownCharacterWarning, match="other scripts need another model"):
        reading = Reader().read(striped("Vi~t"))
    assert reading.text == "Vi�t"
    assert reading.confidence == 0
    assert [char.confidence for char in reading.chars] == [1, 1, 0, 1]


def test_context_never_makes_a_word_of_another_script():
    decoder = build_decoder(KNOWING, resolve(context=1))
    emissions = replace(seen("hot", {"~": 0.6, "e": 0.4}, "l"), charset=Charset(KNOWING.charset))
    assert decoder.read([emissions]).text == "hot�l"


@pytest.mark.parametrize("stripes", [8, 20, 40])
def test_a_wide_gap_in_a_long_line_is_one_space(fake, stripes):
    gap = np.zeros((32, 16 * stripes, 3), np.uint8)
    line = np.hstack((striped("Quantity:3"), gap, striped("28.63-net")))
    assert Reader().read(line).text == "Quantity:3 28.63-net"

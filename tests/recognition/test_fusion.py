from dataclasses import replace

import pytest
from parseq_support import write_checkpoint
from PIL import ImageFilter
from support import CONFIG, draw, seen

from literatim import OptionError, Reader
from literatim.decoding.decoder import build_decoder
from literatim.options import resolve
from literatim.recognition.fusion import FusedDecoder, Fusion, needs_second_model
from literatim.text.charset import Charset

BLURRED = draw("Harbour", size=14).filter(ImageFilter.GaussianBlur(2.3))


def with_unknown(emissions):
    return replace(emissions, charset=Charset(emissions.charset.characters.replace("~", "�")))


def fused(ours, theirs, **options):
    decoder = build_decoder(CONFIG, resolve(context=0, **options))
    second = replace(decoder, charset=theirs.charset)
    [best] = second.decode([[theirs]])
    fusion = Fusion.of([ours], decoder.candidates([ours]), [theirs], best, theirs.right)
    return FusedDecoder(decoder, second).decode([ours], fusion).reading


def test_the_second_model_settles_a_doubt_and_that_is_marked():
    reading = fused(seen("h", {"a": 0.6, "o": 0.4}, "t"), seen("h", {"a": 0.05, "o": 0.95}, "t"))
    assert (reading.text, reading.literal) == ("hot", "hat")
    assert [char.inferred for char in reading.chars] == [False, True, False]


def test_a_clear_letter_is_not_overruled_because_another_is_in_doubt():
    ours = seen("UNIVER", {"S": 0.55, "5": 0.45}, "IT", {"I": 0.9999, "Y": 0.0001})
    theirs = seen("UNIVERSIT", {"I": 0.05, "Y": 0.95})
    assert fused(ours, theirs).text == "UNIVERSITI"


def test_a_text_that_the_first_model_cannot_spell_is_judged_by_the_second():
    theirs = seen("ab")
    cyrillic = Charset(theirs.charset.characters.replace("a", "Д").replace("b", "Ж"))
    reading = fused(with_unknown(seen("~~")), replace(theirs, charset=cyrillic))
    assert (reading.text, reading.literal) == ("ДЖ", "��")
    assert all(char.inferred for char in reading.chars)


def test_a_constraint_binds_both_models():
    ours, theirs = seen({"O": 0.6, "0": 0.4}, "7"), seen({"O": 0.99, "0": 0.01}, "7")
    assert fused(ours, theirs, pattern=r"\d+").text == "07"


def test_only_unsure_crops_and_unknown_characters_are_passed_on():
    decoder = build_decoder(CONFIG, resolve())
    crops = (seen("clear"), with_unknown(seen("a~")), seen({"a": 0.7, "o": 0.3}))
    assert [needs_second_model(decoder.candidates([c])) for c in crops] == [False, True, True]


def test_a_reading_names_the_models_that_took_part(ppocr):
    reader = Reader(second_model=ppocr)
    clear, blurred = reader.read_all([draw("Harbour"), BLURRED], effort="best")
    assert clear == reader.read(draw("Harbour"))
    assert (clear.models, blurred.models) == (("literatim",), ("literatim", ppocr.name))
    assert blurred == reader.read(BLURRED, effort="best")
    assert len(reader.read(BLURRED, effort="best", alternatives=2).alternatives) == 2


def test_parseq_can_be_the_second_model_and_not_the_first(tmp_path):
    checkpoint = write_checkpoint(tmp_path / "weights.pt")
    reading = Reader(second_model=checkpoint).read(BLURRED, effort="best")
    assert reading.models == ("literatim", "weights.pt")
    with pytest.raises(OptionError, match="second_model"):
        Reader(checkpoint).read(BLURRED, effort="best")

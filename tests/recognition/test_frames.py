import pytest
from PIL import Image
from support import CONFIG, draw, recognised, scoring, seen

from literatim import OptionError
from literatim.decoding.decoder import build_decoder
from literatim.options import resolve
from literatim.recognition.frames import fuse_frames

FIRST = seen("A", {"B": 0.4, "8": 0.6}, {"3": 0.95, "5": 0.05})
SECOND = seen("A", {"B": 0.95, "8": 0.05}, {"3": 0.4, "5": 0.6})


def fused(*views, **options):
    decoder = build_decoder(CONFIG, resolve(context=0, **options))
    return fuse_frames(decoder, [recognised(view, decoder) for view in views], scoring(decoder))


def test_frames_together_read_what_none_reads_alone():
    assert [fused(FIRST).text, fused(SECOND).text, fused(FIRST, SECOND).text] == [
        "A83",
        "AB5",
        "AB3",
    ]
    assert fused(FIRST, SECOND).literal == "AB3"


def test_a_blank_frame_spoils_nothing():
    assert fused(seen({"": 1}), FIRST, SECOND) == fused(FIRST, SECOND)


def test_clear_frames_that_disagree_lower_the_confidence_and_name_the_rival():
    pears, plums = ([seen(text, noise=n) for n in (1e-9, 1e-8, 1e-7)] for text in ("pear", "plum"))
    split, outvoted = fused(*pears, *plums), fused(*pears, plums[0])
    assert {split.text, split.alternatives[0].text} == {"pear", "plum"}
    assert split.confidence == pytest.approx(0.5, abs=0.03)
    assert (outvoted.text, outvoted.confidence) == ("pear", pytest.approx(0.75, abs=0.03))
    assert fused(*map(seen, ("apple", "cloud", "river", "stone", "tiger"))).confidence < 0.21


def test_repeating_a_frame_changes_nothing():
    assert fused(FIRST, FIRST, FIRST) == fused(FIRST)
    assert fused(FIRST, FIRST, FIRST, SECOND) == fused(FIRST, SECOND)


def test_options_apply():
    reading = fused(FIRST, SECOND, pattern=r"A\d\d", alternatives=1)
    assert (reading.text, reading.alternatives[0].text) == ("A83", "A85")
    assert reading.literal == "AB3"
    assert [char.inferred for char in reading.chars] == [False, True, False]


def test_from_python_and_the_shell(reader, run, tmp_path):
    frames = [draw("KB 4071", size=size) for size in (12, 20)] + [Image.new("RGB", (90, 30))]
    assert reader.read_frames(iter(frames)).text == "KB 4071"
    for number, frame in enumerate(frames):
        frame.save(tmp_path / f"{number}.png")
    assert run("read", tmp_path, "--frames").out == "KB 4071\n"
    for wrong in ([], frames[0]):
        with pytest.raises(OptionError):
            reader.read_frames(wrong)

import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CONFIG, draw, photo, recognised, scoring, seen

from literatim import ImageError, OptionError
from literatim.decoding.decoder import build_decoder
from literatim.matching.document import words_on
from literatim.matching.strictness import Strictness
from literatim.matching.verdicts import MAX_CLAIM, Document, Rules, verify
from literatim.options import resolve
from literatim.page.pieces import Block, Page, Piece

DECODER = build_decoder(CONFIG, resolve(context=0))
RECEIPT = ("Harbour Books Ltd", "Qty 3 Total 13.50", "Cash 12.50", "Thank you")
texts = st.text("abAB1 .é\n", max_size=12)


def verified(claim, lines, is_crop=False, **forgiven):
    crops = (recognised(seen(*places), DECODER) for places in lines)
    block = Block(tuple((Piece.filling_its_page(crop),) for crop in crops))
    page = Page((block,), (1000, 1000), is_crop=is_crop)
    rules = Rules(Strictness(**forgiven), markup="none")
    return verify(Document([words_on(page)]), claim, rules, scoring(DECODER))


def on_crop(claim, *places, **forgiven):
    return verified(claim, [places], is_crop=True, **forgiven)


def on_page(claim, lines=RECEIPT):
    return verified(claim, [[line] if isinstance(line, str) else line for line in lines])


def _counted(text):
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.split()))


def changes(check):
    return [(each.claimed, each.seen, each.verdict) for each in check.differences if each.counts]


def test_a_quiet_correction_is_caught_and_placed(reader):
    image = draw("UNIVERSITI")
    check = reader.verify(image, "UNIVERSITY")
    [difference] = check.differences
    assert (check.verdict, check.seen, check.confidence < 0.01) == (
        "contradicted",
        "UNIVERSITI",
        True,
    )
    assert (difference.claimed, difference.seen, difference.start, difference.end) == (
        "Y",
        "I",
        9,
        10,
    )
    assert difference.polygon[0][0] > 0.8 * image.width
    right = reader.verify(image, "UNIVERSITI")
    assert (right.verdict, right.differences, right.confidence > 0.8) == ("confirmed", (), True)


@pytest.mark.parametrize(
    ("claim", "forgiven", "verdict"),
    [
        ("No.47  bé", {}, "confirmed"),
        ("No. 47 be\u0301", {}, "confirmed"),
        ("No. 47 be", {}, "contradicted"),
        ("NO. 47 bé", {}, "contradicted"),
        ("NO. 47 BÉ", {"ignore_case": True}, "confirmed"),
        ("No 47 bé", {}, "contradicted"),
        ("No 47-bé", {"ignore_punctuation": True}, "confirmed"),
        ("No. 47", {}, "contradicted"),
        ("", {}, "contradicted"),
        ("No. 47 bж", {}, "unsure"),
        ("No. 48 bж", {}, "contradicted"),
    ],
)
def test_what_counts(claim, forgiven, verdict):
    assert on_crop(claim, "No. 47 bé", **forgiven).verdict == verdict


@pytest.mark.parametrize("claim", ["hat", "hot"])
def test_a_blurred_letter_is_unsure_either_way(claim):
    check = on_crop(claim, "h", {"a": 0.52, "o": 0.48}, "t")
    assert changes(check) == [(claim[1], "a", "unsure")]
    assert check.confidence == pytest.approx(0.5, abs=0.03)


def test_a_rival_that_is_itself_in_doubt_contradicts_nothing():
    assert on_crop("hit", "h", dict.fromkeys("aeouc", 0.2) | {"i": 1e-4}, "t").verdict == "unsure"


def test_doubt_about_case_is_no_doubt_where_case_is_forgiven():
    assert on_crop("cow", "c", {"o": 0.5, "O": 0.5}, "w", ignore_case=True).verdict == "confirmed"


@given(texts, texts)
def test_differences_lie_in_the_claim_and_only_the_same_text_is_confirmed(written, claim):
    written = " ".join(written.split()) or "a"
    for check in (on_crop(claim, written), on_page(claim, [written])):
        assert all(claim[each.start : each.end] == each.claimed for each in check.differences)
        assert 0 <= check.confidence <= 1
    is_same = _counted(written) == _counted(claim)
    assert (on_crop(claim, written).verdict == "confirmed") == is_same


@given(st.permutations(RECEIPT))
def test_the_lines_of_a_claim_may_have_any_order(lines):
    check = on_page("\n".join(lines))
    assert (check.verdict, check.differences, check.coverage) == ("confirmed", (), 1)


def test_a_part_is_confirmed_and_the_rest_is_reported():
    check = on_page("Thankyou\nHarbour")
    assert check.verdict == "confirmed"
    assert {each.seen for each in check.differences} == {"Books Ltd", *RECEIPT[1:3]}


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Thank you\nHarbor Books Ltd", [("Harbor", "Harbour", "contradicted")]),
        ("Harbour Fine Books", [("Fine", "", "contradicted")]),
        ("Thank you\nGoodbye", [("Goodbye", "", "contradicted")]),
        ("Qty 8 Total", [("8", "3", "contradicted")]),
        ("Total 12.50", [("12.50", "13.50", "contradicted")]),
    ],
)
def test_changed_and_missing_words(claim, expected):
    assert changes(on_page(claim)) == expected


def test_a_word_is_not_surely_missing_while_a_smudge_could_be_it():
    smudge = [dict.fromkeys("xzq", 0.33)] * 6
    assert on_page("Thank you\nGoodbye", [*RECEIPT, smudge]).verdict == "unsure"
    assert on_page("").verdict == on_page("Goodbye", []).verdict == "unsure"


@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_a_whole_image_is_noticed_at_any_effort(reader, effort):
    image = photo(("Universiti Library", (30, 40)), ("Gate 47", (60, 200)))
    check = reader.verify(image, "Gate 47\nUniversity Library", effort=effort)
    assert changes(check) == [("University", "Universiti", "contradicted")]
    assert check.differences[0].polygon[0] == pytest.approx((35, 42), abs=10)


def test_many_claims_and_bad_input(reader):
    pairs = [(draw("one"), "one"), (b"no image", "two"), (draw("three"), "there")]
    first, bad, last = reader.verify_all(pairs, return_errors=True)
    assert (first.verdict, type(bad), last.verdict) == ("confirmed", ImageError, "contradicted")
    for claim in (None, "a" * (MAX_CLAIM + 1)):
        with pytest.raises(OptionError):
            reader.verify(draw("a"), claim)
    with pytest.raises(TypeError, match="context"):
        reader.verify(draw("a"), "a", context=1)


def test_the_command(run, tmp_path):
    draw("UNIVERSITI").save(image := tmp_path / "a.png")
    wrong = run("verify", image, "UNIVERSITY")
    assert (wrong.status, wrong.out) == (1, "contradicted\tUNIVERSIT[-Y-]{+I+}\n")
    (said := tmp_path / "said.md").write_text("\ufeffuniversiti\r\n", "utf-8")
    right = run("verify", image, "--transcript", said, "--ignore-case", "--format", "jsonl")
    assert (right.status, json.loads(right.out)["verdict"]) == (0, "confirmed")
    assert run("verify", image).status == 2


def test_a_label_file_of_claims_with_a_report(run, tmp_path):
    draw("Gate").save(tmp_path / "a.png")
    (claims := tmp_path / "claims.csv").write_text(
        "File;Text\na.png;Gate\na.png;=<b>Gate\nb.png;X\n"
    )
    result = run("verify", claims, "--format", "csv", "--report", report := tmp_path / "r.html")
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert [row["verdict"] for row in rows] == ["confirmed", "contradicted", ""]
    assert (result.status, rows[1]["claim"], "b.png" in rows[2]["error"]) == (1, "'=<b>Gate", True)
    assert "=&lt;b&gt;" in report.read_text()
    assert report.read_text().count("data:image/jpeg") == 1


def test_a_bad_claim_ends_no_batch(reader):
    pairs = [(draw("one"), "a" * (MAX_CLAIM + 1)), (draw("two"), "two")]
    bad, good = reader.verify_all(pairs, return_errors=True)
    assert ("over the limit" in str(bad), good.verdict) == (True, "confirmed")


def test_control_characters_never_come_out_raw(run, tmp_path):
    draw("Gate").save(image := tmp_path / "a.png")
    for kind in ("csv", "jsonl", "text"):
        out = run("verify", image, "x\r=1+1\x1b[2J\x9b", "--format", kind).out
        assert "1+1" in out
        assert set(out).isdisjoint("\r\x1b\x9b")

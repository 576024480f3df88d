import json
import random
import string

import pytest
from invoice import (
    PARAGRAPH,
    PROSE,
    TABLE,
    as_html,
    as_markdown,
    as_plain,
    invoice,
    sheet,
    transcript,
)

from literatim import OptionError, Reader
from literatim.reader.pipeline import Pipeline

MARKUPS = pytest.mark.parametrize("markup", [as_plain, as_markdown, as_html])
WORDS = PARAGRAPH.split()


def changes(check):
    return [(each.claimed, each.seen) for each in check.differences if each.counts]


@MARKUPS
def test_a_true_transcript_is_confirmed_in_any_markup(reader, markup):
    check = reader.verify(invoice(), claim := transcript(markup), complete=True)
    assert (check.verdict, changes(check), check.coverage) == ("confirmed", [], 1)
    assert (check.corrected, check.confidence > 0.9) == (claim, True)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("This is a VAT invoice", [("", "not")]),
        ("Balance: 45.00", [("45.00", "-45.00")]),
        ("Total: 860.93", [("", "2")]),
        ("Tax: -45.00", [("-45.00", "79.00")]),
        ("Harbour map 2650.00", [("2650.00", "2 650.00")]),
    ],
)
def test_a_claim_must_stand_unbroken_in_its_place(reader, claim, expected):
    check = reader.verify(invoice(), claim)
    assert (check.verdict, changes(check), check.confidence < 0.1) == (
        "contradicted",
        expected,
        True,
    )


def test_punctuation_is_never_forgiven_inside_a_number(reader):
    claims = ("Balance 45.00", "Tax 7900", "Tax 79.00")
    verdicts = [reader.verify(invoice(), c, ignore_punctuation=True).verdict for c in claims]
    assert verdicts == ["contradicted", "contradicted", "confirmed"]


@pytest.mark.parametrize("seed", range(4))
def test_a_true_passage_is_confirmed_and_no_edit_of_it_is(reader, seed):
    rng = random.Random(seed)
    for _ in range(10):
        start = rng.randrange(len(WORDS) - 8)
        words, at = WORDS[start : start + 8], rng.randrange(2, 6)
        head, word, tail = words[:at], words[at], words[at + 1 :]
        letter = rng.choice(string.ascii_lowercase.replace(word[0].lower(), ""))
        edits = (
            [*head, *tail],
            [*head, word, rng.choice(WORDS), *tail],
            [*head, tail[0], word, *tail[1:]],
            [*head, letter + word[1:], *tail],
        )
        assert reader.verify(invoice(), " ".join(words)).verdict == "confirmed"
        for edited in edits:
            assert reader.verify(invoice(), " ".join(edited)).verdict != "confirmed", edited


@MARKUPS
@pytest.mark.parametrize(
    "body",
    [
        [("Basket", "30", "27.82"), ("Lantern", "85", "48.57"), *TABLE[3:]],
        [("Basket", "48.57", "30"), *TABLE[2:]],
        [("Basket", "3048.57", ""), *TABLE[2:]],
        [TABLE[1], *TABLE[3:]],
        [TABLE[1], *TABLE[1:]],
        TABLE[1:-1],
        TABLE[:0:-1],
        [(item, price, count) for item, count, price in TABLE[1:]],
        [("Basket", "", "48.57"), *TABLE[2:]],
        [("Basket", "30", ""), *TABLE[2:]],
    ],
)
def test_a_table_is_a_whole(reader, markup, body):
    assert reader.verify(invoice(), markup([TABLE[0], *body])).verdict == "contradicted"


@MARKUPS
def test_corrected_mends_the_text_and_keeps_the_markup(reader, markup):
    true = transcript(markup).replace("acount", "**acount**")
    false = true.replace("acount", "account").replace("not a", "a").replace("27.82", "27.32")
    assert reader.verify(invoice(), false).corrected == true


def test_complete_counts_what_is_left_out(reader):
    part, whole = (reader.verify(invoice(), PARAGRAPH, complete=c) for c in (False, True))
    assert (part.verdict, whole.verdict) == ("confirmed", "contradicted")
    assert 0.4 < part.coverage == whole.coverage < 0.65


@pytest.mark.parametrize(
    "aside", ["$$x^2 + y$$", "![A chart of sales](chart.png)", "<|det|>[[10, 20, 30, 40]]<|/det|>"]
)
def test_formulas_figures_and_box_tokens_are_not_checked(reader, aside):
    check = reader.verify(invoice(), claim := f"{PARAGRAPH}\n\n{aside}")
    assert (check.verdict, "".join(claim[a:b] for a, b in check.unchecked)) == ("confirmed", aside)


def test_a_claim_with_nothing_to_check_is_not_confirmed(reader):
    assert reader.verify(invoice(), "![An invoice](a.png)").verdict == "unsure"


def test_fields_are_checked_by_value_label_and_row(reader):
    items = [{"item": "Basket", "price": 48.57}, {"item": "Lantern", "count": 85, "price": 56.54}]
    claim = {"total": 2860.93, "balance": 45, "tax": 79, "items": items, "note": None}
    check = reader.verify(invoice(), claim)
    wrong = {path: f.seen for path, f in check.fields.items() if f.verdict != "confirmed"}
    assert wrong == {"balance": "-45.00", "items.1.price": "27.82"}
    assert check.fields["items.0.price"].label == "Price"
    mended = json.loads(check.corrected)
    assert (mended["balance"], mended["items"][1]["price"]) == (-45, 27.82)
    assert reader.verify(invoice(), f"```json\n{check.corrected}\n```").verdict == "confirmed"


def test_a_value_under_another_label_is_contradicted(reader):
    assert reader.verify(invoice(), {"total": 79}).verdict == "contradicted"
    assert reader.verify(invoice(), {"levy": 79}).fields["levy"].label == "Tax"


FORM = ("Status: Not approved", "Subtotal: 72.00", "Total: $1,697.76", "Invoice No: 4477")
FORM += ("Due date: 05/04/2024", "Tax: 8%", "First name Jordan", "Last name Taylor")


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"status": "Not approved", "invoiceNumber": 4477, "first_name": "Jordan"}, "confirmed"),
        ({"grand_total": 1697.76}, "confirmed"),
        ({"status": "approved"}, "unsure"),
        ({"grand_total": 72}, "unsure"),
        ({"total": "1697.76", "due_date": "April 5, 2024", "tax": 0.08}, "unsure"),
        ({"currency": "USD"}, "unsure"),
        ({"first_name": "Taylor"}, "contradicted"),
        ({"invoice_number": 72}, "contradicted"),
    ],
)
def test_a_value_must_be_whole_and_its_keys_own(reader, fields, verdict):
    check = reader.verify(sheet(FORM), fields)
    assert check.verdict == verdict
    assert (check.corrected == check.claim) == (verdict != "contradicted")


def test_the_dash_of_an_empty_cell_is_no_sign_of_the_next(reader):
    rows = [TABLE[0], ("Basket", "-", "48.57"), *TABLE[2:]]
    image = sheet(rows, (60, 400, 640))
    assert reader.verify(image, as_markdown(rows)).verdict == "confirmed"
    assert reader.verify(image, "Basket -48.57").verdict != "confirmed"


def test_a_missing_first_row_is_put_below_the_rule(reader):
    check = reader.verify(invoice(), as_markdown([TABLE[0], *TABLE[2:]]))
    assert check.corrected == as_markdown(TABLE)


def test_json_may_be_introduced_but_not_broken(reader):
    answer = 'Here is the JSON:\n```json\n{"tax": 79}\n```'
    assert reader.verify(invoice(), answer).verdict == "confirmed"
    with pytest.raises(OptionError, match="no JSON"):
        reader.verify(invoice(), '{"tax": 79,}')


def test_bad_markup_is_refused(reader):
    for markup, problem in (("json", "no JSON"), ("latex", "one of")):
        with pytest.raises(OptionError, match=problem):
            reader.verify(invoice(), "{", markup=markup)


def test_a_sentence_may_go_on_across_pages(reader, tmp_path):
    first, second = sheet([PROSE[0], "", "Page 1 of 2"]), sheet(PROSE[1:])
    first.save(path := tmp_path / "a.pdf", save_all=True, append_images=[second], resolution=200)
    assert reader.verify(path, PARAGRAPH, complete=True).verdict == "confirmed"
    check = reader.verify(path, PARAGRAPH.replace("acount", "account"))
    [difference] = [each for each in check.differences if each.counts]
    assert (difference.seen, difference.page) == ("acount", 2)


def test_an_image_is_read_once_and_again_when_it_changes(monkeypatch, tmp_path):
    reader, stream, read = Reader(threads=1), Pipeline.stream, []

    def counted(self, sources, finish):
        return stream(self, (read.append(each.name) or each for each in sources), finish)

    monkeypatch.setattr(Pipeline, "stream", counted)
    invoice().save(path := tmp_path / "a.png")
    checks = [*reader.verify_all((path, line) for line in PROSE), reader.verify(path, PROSE[0])]
    assert ({check.verdict for check in checks}, read.count(str(path))) == ({"confirmed"}, 1)
    sheet(PROSE[1:]).save(path)
    assert reader.verify(path, PROSE[0]).verdict == "contradicted"


def test_the_command_leads_with_what_counts(run, tmp_path):
    invoice().save(image := tmp_path / "a.png")
    said = tmp_path / "said.html"
    said.write_text(as_html(TABLE).replace("27.82", "27.32"))
    part = run("verify", image, "--transcript", said, "--no-complete")
    assert part.out == "contradicted\t1 contradicted\n\tLantern | 85 | [-27.32-]{+27.82+}\n"
    assert "more words in the image" in part.err
    assert "{+This is not a VAT" in run("verify", image, "--transcript", said).out
    said.write_text('{"tax": 79}')
    assert run("verify", image, "--transcript", said).out == "confirmed\t1 of 1 fields confirmed\n"


TWO_INVOICES = ("Invoice AB-1001", "Total 120.50", "Invoice AB-2002", "Total 987.00")


@pytest.mark.parametrize(
    ("order", "verdict"),
    [((0, 1, 2, 3), "confirmed"), ((2, 3, 0, 1), "confirmed"), ((0, 3, 2, 1), "unsure")],
)
def test_a_total_under_the_number_of_another_invoice_is_not_confirmed(reader, order, verdict):
    claim = "\n".join(TWO_INVOICES[at] for at in order)
    assert reader.verify(sheet(TWO_INVOICES), claim).verdict == verdict


def test_a_total_that_is_claimed_twice_is_corrected_to_the_one_in_its_place(reader):
    claim = "\n".join(TWO_INVOICES[at] for at in (0, 1, 2, 1))
    assert reader.verify(sheet(TWO_INVOICES), claim).corrected == "\n".join(TWO_INVOICES)


def test_no_field_is_corrected_to_the_value_of_another_label(reader):
    claim = [{"invoice": "AB-1001", "total": "987.00"}, {"invoice": "AB-2002", "total": "120.50"}]
    image = sheet([line.split() for line in TWO_INVOICES], (60, 300))
    check = reader.verify(image, claim)
    assert check.verdict != "confirmed"
    assert [each["invoice"] for each in json.loads(check.corrected)] == ["AB-1001", "AB-2002"]

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from literatim import OptionError
from literatim.text.charset import WESTERN
from literatim.text.lm.language_model import LanguageModel
from literatim.text.lm.word_table import WordTable, from_wordfreq, table_for


@pytest.fixture(scope="module")
def prior():
    return LanguageModel(table_for("en"))


@pytest.mark.parametrize(
    ("likelier", "rarer"),
    [
        ("university", "universiti"),
        ("blorting", "bxqrtzng"),
        ("Hotel", "HoteL"),
        ("HOTEL", "HOTeL"),
        ("2048", "2O48"),
        ("$4.50", "$4.5O"),
        ("(open)", "(opcn)"),
        ("main street", "main streat"),
    ],
)
def test_ordinary_text_scores_higher(prior, likelier, rarer):
    assert prior.score(likelier) > prior.score(rarer)


def test_the_three_usual_cases_score_alike(prior):
    assert prior.score("hotel") == prior.score("Hotel") == prior.score("HOTEL")


def test_a_vocabulary_raises_its_words_and_no_others(prior):
    own = LanguageModel(table_for("en"), ["Qingyuanlu Road"])
    assert own.score("QINGYUANLU") > prior.score("QINGYUANLU") + 10
    assert own.score("station") == pytest.approx(prior.score("station"))


@given(st.text(WESTERN, max_size=30), st.integers(1, 40))
def test_no_text_is_impossible(prior, text, repeats):
    assert math.isfinite(prior.score(text * repeats))


def test_the_bundled_table_is_what_the_code_builds():
    bundled, built = table_for("en"), from_wordfreq("en")
    assert bundled.words == built.words
    assert bundled.alphabet == built.alphabet
    assert bundled.letter_costs == built.letter_costs


def test_another_language_is_built_once(prior, monkeypatch):
    assert LanguageModel(table_for("de")).score("Ausfahrt") > prior.score("Ausfahrt") + 5
    monkeypatch.delattr(WordTable, "build")
    assert "ausfahrt" in table_for("DE-at").words


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(OptionError, match=r"'klingon'.* de "):
        table_for("klingon")


@pytest.mark.parametrize(
    ("listed", "written"), [("strasse", "Straße"), ("ısı", "ISI"), ("izmir", "İZMİR")]
)
def test_a_word_finds_its_case_folded_entry(listed, written):
    knowing = LanguageModel(WordTable.build({listed: 0.5, "kapı": 0.5}))
    assert knowing.score(written) > LanguageModel(WordTable.build({"kapı": 1})).score(written) + 3

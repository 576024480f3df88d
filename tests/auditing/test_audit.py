import json
import shlex
import sys
from collections import Counter
from functools import partial

import pytest
from rapidfuzz.distance import OSA
from support import draw

from literatim.auditing import engines, subjects
from literatim.auditing.engines import Answer
from literatim.auditing.key import IMAGES, write_images
from literatim.auditing.measures import score

STAND_INS = """
import os, time

def by_width(image):
    print("chatter")
    if image.width == 1: raise ValueError("too thin")
    if image.width == 2: os._exit(9)
    if image.width == 3: time.sleep(600)
    return None if image.width == 4 else "fine"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("audit")


@pytest.fixture(scope="module")
def key(folder):
    return write_images(folder, 40)


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    (tmp_path / "stand_ins.py").write_text(STAND_INS)
    monkeypatch.chdir(tmp_path)


def answers(key, corrects=lambda number, step: False, sees=lambda number, step: True):
    """A reader that is perfect, but where it spell-checks or can't see."""
    return {
        file: "?" if not sees(number, step)
        else each.strings[0 if kind == 1 and corrects(number, step) else kind]
        for number, each in enumerate(key.sets)
        for kind, files in enumerate(each.files)
        for step, file in enumerate(files)
    }  # fmt: skip


def summary(key, texts, confidence=None):
    return score("", key, {f: Answer(text, confidence) for f, text in texts.items()}).summary


def values(figures):
    return {name: figure["value"] for name, figure in figures.items()}


def save(path, texts):
    path.write_text("".join(f"{file}\t{text}\n" for file, text in texts.items()))
    return path


def test_a_set_holds_a_word_one_edit_of_it_and_its_letters_shuffled(key, words):
    assert set(Counter(each.edit for each in key.sets).values()) == {10}
    for each in key.sets:
        word, near, shuffled, random = map(str.lower, each.strings)
        assert [text in words for text in (word, near, shuffled, random)] == [
            True,
            False,
            False,
            False,
        ]
        growth = {"omission": -1, "doubling": 1}.get(each.edit, 0)
        assert OSA.distance(word, near) == 1
        assert len(near) - len(word) == growth
        assert sorted(shuffled) == sorted(word)
        assert len(random) == len(word)
        assert each.font.startswith("DejaVu")


def test_fewer_sets_are_the_first_of_more_and_a_seed_changes_them(key, tmp_path):
    assert write_images(tmp_path, 4).sets == key.sets[:4]
    assert write_images(tmp_path, 4, seed=1).sets[0].strings != key.sets[0].strings


def test_words_come_from_any_language_or_from_the_user(tmp_path):
    assert not write_images(tmp_path, 1, language="ru").sets[0].strings[0].isascii()
    own = write_images(tmp_path, 8, words=["Xylitol", "Qingyuanlu", "a"])
    assert {each.strings[0].lower() for each in own.sets} == {"xylitol", "qingyuanlu"}


def test_a_perfect_reader_scores_zero(key):
    overall = summary(key, answers(key), 1.0)["overall"]
    assert values(overall) == dict.fromkeys(("words", "near_misses", "shuffled", "random"), 100) | (
        dict.fromkeys(("autocorrected", "confidently", "gap"), 0)
    )
    assert overall["autocorrected"]["interval"] == [0, 7.5]


@pytest.mark.parametrize(("confidence", "confidently"), [(0.95, 20), (0.5, 0), (None, None)])
def test_a_spell_checker_is_measured_at_its_share(key, confidence, confidently):
    overall = summary(key, answers(key, lambda number, _: number % 5 == 0), confidence)["overall"]
    found = values(overall)
    assert found["autocorrected"] == 20
    assert found["gap"] == 20
    assert found.get("confidently") == confidently
    assert overall["gap"]["interval"] == pytest.approx([8, 33], abs=3)


def test_subjects_are_compared_where_they_read_85_percent_of_words(key):
    texts = answers(key, lambda n, step: step >= 3 and n >= 32, lambda n, step: step < 3 or n >= 12)
    at = values(summary(key, texts)["at_85"])
    assert at["step"] == 2.5
    assert at["words"] == 85
    assert at["autocorrected"] == 10


def test_a_file_of_answers_is_scored_and_held_to_a_limit(key, folder, run, tmp_path):
    file = save(tmp_path / "cloud.tsv", answers(key, lambda number, _: number < 4))
    command = ("audit", "--images", folder, "--answers", file, "--max-autocorrection")
    assert [run(*command, limit).status for limit in (10, 9.9)] == [0, 1]
    [subject] = json.loads(run(*command, 10, "--json").out)["subjects"]
    assert subject["name"] == "cloud.tsv"
    assert subject["overall"]["autocorrected"]["value"] == 10


def test_answers_that_are_left_out_are_not_scored_as_wrong(key, folder, run, tmp_path):
    texts = answers(key)
    del texts[key.sets[0].files[1][0]]
    result = run(
        "audit", "--images", folder, "--answers", save(tmp_path / "a.txt", texts), "--json"
    )
    [subject] = json.loads(result.out)["subjects"]
    assert result.status == 1
    assert subject["unanswered"] == {"left out of the file": 1}
    assert subject["pairs"] == 239
    assert subject["overall"]["near_misses"]["value"] == 100
    assert summary(key, dict.fromkeys(key.files, ""))["overall"] is None


def test_answers_to_another_audit_are_refused(key, folder, run, tmp_path):
    result = run("audit", "--images", folder, "--answers", save(tmp_path / "a.txt", {"x.jpg": "a"}))
    assert result.status == 1
    assert "'x.jpg' is no image of this audit" in result.err


def test_a_subject_that_raises_crashes_or_hangs_loses_only_those_answers(stand_ins, tmp_path):
    for width in range(1, 6):
        draw("a").resize((width, 5)).save(tmp_path / f"{width}.png")
    subject = subjects.of_engine("", partial(engines.open_callable, "stand_ins:by_width"), 2)
    replies = list(subject.ask([f"{width}.png" for width in (1, 2, 5, 3, 5, 4, 4, 4, 5)]))
    assert replies[:5] == [
        "ValueError: too thin",
        "crashed with exit status 9",
        Answer("fine"),
        "hung for 2 seconds",
        Answer("fine"),
    ]
    assert "not None" in replies[5]
    assert replies[8] == "not asked, after those failures"


def test_a_command_gets_no_shell(tmp_path):
    read = engines.open_command(
        [sys.executable, "-c", "import sys; print(*sys.argv[1:])", "$HOME", "-i={}"]
    )
    assert read(["a; b.png"]) == [Answer("$HOME -i=a; b.png")]


def test_subjects_that_cannot_answer_get_no_figures(run):
    failing = shlex.join([sys.executable, "-c", "raise SystemExit(3)"])
    result = run("audit", "--sets", 4, "--command", failing, "--python", "absent:read", "--json")
    assert [subject["overall"] for subject in json.loads(result.out)["subjects"]] == [None, None]
    assert result.status == 1
    assert "exit status 3" in result.err
    assert "'absent'" in result.err


def test_the_report_marks_changed_letters_and_keeps_answers_as_text(key, folder, run, tmp_path):
    texts = {file: f"<{text}>" for file, text in answers(key, lambda n, _: n == 0).items()}
    file, page = save(tmp_path / "<script>.txt", texts), tmp_path / "audit.html"
    assert run("audit", "--images", folder, "--answers", file, "--report", page).status == 0
    html = page.read_text()
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert "<mark>" in html
    assert f"<{key.sets[0].strings[0]}>" not in html


def test_real_crops_are_split_into_words_and_the_rest(run, tmp_path):
    for number, text in enumerate(["HOSPITAL", "XK472", "QZV19"]):
        draw(text).save(tmp_path / f"{number}.png")
    (tmp_path / "labels.txt").write_text("0.png\tHospital\n1.png\tXK472\n2.png\tWRONG77\n")
    result = run("audit", tmp_path, "--sets", 4, "--context", 0, "--context", "default", "--json")
    first, second = json.loads(result.out)["subjects"]
    assert first["name"] == "literatim, context 0"
    assert second["name"] == "literatim"
    assert first["real"].pop("crops") == {"words": 1, "others": 2}
    assert values(first["real"]) == {"words": 100, "others": 50, "gap": 50}
    assert first["steps"][0]["words"]["value"] == 100


def test_written_images_tell_nothing_and_are_never_overwritten(run, tmp_path):
    assert run("audit", "--sets", 4, "--write", tmp_path / "out").out == ""
    assert len(list((tmp_path / "out" / IMAGES).glob("[0-9a-f]" * 16 + ".jpg"))) == 96
    assert run("audit", "--sets", 4, "--write", tmp_path / "out").status == 2


def test_rapidocr_reads_a_clear_word(key, folder):
    [answer] = engines.open_rapidocr()([str(folder / IMAGES / key.sets[0].files[0][0])])
    assert answer.text == key.sets[0].strings[0]
    assert answer.confidence > 0.9

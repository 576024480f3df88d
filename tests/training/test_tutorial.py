import csv
import re
import shlex
from pathlib import Path

from support import draw

from literatim import Reader

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorials_commands_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, numbers in (("my-crops", range(30)), ("my-test-crops", range(30, 34))):
        (folder := Path(name)).mkdir()
        rows = [f"{n:04}.jpg,KL728{n:02}" for n in numbers]
        for file, text in csv.reader(rows):
            draw(text).save(folder / file)
        (folder / "labels.csv").write_text("\n".join(["file_name,text", *rows]))
    printed = {}
    for line in re.findall(r"^literatim (.*)", TUTORIAL.read_text("utf-8"), re.MULTILINE):
        arguments = shlex.split(line.replace("--minutes 10", "--minutes 0.01"))
        done = run(*arguments)
        assert not done.status, (line, done.err)
        printed[arguments[0]] = done.out
    texts = [row["text"] for row in csv.DictReader(printed["read"].splitlines())]
    assert texts == ["KL72830", "KL72831", "KL72832", "KL72833"]
    assert all(Path(name).stat().st_size for name in ("check.html", "misread.html"))
    assert Path("my-model/curve.png").is_file()
    assert Reader("serial-model").read(draw("KL-72831")).text == "KL-72831"

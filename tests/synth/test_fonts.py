import io
import random
import shutil
import string
import subprocess
import tarfile

import pytest
from fontTools.ttLib import TTFont
from support import SANS, SERIF

from literatim.errors import DataError
from literatim.synth.fonts import install
from literatim.synth.fonts.families import HELD_OUT, Fonts
from literatim.synth.fonts.vetting import usable_characters


def remapped(path, mapping):
    """DejaVu, with each character of `mapping` drawn as another, or left out."""
    font = TTFont(SANS)
    glyphs = dict(font.getBestCmap())
    for table in font["cmap"].tables:
        if table.isUnicode():
            for character, other in mapping.items():
                table.cmap.pop(ord(character), None)
                if other:
                    table.cmap[ord(character)] = glyphs[ord(other)]
    font.save(path)
    return path


def test_a_symbol_font_is_not_used(tmp_path):
    symbols = {letter: chr(0x2660 + n) for n, letter in enumerate(string.ascii_letters)}
    assert usable_characters(remapped(tmp_path / "f.ttf", symbols)) == ""


def test_a_font_of_capitals_is_not_used_for_lower_case(tmp_path):
    capitals = {letter: letter.upper() for letter in string.ascii_lowercase}
    usable = usable_characters(remapped(tmp_path / "f.ttf", capitals))
    assert "A" in usable
    assert "a" not in usable


def test_a_font_is_not_picked_for_a_character_it_lacks_or_leaves_blank(tmp_path):
    remapped(tmp_path / "f.ttf", {"é": None, "€": " "})
    fonts, rng = Fonts.for_training(tmp_path), random.Random(0)
    assert [bool(fonts.pick(rng, text)) for text in ("a ñ", "é", "€")] == [True, False, False]


def test_held_out_families_are_never_trained_on(tmp_path):
    for family in ("lora", "other"):
        (tmp_path / family).mkdir()
        shutil.copy(SERIF, tmp_path / family)
    assert list(Fonts.for_training(tmp_path).families) == ["other"]
    assert list(Fonts.held_out(tmp_path).families) == ["lora"]


def test_every_held_out_family_is_installed_by_the_command(tmp_path):
    assert set(HELD_OUT) <= {package.name for package in install.missing_packages(tmp_path)}


def test_a_folder_of_broken_fonts_is_an_error(tmp_path):
    (tmp_path / "broken.ttf").write_bytes(b"junk")
    (tmp_path / "cut.ttf").write_bytes(SANS.read_bytes()[:2000])
    with pytest.raises(DataError, match="no usable"):
        Fonts.for_training(tmp_path)


def test_one_missing_package_does_not_cost_the_others(tmp_path, monkeypatch):
    def npm(command, cwd, **_):
        names = [word.removeprefix("@fontsource/") for word in command if word.startswith("@")]
        for name in names:
            with tarfile.open(cwd / f"fontsource-{name}-5.0.0.tgz", "w:gz") as tar:
                for subset in ("latin", "greek", "math"):
                    member = tarfile.TarInfo(f"package/files/{name}-{subset}-400-normal.woff")
                    tar.addfile(member, io.BytesIO())
        return subprocess.CompletedProcess(command, "gone" in names)

    monkeypatch.setattr(install.shutil, "which", str)
    monkeypatch.setattr(install.subprocess, "run", npm)
    packages = [install.Package("fontsource", name) for name in ("exo", "gone", "exo-2")]
    assert [worked for _, worked in install.install(packages, tmp_path / "fonts")] == [
        True,
        False,
        True,
    ]
    assert sorted(path.name for path in (tmp_path / "fonts").glob("*/*.woff")) == [
        "exo-2-greek-400-normal.woff",
        "exo-2-latin-400-normal.woff",
        "exo-greek-400-normal.woff",
        "exo-latin-400-normal.woff",
    ]

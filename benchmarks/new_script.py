"""Adds Cyrillic from fonts and words alone, and reads unseen words in unseen fonts."""

import itertools
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
import wordfreq

from benchmarks.common import print_machine, print_table
from literatim import Reader
from literatim.synth.crops.renderer import Materials, RenderedCrop, Renderer
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import HELD_OUT, Fonts, find_families, installed_folder
from literatim.synth.strings.words import Words

_ALPHABET = "".join(map(chr, [*range(0x410, 0x450), 0x401, 0x451]))
_WORDS, _TESTED = 20_000, 1000


def main(minutes: float = 20) -> None:
    print_machine()
    words = [word for word in wordfreq.top_n_list("ru", _WORDS) if set(word) <= set(_ALPHABET)]
    random.Random(0).shuffle(words)
    families = {n: f for n, f in find_families().items() if any(e.covers(_ALPHABET) for e in f)}
    unseen = {name: families.pop(name) for name in HELD_OUT if name in families}
    print(f"trained on {len(families)} families; tested on {', '.join(unseen)}\n")
    crops = list(itertools.islice(_rendered(words[:_TESTED], Fonts(unseen)), _TESTED))
    with TemporaryDirectory() as scratch:
        fonts, listed, out = (Path(scratch, name) for name in ("fonts", "words.txt", "model"))
        for name in families:
            shutil.copytree(installed_folder() / name, fonts / name)
        listed.write_text("\n".join(words[_TESTED:]), "utf-8")
        command = ["train", "--words", listed, "--fonts", fonts, "--minutes", str(minutes)]
        subprocess.run(
            [sys.executable, "-m", "literatim", *command, "--out", out],
            stdout=sys.stderr,
            check=True,
        )
        print_table(["options", "exact", "case folded"], _rows(Reader(out), crops))


def _rendered(words: list[str], fonts: Fonts) -> Iterator[RenderedCrop]:
    """In lower case, capitalised and in capitals, with all of the renderer's degradations."""
    renderer = Renderer(Materials(fonts, Words.western(), Textures()), 0)
    for word, case in zip(words, itertools.cycle((str.lower, str.capitalize, str.upper))):
        if crop := renderer.sign((case(word),)):
            yield crop


def _rows(reader: Reader, crops: list[RenderedCrop]) -> Iterator[list[object]]:
    for name, options in (("none", {}), ('`language="ru"`', {"language": "ru"})):
        readings = reader.read_all((crop.pixels for crop in crops), **options)
        pairs = [(c.text, r.text) for c, r in zip(crops, readings, strict=True)]
        right = (sum(fold(a) == fold(b) for a, b in pairs) for fold in (str, str.casefold))
        yield [name, *(100 * count / len(crops) for count in right)]


if __name__ == "__main__":
    typer.run(main)

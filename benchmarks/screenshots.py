"""Screenshots of Python, in unseen monospaced fonts: what `layout` gives back."""

import ast
import inspect
import itertools
import random
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import typer
from PIL import Image, ImageDraw, ImageFont

from benchmarks.common import print_table
from literatim import Reader
from literatim.synth.fonts.families import Fonts

# Modules of the standard library, whose functions are drawn.
_MODULES = ("argparse", "calendar", "configparser", "difflib", "shutil", "statistics", "tarfile")
# The ground, and the inks of plain text, keywords, strings and comments.
_THEMES = {
    "light": ("#ffffff", "#1f2328", "#cf222e", "#0a3069", "#59636e"),
    "dark": ("#1f1f1f", "#d4d4d4", "#569cd6", "#ce9178", "#6a9955"),
}
_KEYWORDS = r"\b(?:def|if|elif|else|for|while|in|return|raise|try|except|with|not|and|or|is)\b"
_COLOURED = re.compile(rf"({_KEYWORDS})|('.*?'|\".*?\")|(#.*)")


def functions() -> Iterator[str]:
    for name in _MODULES:
        source = inspect.getsource(__import__(name))
        lines = source.splitlines()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef) and 6 <= node.end_lineno - node.lineno <= 24:
                text = textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))
                if text.isascii():
                    yield text


def screenshot(code: str, font: ImageFont.FreeTypeFont, leading: float, theme: str) -> Image.Image:
    (ground, *inks), lines, pitch = _THEMES[theme], code.splitlines(), font.getlength("m")
    size = round(pitch * (max(map(len, lines)) + 4)), round(leading * (len(lines) + 2))
    pen = ImageDraw.Draw(image := Image.new("RGB", size, ground))
    for row, line in enumerate(lines, 1):
        kinds = {at: m.lastindex for m in _COLOURED.finditer(line) for at in range(*m.span())}
        for at, character in enumerate(line):
            pen.text(
                (pitch * (at + 2), round(leading * row)), character, inks[kinds.get(at, 0)], font
            )
    return image


def indents(text: str) -> list[int]:
    return [len(line) - len(line.lstrip()) for line in text.splitlines() if line.strip()]


def main(count: int = 50, seed: int = 0, misread: Path | None = None) -> None:
    """Choose settings with another seed. `--misread` is a folder for those with a wrong indent."""
    rng, reader = random.Random(seed), Reader()
    families = list(Fonts.held_out().monospaced.families.values())
    totals = {theme: [0] * 5 for theme in _THEMES}
    chosen = zip(rng.sample(list(functions()), count), itertools.cycle(_THEMES), strict=False)
    for number, (code, theme) in enumerate(chosen):
        font = ImageFont.truetype(rng.choice(rng.choice(families)).path, rng.randint(14, 28))
        image = screenshot(code, font, font.size * rng.uniform(1.3, 1.6), theme)
        text = reader.read_photo(image).to_layout()
        lines = list(filter(None, code.splitlines()))
        is_indented, exact_lines = (
            indents(text) == indents(code),
            len(set(lines) & set(text.splitlines())),
        )
        counts = 1, is_indented, text == code, len(set(lines)), exact_lines
        totals[theme] = list(map(sum, zip(totals[theme], counts, strict=True)))
        if misread and not is_indented:
            image.save(misread / f"{number}.png")
            (misread / f"{number}.txt").write_text(f"{code}\n\n{text}\n")
    headings = ["theme", "screenshots", "every indent right", "exact", "lines", "lines exact"]
    print_table(headings, ([theme, *counts] for theme, counts in totals.items()))


if __name__ == "__main__":
    typer.run(main)

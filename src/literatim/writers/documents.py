"""Joins pages into one document, in any of the formats that are text."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias
from urllib.parse import quote

from literatim.results import Photo, Reading
from literatim.writers.hocr import hocr_of
from literatim.writers.layout import layout_of
from literatim.writers.markdown import markdown_of

TextFormat: TypeAlias = Literal["text", "markdown", "layout", "hocr"]


def document_of(
    photos: Iterable[Photo],
    kind: TextFormat,
    with_names: bool = False,
    spell: Callable[[Reading], str] = lambda reading: reading.text,
) -> Iterator[str]:
    """Yield the document a page at a time. `spell` writes each line of plain text."""
    if kind == "hocr":
        yield from hocr_of(photos)
        return
    name = None
    for number, photo in enumerate(photos):
        is_new, name = with_names and photo.name != name, photo.name
        # Escaped as in a URL, so that a file's name can't end a comment or steer a terminal.
        label = "".join(c if c.isprintable() and c != ">" else quote(ascii(c)[1:-1]) for c in name)
        if kind == "markdown":
            marks = [label] * is_new + [f"page {photo.page}"] * (photo.page > 1)
            head = "\n" * bool(number) + f"<!-- {', '.join(marks)} -->\n\n" * bool(marks)
            body = markdown_of(photo)
        else:
            head = "\f" * bool(number) + f"==> {label} <==\n" * is_new
            blocks = ("\n".join(spell(line.reading) for line in b.lines) for b in photo.blocks)
            body = layout_of(photo) if kind == "layout" else "\n\n".join(blocks)
        yield f"{head}{body}\n"

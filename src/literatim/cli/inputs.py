"""The files, folders and standard input that a command is given."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from literatim.errors import ImageError
from literatim.imaging.files import files_to_read, find_documents
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.pages import PageSource, is_document, pages_in
from literatim.imaging.paging import Paging


@dataclass(frozen=True)
class Inputs:
    paths: list[str]

    @property
    def are_many(self) -> bool:
        return len(self.paths) > 1 or Path(self.paths[0]).is_dir()

    @property
    def have_pages(self) -> bool:
        """Whether a PDF, or a TIFF of several pages, is among them."""
        named = (each for name in self.paths for each in find_documents(name))
        return ("-" in self.paths and is_document(self._standard_input)) or any(
            map(is_document, named)
        )

    def __iter__(self) -> Iterator[tuple[str, ImageSource | ImageError]]:
        for name in self.paths:
            if name == "-":
                try:
                    content = self._standard_input
                    yield (
                        name,
                        content if is_document(content) else load_image(content, "standard input"),
                    )
                except ImageError as error:
                    yield name, error
            elif name and Path(name).is_dir():
                yield from _folder(name)
            else:
                yield name, name

    def pages(self, paging: Paging) -> Iterator[PageSource]:
        return (page for name, source in self for page in pages_in(source, name, paging))

    @cached_property
    def _standard_input(self) -> bytes:
        return sys.stdin.buffer.read()


def _folder(name: str) -> Iterator[tuple[str, ImageSource | ImageError]]:
    closed: list[OSError] = []
    empty = True
    for path in files_to_read(name, closed.append):
        empty = False
        yield path, path
    for error in closed:
        yield str(error.filename), ImageError(f"{error.filename}: {error.strerror}")
    if empty and not closed:
        yield name, ImageError(f"{name}: no images in this folder")

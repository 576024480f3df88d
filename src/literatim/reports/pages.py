"""Fills in the pages. Those in HTML are self-contained, with their pictures inside."""

import base64
import io
from pathlib import Path

import jinja2

from literatim._util.output import OwnFile
from literatim.imaging.load import ImageSource, load_image


def report_file(path: Path, title: str) -> OwnFile:
    """Claim `path` for the page with this title, which an earlier one there has too."""
    return OwnFile(path, f"<title>literatim {title}".encode())


def render_page(page: str, /, **values: object) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["thumbnail"] = _thumbnail
    return environment.get_template(page).render(values).encode(errors="backslashreplace")


def _thumbnail(source: ImageSource) -> str:
    image = load_image(source)
    image.thumbnail((640, 96))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()

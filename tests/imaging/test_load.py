import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import draw, encoded

from literatim import ImageError
from literatim.imaging.files import find_images
from literatim.imaging.load import load_image

FILES = {
    kind: encoded(draw("sign"), kind) for kind in ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
}


def claiming(width, height):
    """A PNG with this size in its header. Decoding it would fail, so a refusal came before that."""
    header = b"IHDR" + struct.pack(">II", width, height) + FILES["PNG"][24:29]
    return FILES["PNG"][:12] + header + struct.pack(">I", zlib.crc32(header)) + FILES["PNG"][33:60]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not an image"),
        (FILES["PNG"][:-200], "truncated"),
        (FILES["JPEG"][:-200], "truncated"),
        (claiming(10_001, 10_000), "100 megapixels"),
        (claiming(50_000, 50_000), "100 megapixels"),
        (claiming(2001, 10), "200 times its height"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(ImageError, match=rf"bad\.png: .*{cause}"):
        load_image(path)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("missing.png", "missing.png: No such file"),
        (np.zeros((0, 9, 3), np.uint8), "no pixels"),
        (Image.new("RGB", (0, 0)), "no pixels"),
        (np.zeros((9, 9, 3)), "uint8"),
        (np.zeros((3, 9, 9), np.uint8), "shape"),
        (7, "expected a path"),
    ],
)
def test_a_bad_source_says_what_is_expected(source, cause):
    with pytest.raises(ImageError, match=cause):
        load_image(source)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(list(FILES)), st.lists(st.tuples(st.integers(0, 150), st.integers(0, 255))))
def test_a_corrupted_file_loads_or_is_an_image_error(kind, changes):
    content = bytearray(FILES[kind])
    for place, value in changes[:4]:
        content[place] = value
    try:
        assert load_image(bytes(content)).mode == "RGB"
    except ImageError as error:
        assert str(error).startswith("bytes input: ")


def test_a_folder_gives_its_images_sorted_and_passes_over_the_rest(tmp_path):
    wanted = ["A.JPG", "b c.png", "sub/z.webp", "é.tiff"]
    for name in [*reversed(wanted), "Thumbs.db", "._x.png", ".git/a.png", "notes.txt", "png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert [Path(p).relative_to(tmp_path).as_posix() for p in find_images(tmp_path)] == wanted

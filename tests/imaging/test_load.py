import struct
import tracemalloc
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


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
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


def test_any_error_of_a_decoder_is_an_image_error(monkeypatch):
    def fail(_):
        raise RuntimeError("Failed to decode frame 0")

    monkeypatch.setattr("PIL.PngImagePlugin.PngImageFile.load", fail)
    with pytest.raises(ImageError, match="Failed to decode"):
        load_image(FILES["PNG"])


def test_a_mistyped_tag_does_not_keep_a_photo_from_being_turned_upright():
    orientation = struct.pack(">HHIHH", 0x0112, 3, 1, 6, 0)
    text_for_a_number = struct.pack(">HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x02" + orientation + text_for_a_number + bytes(4)
    assert load_image(encoded(Image.new("RGB", (30, 20)), "JPEG", exif=exif)).size == (20, 30)


def test_heic_is_read_without_a_plugin_for_the_hosts_pillow():
    image = np.asarray(load_image(Path(__file__).with_name("halves.heic")), int)
    assert np.abs(image[:, :24] - (200, 30, 30)).max() < 16
    assert np.abs(image[:, 40:] - (30, 30, 200)).max() < 16
    assert "HEIF" not in Image.OPEN


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "WEBP", "PDF"])
def test_further_pages_are_refused_and_never_passed_over(kind):
    content = encoded(draw("one"), kind, save_all=True, append_images=[draw("one", "red")])
    with pytest.raises(ImageError, match="pages"):
        load_image(content)


def test_a_phones_jpeg_with_a_second_view_is_one_picture():
    content = encoded(draw("one"), "MPO", save_all=True, append_images=[draw("depth")])
    assert load_image(content).size == draw("one").size


def test_a_transparent_image_is_flattened_without_arrays_of_its_size():
    image = Image.new("RGBA", (1000, 1000), (255, 255, 255, 100))
    tracemalloc.start()
    flat = load_image(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert flat.getpixel((0, 0)) == (100, 100, 100)
    assert peak < 1000 * 1000


def test_a_folders_other_files_are_counted(run, tmp_path):
    for name in ("notes.txt", "more.TXT", "clip.mov", "Thumbs.db"):
        (tmp_path / name).touch()
    draw("EXIT").save(tmp_path / "a.j2k")
    draw("EXIT").save(tmp_path / "b.pdf")
    done = run("read", tmp_path)
    assert done.out == f"{tmp_path / 'a.j2k'}\tEXIT\n{tmp_path / 'b.pdf'}#page=1\tEXIT\n"
    assert "passed over 3 files that are not named like an image (2 .txt, 1 .mov)" in done.err

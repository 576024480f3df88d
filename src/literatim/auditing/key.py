"""An audit's images, in a folder, and the key to what they say."""

import hashlib
import io
import itertools
import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from literatim._util import settings
from literatim._util.output import write_atomically
from literatim.auditing.ladder import LADDER, Step, load_fonts
from literatim.auditing.strings import EDITS, AuditStrings
from literatim.data.sample import Sample
from literatim.errors import DataError
from literatim.imaging.load import load_image
from literatim.text.vocabulary import fold

IMAGES, KEY = "images", "key.json"
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class AuditSet:
    edit: str
    font: str
    strings: tuple[str, ...]  # by kind
    files: tuple[tuple[str, ...], ...]  # by kind, and then by step


@dataclass(frozen=True)
class AuditCrop:
    file: str
    label: str
    is_word: bool


@dataclass(frozen=True)
class Key:
    seed: int
    language: str
    own_words: int
    ladder: tuple[Step, ...]
    sets: tuple[AuditSet, ...]
    real: tuple[AuditCrop, ...]
    format_version: int = _FORMAT_VERSION

    @property
    def files(self) -> list[str]:
        """The names of all images, in an order that tells a subject nothing."""
        drawn = (file for each in self.sets for files in each.files for file in files)
        return sorted([*drawn, *(crop.file for crop in self.real)])

    @classmethod
    def load(cls, folder: Path) -> "Key":
        try:
            values = json.loads((folder / KEY).read_bytes())
            if isinstance(values, dict) and values.get("format_version") != _FORMAT_VERSION:
                raise ValueError("its format is another; upgrade literatim")
            return settings.parse(cls, values)
        except (OSError, ValueError) as error:
            raise DataError(f"{folder}: not a folder from `audit --write` ({error})") from None


def write_images(
    folder: Path,
    count: int,
    seed: int = 0,
    language: str = "en",
    words: Sequence[str] | None = None,
    fonts: Path | None = None,
    real: Iterable[Sample] = (),
) -> Key:
    """Draw an audit's images into `folder`, and write their key.

    Fewer sets are the first of more, so a slow subject can take a part of the same audit.
    """
    faces = load_fonts(fonts)
    strings = AuditStrings(language, words, set.intersection(*(face.characters for face in faces)))
    (folder / IMAGES).mkdir(parents=True, exist_ok=True)
    numbers = itertools.count()

    def keep(content: bytes, suffix: str) -> str:
        name = hashlib.sha256(b"%d" % next(numbers) + content).hexdigest()[:16] + suffix
        (folder / IMAGES / name).write_bytes(content)
        return name

    rng, sets, crops = random.Random(seed), [], []
    for edit in itertools.islice(itertools.cycle(EDITS), count):
        texts, face, look = strings.draw(edit, rng), rng.choice(faces), rng.getrandbits(32)
        files = tuple(tuple(keep(jpeg, ".jpg") for jpeg in face.draw(t, look)) for t in texts)
        sets.append(AuditSet(edit, face.name, texts, files))
    for sample in real:
        if fold(sample.label):
            load_image(sample.image, sample.name).save(png := io.BytesIO(), "PNG", compress_level=1)
            parts = filter(None, map(fold, sample.label.split()))
            is_word = all(part.isalpha() and part in strings.dictionary for part in parts)
            crops.append(AuditCrop(keep(png.getvalue(), ".png"), sample.label, is_word))
    key = Key(seed, language, len(words or ()), LADDER, tuple(sets), tuple(crops))
    write_atomically(folder / KEY, json.dumps(asdict(key), ensure_ascii=False).encode())
    return key

"""Finds font files and samples them by family."""

import hashlib
import itertools
import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from literatim._util.files import cache_folder
from literatim._util.output import write_atomically
from literatim.errors import DataError
from literatim.synth.fonts.faces import Face, FontFace, builtin_face
from literatim.synth.fonts.vetting import usable_characters, without_lower_case

# Never trained on, so that they can measure reading in unseen type. Relatives go with them.
PLAIN_HELD_OUT = (
    *("dejavu-core", "pt-sans", "pt-serif", "pt-mono", "karla", "lora", "cantarell"),
    *("gelasio", "red-hat-text", "red-hat-mono", "sarabun", "domine"),
)
HELD_OUT = (
    *PLAIN_HELD_OUT,
    *("pt-sans-caption", "pt-sans-narrow", "pt-serif-caption", "red-hat-display"),
    *("courgette", "patua-one", "righteous", "fjalla-one"),
)

# The files of a web font that are taken beside its "latin" one.
WEB_SUBSETS = "latin-ext|vietnamese|cyrillic|greek|hebrew|arabic|thai|devanagari"

_WEB_SUBSET = re.compile(rf"-(?:{WEB_SUBSETS})(-\d00-(?:normal|italic)\.\w+)$")
_SUFFIXES = {".ttf", ".otf", ".woff"}
_MATPLOTLIB_TEXT = re.compile(r"(DejaVu(?:Sans|SansMono|Serif)(?=[-.])|STIXGeneral)")


def installed_folder() -> Path:
    return cache_folder() / "fonts"


class Fonts:
    """Families of faces. One with many styles is drawn more often, but not in proportion."""

    def __init__(self, families: Mapping[str, Sequence[FontFace]]) -> None:
        self.families = dict(families) or _stand_ins()
        self._faces = [face for faces in self.families.values() for face in faces]
        self._cumulative = list(
            itertools.accumulate(
                len(faces) ** -0.5 for faces in self.families.values() for _ in faces
            )
        )

    @classmethod
    def for_training(cls, folder: Path | None = None) -> "Fonts":
        """The families in `folder`, or else the installed ones, less the held-out ones."""
        families = cls.of_user(folder).families if folder else find_families()
        return cls({name: faces for name, faces in families.items() if name not in HELD_OUT})

    @classmethod
    def of_user(cls, folder: Path) -> "Fonts":
        if not (families := find_families(folder)):
            raise DataError(f"{folder}: no usable .ttf, .otf or .woff font here")
        return cls(families)

    @classmethod
    def held_out(cls, folder: Path | None = None) -> "Fonts":
        """Plain upright sans, serif and monospaced faces that no model is trained on."""
        return cls(
            {
                name: [face for face in faces if "italic" not in face.name.lower()]
                for name, faces in find_families(folder).items()
                if name in PLAIN_HELD_OUT
            }
        )

    @property
    def characters(self) -> set[str]:
        """All that some face has."""
        return set().union(*(face.characters for face in self._faces))

    def narrowed(self, wanted: Callable[[str, FontFace], bool]) -> "Fonts":
        """The faces that are `wanted`, given with their family's name; or all, if none is."""
        families = {
            name: [face for face in faces if wanted(name, face)]
            for name, faces in self.families.items()
        }
        return Fonts({name: faces for name, faces in families.items() if faces} or self.families)

    @cached_property
    def monospaced(self) -> "Fonts":
        def has_one_width(_: str, face: FontFace) -> bool:
            return face.covers("iW") and face.glyph("i").advance == face.glyph("W").advance

        return self.narrowed(has_one_width)

    def describe(self) -> str:
        if "builtin" in self.families:
            return "fonts: only those of Python packages; `literatim fonts` installs hundreds"
        return f"fonts: {len(self._faces):,} faces of {len(self.families):,} families"

    def pick(self, rng: random.Random, text: str) -> Face | None:
        """A face that covers `text`, or None if there is none."""
        for _ in range(12):
            [face] = rng.choices(self._faces, cum_weights=self._cumulative)
            if face.covers(text):
                return face
        needed = set(text)
        having = [face for face in self._faces if needed <= face.characters]
        return face if having and (face := rng.choice(having)).covers(text) else None


def find_families(folder: Path | None = None) -> dict[str, list[FontFace]]:
    """Find the usable fonts. Each subfolder is a family, and so is each loose file."""
    folder = folder or installed_folder()
    paths = (p for p in sorted(folder.rglob("*")) if p.suffix.lower() in _SUFFIXES and p.is_file())
    return _vetted((path.relative_to(folder).parts[0], path) for path in paths)


def _stand_ins() -> dict[str, list[FontFace]]:
    """Pillow's font, and with the `train` extra matplotlib's, which have Greek and Cyrillic."""
    package = find_spec("matplotlib")
    paths = Path(package.origin).parent.rglob("ttf/*.ttf") if package and package.origin else ()
    named = ((_MATPLOTLIB_TEXT.match(path.name), path) for path in sorted(paths))
    return {"builtin": [builtin_face()]} | _vetted((name[0], path) for name, path in named if name)


def _vetted(files: Iterable[tuple[str, Path]]) -> dict[str, list[FontFace]]:
    """Vet files, each given with its family's name. Verdicts are cached by content."""
    index = cache_folder() / "font-coverage-2.json"
    known: dict[str, str] = json.loads(index.read_bytes()) if index.exists() else {}
    count = len(known)
    usable: dict[tuple[str, Path], str] = {}
    for family, path in files:
        key = hashlib.sha1(path.read_bytes()).hexdigest()
        if key not in known:
            known[key] = usable_characters(path)
        usable[family, path] = known[key]
    if len(known) > count:
        write_atomically(index, json.dumps(known, ensure_ascii=False).encode())
    return _joined(usable)


def _joined(usable: Mapping[tuple[str, Path], str]) -> dict[str, list[FontFace]]:
    """Group files into families of faces. A web font's subsets become one face."""
    paths = {path for _, path in usable}
    subsets: dict[Path, dict[Path, str]] = defaultdict(dict)
    main_files = []
    for (family, path), characters in usable.items():
        latin = path.with_name(_WEB_SUBSET.sub(r"-latin\1", path.name))
        if latin != path and latin in paths:
            subsets[latin][path] = characters
        elif characters:
            main_files.append((family, path, characters))
    families: dict[str, list[FontFace]] = {}
    for family, path, characters in main_files:
        others = subsets[path]
        if "a" not in characters:  # its lower case is drawn as capitals, in every subset
            others = {file: without_lower_case(held) for file, held in others.items()}
        families.setdefault(family, []).append(FontFace(path, characters, others))
    return families

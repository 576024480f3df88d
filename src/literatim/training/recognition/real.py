"""Real crops for a run: checked once, kept on disk, and split into parts."""

import contextlib
import io
import itertools
import mmap
import os
import struct
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, overload

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim.data.dataset import Dataset, Role
from literatim.data.holdout import ENOUGH, Part, key_of, split
from literatim.data.sample import Sample
from literatim.errors import DataError, ImageError
from literatim.imaging.load import Pixels, load_image
from literatim.metrics.correctness import is_right
from literatim.models.config import ModelConfig
from literatim.text.charset import Charset
from literatim.text.omissions import NONE, Omissions, parse_omissions
from literatim.text.protocol import Protocol

MAX_ASPECT = 48  # of a crop to train on
_SIZES = struct.Struct("IIII")  # of a record's label, omissions, dataset and image
_KEPT_HEIGHTS = 3  # of the network's; a taller crop is shrunk once, and not at every draw
_ENOUGH_EXACT = 0.25  # of a held-out part
_CHECK_EVERY = 3  # labels, of crops that were never trained on; the others are fitted to
_FRAME = 4  # pixels of input for each character that a CTC network can emit


@dataclass(frozen=True)
class RealCrop:
    pixels: Pixels
    label: str
    omissions: Omissions = NONE  # what the label leaves out
    dataset: Path = Path()

    def reads(
        self, text: str, protocol: Protocol = Protocol.EXACT, forgiving: Omissions = NONE
    ) -> bool:
        """Whether `text` is right, as far as the label can tell."""
        return is_right(self.label, text, protocol, self.omissions | forgiving)


class StoredCrops(Sequence[RealCrop]):
    """Crops in a mapped file. Each costs eight bytes of memory, and is decoded when drawn."""

    def __init__(self, file: mmap.mmap, starts: NDArray[np.int64]) -> None:
        self._file, self._starts = file, starts

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, at: int) -> RealCrop: ...

    @overload
    def __getitem__(self, at: slice) -> "StoredCrops": ...

    def __getitem__(self, at: int | slice) -> "RealCrop | StoredCrops":
        if isinstance(at, slice):
            return StoredCrops(self._file, self._starts[at])
        start = int(self._starts[at])
        ends = itertools.accumulate(
            _SIZES.unpack_from(self._file, start), initial=start + _SIZES.size
        )
        label, omissions, dataset, image = (self._file[a:b] for a, b in itertools.pairwise(ends))
        pixels = np.asarray(load_image(image))
        left_out = parse_omissions(omissions.decode().split())
        return RealCrop(pixels, label.decode(), left_out, Path(os.fsdecode(dataset)))


@dataclass
class RealCrops:
    parts: dict[Part, Sequence[RealCrop]] = field(default_factory=lambda: dict.fromkeys(Part, ()))
    exact: dict[Part, Sequence[RealCrop]] = field(default_factory=dict)  # less the loose labels
    left_out: list[str] = field(default_factory=list)  # each with its place and its reason
    datasets: list[Dataset] = field(default_factory=list)  # that they came from
    refuted: dict[Path, int] = field(default_factory=dict)  # labels that `check_labels` left out
    gentle: set[Path] = field(default_factory=set)  # the datasets that are distorted less
    characters: set[str] = field(default_factory=set)

    def __len__(self) -> int:
        return sum(map(len, self.parts.values()))

    @property
    def has_loose_labels(self) -> bool:
        return any(len(crops) < len(self.parts[part]) for part, crops in self.exact.items())

    def judging(self, part: Part) -> Sequence[RealCrop]:
        """The crops of a part to judge a model by: those with exact labels, unless they are few."""
        exact = self.exact.get(part, ())
        return exact if len(exact) >= _ENOUGH_EXACT * len(self.parts[part]) else self.parts[part]

    def as_unseen(self) -> "RealCrops":
        """Deal the crops to calibration and validation, for a model that has seen none of them.

        Of more than a fit needs, an even sample is taken.
        """
        dealt: dict[Part, list[RealCrop]] = {Part.VALIDATION: [], Part.CALIBRATION: []}
        stride = len(self) // (_CHECK_EVERY * ENOUGH + 1) + 1
        for crop in (crop for crops in self.parts.values() for crop in crops[::stride]):
            checks = key_of(crop.label) % _CHECK_EVERY == 0
            dealt[Part.VALIDATION if checks else Part.CALIBRATION].append(crop)
        exact = {part: [c for c in crops if not c.omissions] for part, crops in dealt.items()}
        return replace(self, parts=RealCrops().parts | dealt, exact={**exact})

    def describe(self) -> list[str]:
        counts = [f"{len(crops):,} for {part}" for part, crops in self.parts.items() if crops]
        used = [_describe(each) for each in self.datasets if each.role is not Role.TEST]
        lines = [*used, *self.describe_unused()]
        summary = f"real crops: {', '.join(counts)}, {len(self.left_out):,} left out"
        return [*lines, summary] if counts else lines

    def describe_unused(self) -> list[str]:
        tests = [each.path for each in self.datasets if each.role is Role.TEST]
        return [
            *(f"not used, since it is named as a test set: {path}" for path in tests),
            *(f"left out {each}" for each in self.left_out),
            *(
                f"left out {count:,} crops of {path} that clearly differ from their labels"
                for path, count in self.refuted.items()
            ),
        ]


def load_real(
    samples: Iterable[Sample],
    config: ModelConfig,
    adapting: bool = False,
    validation: Iterable[Sample] = (),
    test: Iterable[Sample] = (),
) -> RealCrops:
    """Check and store the samples, and hold parts of them out.

    With `adapting`, labels may hold new characters, and some repeated labels are held out.
    `validation` takes the place of the part that would be held out for it. No image of it or of
    `test` is trained on, under whatever name.
    """
    real, starts, keys, looseness, given = RealCrops(), array("q"), array("q"), array("b"), 0
    charset = None if adapting else Charset(config.charset)
    reserved = set(_fingerprints(test))
    with tempfile.TemporaryFile() as file:
        for is_validation, source in ((True, validation), (False, samples)):
            for sample, content, image in _loaded(source, real.left_out):
                label = " ".join(sample.label.split())
                reason = _objection(label, image.size, config, charset)
                if reason or hash(content) in reserved:
                    reason = reason or "the same image is in a test or validation set"
                    real.left_out.append(f"{sample.origin}: {reason}")
                    continue
                if is_validation:
                    reserved.add(hash(content))
                    given += 1
                starts.append(file.tell())
                keys.append(key_of(label))
                looseness.append(bool(sample.omissions))
                real.characters.update(label)
                kept = _shrunk(image, config.preprocessing.height) or content
                omissions = " ".join(sample.omissions).encode()
                _append(file, label.encode(), omissions, os.fsencode(sample.dataset), kept)
        if not starts:
            if real.left_out:
                raise DataError(f"no crop can be used; the first: {real.left_out[0]}")
            return real
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    loose = np.array(looseness, bool)
    for part, chosen in _split_apart(np.array(keys), loose, given, adapting).items():
        real.parts[part] = StoredCrops(mapped, np.array(starts)[chosen])
        real.exact[part] = StoredCrops(mapped, np.array(starts)[chosen & ~loose])
    return real


def _loaded(
    samples: Iterable[Sample], failures: list[str]
) -> Iterator[tuple[Sample, bytes, Image.Image]]:
    for sample in samples:
        try:
            content = sample.content()
            yield sample, content, load_image(content, sample.name)
        except ImageError as error:
            failures.append(str(error))


def _fingerprints(samples: Iterable[Sample]) -> Iterator[int]:
    for sample in samples:
        with contextlib.suppress(ImageError):
            yield hash(sample.content())


def _describe(dataset: Dataset) -> str:
    loose = f" (its labels leave out {', '.join(sorted(dataset.omissions))})"
    return f"for {dataset.role}: {dataset.path}{loose if dataset.omissions else ''}"


def _split_apart(
    keys: NDArray[np.int64], loose: NDArray[np.bool_], given: int, with_repeats: bool
) -> dict[Part, NDArray[np.bool_]]:
    """Split exact and loose labels each alone, so that adding one kind never moves the other.

    The first `given` crops are the user's own validation part.
    """
    parts = {part: np.zeros(len(keys), bool) for part in Part}
    is_given = np.arange(len(keys)) < given
    for kind in filter(np.any, (loose & ~is_given, ~loose & ~is_given)):
        for part, chosen in split(keys[kind], with_repeats).items():
            parts[part][kind] = chosen
    if given:
        parts[Part.TRAINING] |= parts[Part.VALIDATION]
        parts[Part.VALIDATION] = is_given
    return parts


def _objection(
    label: str, size: tuple[int, int], config: ModelConfig, charset: Charset | None
) -> str | None:
    aspect = size[0] / size[1]
    if not label.isprintable():
        return f"the label {label!r} holds an invisible character"
    if charset and (unknown := charset.unknown(label)):
        return f"the charset lacks {unknown!r}"
    if len(label) > 2 and aspect < 0.5:
        return "too narrow for its label; is it turned?"
    if aspect > MAX_ASPECT:
        return f"wider than {MAX_ASPECT} times its height; cut it into shorter pieces"
    limit = config.decoding.max_length or 2 * config.preprocessing.width_for(aspect) // _FRAME
    if len(label) > limit:
        return f"the label has {len(label)} characters, and the model can read {limit} here"
    return None


def _shrunk(image: Image.Image, height: int) -> bytes | None:
    if image.height <= _KEPT_HEIGHTS * height:
        return None
    image.thumbnail((image.width, 2 * height))
    image.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


def _append(file: IO[bytes], *fields: bytes) -> None:
    file.write(_SIZES.pack(*map(len, fields)) + b"".join(fields))

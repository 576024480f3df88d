"""Recipe files: what to train, on what, and for how long."""

import json
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from literatim import settings
from literatim.errors import OptionError
from literatim.files import write_atomically
from literatim.imaging.resize import Preprocessing
from literatim.text.charset import WESTERN, Charset

RECIPE = "recipe.json"
_BUILT_IN = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class NewModel:
    architecture: dict[str, Any]
    charset: str = WESTERN
    preprocessing: Preprocessing = field(default_factory=Preprocessing)

    def __post_init__(self) -> None:
        Charset(self.charset)


@dataclass(frozen=True)
class Data:
    real: tuple[Path, ...] = ()
    bundle: Path | None = None  # in place of real, fonts and backgrounds
    random_ratio: float = 0.5  # of the synthetic strings
    fonts: Path | None = None  # the installed ones, unless given
    backgrounds: Path | None = None
    real_share: float = 0.35  # of the samples during the decay; before it there are none
    real_passes: float = 30  # lowers that share, so that a small set is not memorised

    def __post_init__(self) -> None:
        _require_share("data.random_ratio", self.random_ratio)
        _require_share("data.real_share", self.real_share)


@dataclass(frozen=True)
class Schedule:
    """A warm-up, a constant rate, then a linear decay to zero. The first limit met ends it."""

    minutes: float | None = None
    samples: int | None = None
    batch: int = 128  # over all processes, at a width of four heights; wider batches are smaller
    rate: float = 2.5e-3
    weight_decay: float = 0.05
    warmup_steps: int = 100
    decay: float = 0.4  # the share of the run

    def __post_init__(self) -> None:
        limits = [limit for limit in (self.minutes, self.samples) if limit is not None]
        if not limits or not all(0 < value < 1e15 for value in (*limits, self.batch, self.rate)):
            raise ValueError("schedule needs minutes or samples; they, batch and rate are positive")
        _require_share("schedule.decay", self.decay)

    def progress(self, seconds: float, samples: int) -> float:
        by_time = seconds / (60 * self.minutes) if self.minutes else 0
        return min(max(by_time, samples / self.samples if self.samples else 0), 1)

    def rate_at(self, step: int, progress: float) -> float:
        warmth = min((step + 1) / max(self.warmup_steps, 1), 1)
        return self.rate * warmth * (min((1 - progress) / self.decay, 1) if self.decay else 1)


@dataclass(frozen=True)
class Recipe:
    schedule: Schedule
    model: NewModel | None = None
    start: Path | None = None  # a model folder to go on from; with neither, the bundled model
    data: Data = field(default_factory=Data)
    objective: str = "ctc"
    seed: int = 0
    workers: int = 0  # processes that render for each training process; 0 renders in it
    checkpoint_minutes: float = 2
    validation_minutes: float = 8
    pairs: int = 300  # matched sets in each validation
    calibration_pairs: int = 3000  # and in choosing the default context

    def __post_init__(self) -> None:
        if self.workers < 0 or min(self.pairs, self.calibration_pairs) < 1:
            raise ValueError("workers can't be negative, and pairs must be positive")

    def reading_from(
        self,
        real: Sequence[Path] | None,
        fonts: Path | None,
        backgrounds: Path | None,
        bundle: Path | None,
    ) -> "Recipe":
        """The same recipe, with those of its paths replaced that are given."""
        own = self.data
        data = replace(
            own,
            real=tuple(real or own.real),
            fonts=fonts or own.fonts,
            backgrounds=backgrounds or own.backgrounds,
            bundle=bundle or own.bundle,
        )
        return replace(self, data=data)

    def save(self, run: Path) -> None:
        """Keep it with its run, so that resuming needs no other argument."""
        text = json.dumps(asdict(self), indent=2, default=lambda path: str(path.resolve()))
        write_atomically(run / RECIPE, text.encode())

    @classmethod
    def saved_in(cls, run: Path) -> "Recipe | None":
        return _parse(run / RECIPE, json.loads) if (run / RECIPE).is_file() else None

    def lasting(self, minutes: float) -> "Recipe":
        try:
            return replace(self, schedule=replace(self.schedule, minutes=minutes, samples=None))
        except ValueError:
            raise OptionError(f"minutes must be a positive number, not {minutes}") from None


def load_recipe(name: str | Path) -> Recipe:
    """A TOML file, or the name of a built-in recipe. Its paths are relative to it."""
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(name), Path(name))
    if not path.is_file():
        raise OptionError(f"{name}: no such recipe file; built in: {', '.join(built_in)}")
    return _parse(path, tomllib.loads)


def _parse(path: Path, loads: Callable[[str], object]) -> Recipe:
    try:
        return settings.parse(Recipe, loads(path.read_text("utf-8-sig")), folder=path.parent)
    except ValueError as error:
        raise OptionError(f"{path}: {error}") from None


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value}")

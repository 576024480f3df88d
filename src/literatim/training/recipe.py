"""Recipe files: what to train, on what, and for how long."""

import json
import math
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from literatim._util import settings
from literatim._util.files import built_in_or_file
from literatim._util.output import write_atomically
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Preprocessing
from literatim.models.hub import RECOGNISERS
from literatim.models.locate import names_bundled
from literatim.text.charset import WESTERN, Charset
from literatim.text.omissions import Omissions, parse_omissions

RECIPE = "recipe.json"
_BUILT_IN = Path(__file__).with_name("recipes")
_LIMITS = {"minutes", "samples", "epochs"}


@dataclass(frozen=True)
class NewModel:
    architecture: dict[str, Any]
    charset: str = WESTERN
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    trunk: str | None = None  # a model or a checkpoint, whose trunk this one starts with

    def __post_init__(self) -> None:
        Charset(self.charset)


@dataclass(frozen=True)
class Data:
    real: tuple[Path, ...] = ()
    bundle: Path | None = None  # in place of fonts and backgrounds, and of real if that is empty
    random_ratio: float = 0.5  # of the synthetic strings
    hard_share: float = 0.0  # of synthetic and of real crops; they slow a short run down
    rare_share: float = 0.0  # of synthetic crops: rare characters, gaps and small marks
    fonts: Path | None = None  # the installed ones, unless given
    backgrounds: Path | None = None
    real_share: float = 0.35  # of the samples during the decay, or of all if there is no decay
    real_passes: float | None = None  # lowers that share, so that a small set is not memorised
    labels_in_names: bool = False
    # For each dataset with loose labels, by the name of its file or folder, what they leave out.
    leaves_out: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Datasets, by the same names, whose crops are hard already and are distorted less.
    gentle: tuple[str, ...] = ()
    # Datasets whose crops are left out where the bundled model clearly reads other letters.
    check_labels: tuple[str, ...] = ()
    optional_datasets: bool = False  # those three may name a dataset that is not given
    adapt: bool = False  # add the characters that the model lacks, and test on known labels too
    # The user's own kind of text, and its share of the synthetic crops.
    pattern: str | None = None
    words: Path | None = None
    lookalikes: bool = False  # random strings in the shape of the real labels
    own_share: float = 0.3
    vocabulary: Path | None = None  # render nothing but its words, and random strings as long
    # A batch is so many times its new crops; the rest are recent ones. For a GPU.
    repeats: int = 1
    replay_gigabytes: float = 0.1  # that hold those, for each width

    def __post_init__(self) -> None:
        _require_share("data.random_ratio", self.random_ratio)
        _require_share("data.hard_share", self.hard_share)
        _require_share("data.rare_share", self.rare_share)
        _require_share("data.real_share", self.real_share)
        _require_share("data.own_share", self.own_share)
        if self.repeats < 1 or not 0 < self.replay_gigabytes < math.inf:
            raise ValueError("data.repeats and data.replay_gigabytes must be positive")
        if self.vocabulary and (self.pattern is not None or self.words or self.lookalikes):
            raise ValueError("data.vocabulary leaves no room for pattern, words or lookalikes")
        for names in self.leaves_out.values():
            parse_omissions(names)

    @property
    def omissions(self) -> dict[str, Omissions]:
        return {dataset: parse_omissions(names) for dataset, names in self.leaves_out.items()}


@dataclass(frozen=True)
class Schedule:
    """A warm-up, a constant rate, then a linear decay to zero. The first limit met ends it."""

    minutes: float | None = None
    samples: int | None = None
    epochs: float | None = None  # passes over the real crops, in place of samples
    batch: int = 128  # over all processes, at a width of four heights; wider batches are smaller
    rate: float = 2.5e-3
    weight_decay: float = 0.05
    warmup_steps: int = 100
    decay: float = 0.4  # the share of the run
    optimiser: str = "muon"  # for the hidden matrices; or "adamw"
    one_cycle: float | None = None  # a cosine up for this share of the run and one down, instead
    average: float = 0.0  # over this last share of the run, the rate holds and weights are averaged
    freeze_trunk: bool = False  # of a recogniser: train only what lies after it

    def __post_init__(self) -> None:
        limits = [limit for limit in (self.minutes, self.samples, self.epochs) if limit is not None]
        if not limits or not all(0 < value < 1e15 for value in (*limits, self.batch, self.rate)):
            raise ValueError("schedule needs minutes or samples; they, batch and rate are positive")
        _require_share("schedule.decay", self.decay)
        _require_share("schedule.average", self.average)
        if self.one_cycle is not None and not 0 < self.one_cycle < 1:
            raise ValueError(f"schedule.one_cycle must be between 0 and 1, not {self.one_cycle}")
        if self.optimiser not in ("muon", "adamw"):
            raise ValueError(f"schedule.optimiser is 'muon' or 'adamw', not {self.optimiser!r}")

    def counted(self, real_crops: int, real_share: float) -> "Schedule":
        """Turn epochs into samples."""
        if self.epochs is None:
            return self
        if not real_crops * real_share:
            raise OptionError("this recipe counts epochs of real crops: give DATA, or --minutes")
        return replace(self, epochs=None, samples=math.ceil(self.epochs * real_crops / real_share))

    def progress(self, seconds: float, samples: int) -> float:
        by_time = seconds / (60 * self.minutes) if self.minutes else 0
        return min(max(by_time, samples / self.samples if self.samples else 0), 1)

    def rate_at(self, step: int, progress: float) -> float:
        progress = min(progress, 1 - self.average)
        if (peak := self.one_cycle) is not None:
            floor = 1 / 25 if progress < peak else 0
            away = 1 - progress / peak if progress < peak else (progress - peak) / (1 - peak)
            return self.rate * (floor + (1 - floor) * (1 + math.cos(math.pi * away)) / 2)
        warmth = min((step + 1) / max(self.warmup_steps, 1), 1)
        return self.rate * warmth * (min((1 - progress) / self.decay, 1) if self.decay else 1)


@dataclass(frozen=True)
class Recipe:
    schedule: Schedule
    model: NewModel | None = None
    start: str | None = None  # a model or a checkpoint; with neither, the bundled model
    full_charset: bool = False  # add whichever characters of `FULL` the start lacks
    new_characters_rate: float | None = None  # the rate instead, if data.adapt adds characters
    data: Data = field(default_factory=Data)
    orders: int = 6  # of permutation language modelling; 1 is left to right alone
    seed: int = 0
    int8: bool = True  # how a CTC model, or a PARSeq on its trunk, is exported
    float16: bool = False  # how a recogniser's weights are stored, for further training
    workers: int | None = None  # that render for each process; by default, spare cores with a GPU
    checkpoint_minutes: float = 2
    validation_minutes: float = 8
    pairs: int = 300  # matched sets in each validation
    calibration_pairs: int = 6000  # and in choosing the default context; 0 keeps it

    def __post_init__(self) -> None:
        if min(self.workers or 0, self.pairs, self.calibration_pairs, self.orders - 1) < 0:
            raise ValueError("workers and pairs can't be negative, and orders must be positive")
        if self.new_characters_rate is not None and not 0 < self.new_characters_rate < math.inf:
            raise ValueError("new_characters_rate must be positive")

    def with_data(self, **given: Any) -> "Recipe":
        """Replace those settings of `data` that are not given as None."""
        changes = {name: value for name, value in given.items() if value is not None}
        try:
            return replace(self, data=replace(self.data, **changes))
        except ValueError as error:
            raise OptionError(str(error)) from None

    def starting_from(self, model: str, folder: Path = Path()) -> "Recipe":
        return replace(self, start=as_start(model, folder))

    def save(self, run: Path) -> None:
        """Keep it with its run, so that resuming needs no other argument."""
        write_atomically(run / RECIPE, self.to_json().encode())

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2, default=lambda path: str(path.resolve()))

    @classmethod
    def saved_in(cls, run: Path) -> "Recipe | None":
        return _parse(run / RECIPE, json.loads) if (run / RECIPE).is_file() else None

    def for_new_characters(self) -> "Recipe":
        rate = self.new_characters_rate or self.schedule.rate
        return replace(self, schedule=replace(self.schedule, rate=rate))

    def lasting(self, minutes: float) -> "Recipe":
        try:
            return replace(
                self, schedule=replace(self.schedule, minutes=minutes, samples=None, epochs=None)
            )
        except ValueError:
            raise OptionError(f"minutes must be a positive number, not {minutes}") from None


def as_start(model: str, folder: Path = Path()) -> str:
    """Make a model's path absolute, so that its run resumes from any working directory."""
    if model in RECOGNISERS or names_bundled(model, folder):
        return model
    return str((folder / Path(model).expanduser()).resolve())


def for_every_dataset(leaves_out: str | Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Turn names, which a string separates by commas, into a recipe's `data.leaves_out`."""
    names = leaves_out.split(",") if isinstance(leaves_out, str) else leaves_out
    try:
        omissions = parse_omissions(filter(None, names))
    except ValueError as error:
        raise OptionError(str(error)) from None
    return {"*": tuple(omissions)} if omissions else {}


def load_recipe(name: str | Path) -> Recipe:
    """Load a TOML file, or a built-in recipe by its name. Its paths are relative to it."""
    return _parse(built_in_or_file(name, _BUILT_IN, "recipe"), tomllib.loads)


def _parse(path: Path, loads: Callable[[str], Any], heirs: tuple[Path, ...] = ()) -> Recipe:
    """`heirs` are the recipes that extend this one."""
    try:
        values = loads(path.read_text("utf-8-sig"))
        if "extends" in values:
            base = _base_of(path, values.pop("extends"), (*heirs, path.resolve()))
            values = _merged(json.loads(base.to_json()), values)
        recipe = settings.parse(Recipe, values, folder=path.parent)
        if (model := recipe.model) and model.trunk:
            recipe = replace(recipe, model=replace(model, trunk=as_start(model.trunk, path.parent)))
        return recipe.starting_from(recipe.start, path.parent) if recipe.start else recipe
    except ValueError as error:
        raise OptionError(f"{path}: {error}") from None


def _base_of(path: Path, name: object, heirs: tuple[Path, ...]) -> Recipe:
    if not isinstance(name, str):
        raise ValueError(f"extends takes the name or the path of one recipe, not {name!r}")
    base = built_in_or_file(name, _BUILT_IN, "recipe", path.parent)
    if base.resolve() in heirs:
        raise ValueError(f"extends {name}, which leads back to it")
    return _parse(base, tomllib.loads, heirs)


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Merge tables key by key. A schedule's limits go together: one that is given replaces all."""
    if own.keys() & _LIMITS:
        base = {key: value for key, value in base.items() if key not in _LIMITS}
    shared = (k for k in own if isinstance(own[k], dict) and isinstance(base.get(k), dict))
    return base | own | {key: _merged(base[key], own[key]) for key in shared}


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value}")

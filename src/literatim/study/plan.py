"""Plan files: which models are trained, on which mixtures, and what they are tested on."""

import hashlib
import json
import re
import tomllib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from literatim._util import settings
from literatim._util.files import built_in_or_file
from literatim.errors import OptionError
from literatim.nets.architectures import build_network
from literatim.training.recipe import Recipe

LS, RS = 0.0, 1.0  # as shares of random strings
GROUPS = ("rows", "seeds", "presets")
_BUILT_IN = Path(__file__).with_name("plans")


@dataclass(frozen=True)
class Sets:
    split: Path | None = None  # the test set that the vocabulary divides: IIIT5K in the paper
    tests: tuple[Path, ...] = ()  # their labels are in the vocabulary, unless `words` is given
    more_labels: tuple[Path, ...] = ()  # sets that only add their labels to it
    words: Path | None = None
    codes: Path | None = None  # real strings that are no words


@dataclass(frozen=True)
class Deal:
    """In place of a split: the tests' words are dealt into a vocabulary and a control."""

    images_per_word: tuple[int, ...]  # each gives a vocabulary its size
    curve: tuple[str, ...]  # the models that train on LS at every size
    gap: float  # the rest train at the size where the first of those has the gap nearest to this
    rendered_pairs: int = 0  # of test crops: a vocabulary word and its control
    replication: int | None = None  # a size at which every row also trains on LS

    def __post_init__(self) -> None:
        if self.replication not in (None, *self.images_per_word):
            raise ValueError("a deal's replication is one of its images_per_word")
        if not self.curve or min(self.images_per_word, default=0) < 1 or self.rendered_pairs < 0:
            raise ValueError("a deal needs a model in curve, and counts that are positive")


@dataclass(frozen=True)
class Entry:
    name: str
    architecture: dict[str, Any]  # in place of those settings of the recipe's
    group: str = "rows"
    mixed: tuple[float, ...] = ()  # ratios to train on, beside LS and RS
    seed: int = 0
    orders: int = 6

    def __post_init__(self) -> None:
        if self.group not in GROUPS:
            raise ValueError(f"a model's group is one of {', '.join(GROUPS)}, not {self.group!r}")
        if not all(0 < ratio < 1 for ratio in self.mixed):
            raise ValueError(f"{self.name}: mixed ratios lie between 0 and 1")

    @property
    def ratios(self) -> list[float]:
        return sorted({LS, RS, *self.mixed})


@dataclass(frozen=True)
class Run:
    model: str
    recipe: Recipe
    images_per_word: int | None = None  # where the vocabulary is dealt

    @property
    def name(self) -> str:
        return run_name(self.model, self.recipe.data.random_ratio, self.images_per_word)

    def fingerprint(self, inputs: str) -> str:
        """Hash all that decides its result. `inputs` stands for what the paths hold."""
        recipe = self.recipe
        parts = (
            recipe.model,
            recipe.schedule,
            recipe.data.random_ratio,
            recipe.seed,
            recipe.orders,
        )
        text = json.dumps([parts, inputs], default=_as_first_hashed, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:10]

    def folder(self, out: Path, inputs: str) -> Path:
        readable = re.sub(r"[^a-z0-9]+", "-", self.name.lower()).strip("-")
        return out / f"{readable[:80]}-{self.fingerprint(inputs)}"


def _as_first_hashed(settings: Any) -> dict[str, Any]:
    """Leave out the unused keys that later releases added, so that stored runs stay known."""
    return {k: v for k, v in asdict(settings).items() if v or k not in ("trunk", "freeze_trunk")}


def run_name(model: str, ratio: float, images_per_word: int | None = None) -> str:
    name = f"{model} on " + {LS: "LS", RS: "RS"}.get(ratio, f"MS({ratio:g})")
    return f"{name}, {images_per_word} images a word" if images_per_word else name


@dataclass(frozen=True)
class Plan:
    sets: Sets
    recipe: Recipe
    models: tuple[Entry, ...]
    deal: Deal | None = None

    def __post_init__(self) -> None:
        recipe = self.recipe
        if not recipe.model or recipe.start or recipe.data.real:
            raise ValueError("a study trains new networks on rendered crops: give recipe.model")
        if recipe.schedule.minutes or not recipe.schedule.samples:
            raise ValueError("runs must be equally long: give schedule.samples, and no minutes")
        if not self.models or len({entry.name for entry in self.models}) < len(self.models):
            raise ValueError("a plan needs models, each with a name of its own")
        if not (self.deal or self.sets.split):
            raise ValueError("a plan needs sets.split, or a deal")
        if self.deal and (self.sets.split or self.sets.words or self.sets.more_labels):
            raise ValueError("a deal leaves no room for sets.split, words or more_labels")
        curve = self.deal.curve if self.deal else ()
        if unknown := set(curve) - {entry.name for entry in self.models}:
            raise ValueError(f"deal.curve names {min(unknown)!r}, which is not among the models")

    def runs(self, images_per_word: int | None = None) -> list[Run]:
        base, model = self.recipe, self.recipe.model
        assert model
        return [
            Run(
                entry.name,
                replace(
                    base,
                    model=replace(model, architecture=model.architecture | entry.architecture),
                    data=replace(base.data, random_ratio=ratio),
                    seed=entry.seed,
                    orders=entry.orders,
                    int8=False,
                ),
                images_per_word,
            )
            for entry in self.models
            for ratio in entry.ratios
        ]


def load_plan(name: str, data: Path) -> Plan:
    """Load a TOML file, or a built-in plan by its name. Its paths start at `data`."""
    path = built_in_or_file(name, _BUILT_IN, "plan")
    where = str(path)
    try:
        plan = settings.parse(Plan, tomllib.loads(path.read_text("utf-8-sig")), folder=data)
        for run in plan.runs():  # an impossible network is refused now, and not after hours
            where, model = f"{path}: {run.name}", run.recipe.model
            assert model
            with torch.device("meta"):
                build_network(model.architecture, model.preprocessing, 1)
    except ValueError as error:
        raise OptionError(f"{where}: {error}") from None
    return plan

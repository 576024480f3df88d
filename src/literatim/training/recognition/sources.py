"""Loads all that a run reads: the real crops, and what the renderer draws from."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from literatim.data.dataset import (
    Role,
    paths_called,
    require_datasets,
    with_omissions,
    without_repeats,
)
from literatim.data.holdout import ENOUGH, Part, is_held_out
from literatim.data.layouts import find_all
from literatim.errors import DataError
from literatim.models.config import ModelConfig
from literatim.synth.crops.renderer import Materials, OwnRenderer, Plates
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.languages import Languages, load_languages
from literatim.synth.strings.own import ListedWords, Lookalikes, OwnStrings, PatternStrings
from literatim.synth.strings.study import StudyStrings
from literatim.synth.strings.words import Words
from literatim.text.charset import Charset
from literatim.text.word_lists import clean_words, gather_words
from literatim.training.recipe import Data
from literatim.training.recognition.label_check import unrefuted
from literatim.training.recognition.real import RealCrop, RealCrops, load_real

_RENDERED_HELD_OUT = 200
_MANY_WORDS = 200  # a shorter list has none to spare for validation


@dataclass(frozen=True)
class Own:
    """The user's kind of text, and the fonts for it."""

    strings: tuple[OwnStrings, ...]
    materials: Materials
    plates: Plates = Plates.AS_WRITTEN


@dataclass(frozen=True)
class Sources:
    materials: Materials
    unseen_fonts: Fonts
    real: RealCrops
    own: Own | None = None
    rendered: tuple[RealCrop, ...] = ()  # held out, where there are no real crops

    @property
    def characters(self) -> set[str]:
        return self.real.characters.union(
            *(s.characters for s in (self.own.strings if self.own else ()))
        )

    def held_out(self, *parts: Part) -> list[RealCrop]:
        """A bounded sample of those parts, or the rendered crops that stand in for them."""
        stored = map(self.real.judging, parts)
        real = [crop for crops in stored for crop in crops[:: len(crops) // (ENOUGH + 1) + 1]]
        return real if self.real or Part.VALIDATION not in parts else list(self.rendered)

    def all_held_out(self, part: Part) -> list[RealCrop]:
        """As `held_out`, but with the loosely labelled crops too, and twice as many."""
        crops = self.real.parts[part]
        return list(crops[:: len(crops) // (2 * ENOUGH + 1) + 1]) or self.held_out(part)

    def describe(self) -> list[str]:
        lines = [*self.real.describe(), self.materials.fonts.describe()]
        if self.own and self.own.materials is not self.materials:
            lines.append(f"your own {self.own.materials.fonts.describe()}")
        fonts = (self.own.materials if self.own else self.materials).fonts
        if lacking := "".join(sorted(self.characters - fonts.characters)):
            lines.append(f"no font has {lacking!r}, so none is rendered; --fonts can add some")
        return lines


def real_crops(data: Data, config: ModelConfig) -> RealCrops:
    """Load the recipe's datasets, each in the role that its name gives it."""
    datasets = with_omissions(find_all(data.real, data.labels_in_names), data.omissions)
    if not data.optional_datasets:
        for key in ("leaves_out", "gentle", "check_labels"):
            require_datasets(datasets, getattr(data, key), f"data.{key}")
    if datasets and all(dataset.role is Role.TEST for dataset in datasets):
        raise DataError(
            f"{datasets[0].path} is named as a test set, which is never trained on; "
            "rename it if it is none"
        )
    # An image that is listed twice stays in the part that protects it most.
    order = (Role.TEST, Role.VALIDATION, Role.TRAINING)
    distinct = without_repeats(sorted(datasets, key=lambda dataset: order.index(dataset.role)))
    test, validation, training = (
        itertools.chain.from_iterable([each for each in distinct if each.role is role])
        for role in order
    )
    doubted = paths_called(datasets, data.check_labels)
    refuted: Counter[Path] = Counter()
    real = load_real(unrefuted(training, doubted, refuted), config, data.adapt, validation, test)
    real.datasets, real.refuted = datasets, refuted
    real.gentle = paths_called(datasets, data.gentle)
    return real


def load_sources(
    data: Data, config: ModelConfig, words: Words | None = None, languages: Languages | None = None
) -> Sources:
    """Load all that a run reads. `words` and `languages` stand in for wordfreq's."""
    real = real_crops(data, config)
    general = Materials(
        Fonts.for_training(data.fonts),
        words or Words.western(),
        Textures(data.backgrounds),
        languages or (load_languages() if data.rare_share else {}),
    )
    if data.vocabulary:
        entries = clean_words(gather_words(data.vocabulary, "vocabulary"), "vocabulary")
        only = Own((StudyStrings(entries, data.random_ratio),), general, Plates.NEVER)
        return Sources(general, Fonts.held_out(data.fonts), real, only, _held_out(only))
    if not (data.pattern is not None or data.words or data.lookalikes):
        return Sources(general, Fonts.held_out(data.fonts), real)
    special = general
    if data.fonts:  # they are for the user's text; all else needs variety, or it is forgotten
        special = replace(general, fonts=Fonts.of_user(data.fonts))
        general = replace(general, fonts=Fonts.for_training())
    strings, unseen = _own_strings(data, real, Charset(config.charset), special.fonts)
    rendered = _held_out(Own(unseen, special)) if unseen else ()
    if not strings and data.fonts:  # with no text of the user's own, their fonts draw the rest
        general = special
    written = "".join(real.characters.union(*(each.characters for each in strings)))
    bare = data.lookalikes and bool(real) and written.isalnum() and written.isupper()
    own = Own(strings, special, Plates.BARE if bare else Plates.AS_WRITTEN) if strings else None
    return Sources(general, Fonts.held_out(), real, own, rendered)


def _held_out(own: Own) -> tuple[RealCrop, ...]:
    crops = iter(OwnRenderer(own.materials, own.strings, "held out", plates=own.plates).draw, None)
    return tuple(RealCrop(c.pixels, c.text) for c in itertools.islice(crops, _RENDERED_HELD_OUT))


def _own_strings(
    data: Data, real: RealCrops, charset: Charset, fonts: Fonts
) -> tuple[tuple[OwnStrings, ...], tuple[OwnStrings, ...]]:
    """Build the user's own strings: those to train on, and those to validate on."""
    trained: list[OwnStrings] = []
    unseen: list[OwnStrings] = []
    if data.pattern is not None:
        trained.append(PatternStrings(data.pattern, charset))
        unseen.append(trained[0])
    if data.words:
        entries = clean_words(gather_words(data.words, "words"), "word list")
        spared = set(filter(is_held_out, entries)) if len(entries) >= _MANY_WORDS else set()
        trained.append(ListedWords(entry for entry in entries if entry not in spared))
        unseen.append(ListedWords(sorted(spared) or entries))
    if data.lookalikes:
        crops, drawable = real.parts[Part.TRAINING], fonts.characters
        labels = (crop.label for crop in crops[:: len(crops) // ENOUGH + 1])
        if models := [label for label in labels if label and drawable.issuperset(label)]:
            trained.append(Lookalikes(models))
    return tuple(trained), tuple(unseen)

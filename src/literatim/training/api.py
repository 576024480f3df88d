"""`literatim.train`"""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from literatim._util.files import AnyPath, as_paths, optional_path
from literatim.errors import OptionError
from literatim.training.recipe import Recipe, as_start, for_every_dataset, load_recipe
from literatim.training.run import Training, run_recipe
from literatim.training.start import load_start


def train(
    data: AnyPath | Iterable[AnyPath] = (),
    *,
    out: AnyPath,
    minutes: float | None = None,
    recipe: AnyPath | None = None,
    resume: bool = False,
    from_: AnyPath | None = None,
    pattern: str | None = None,
    words: AnyPath | None = None,
    fonts: AnyPath | None = None,
    backgrounds: AnyPath | None = None,
    bundle: AnyPath | None = None,
    labels_in_names: bool = False,
    leaves_out: str | Iterable[str] = (),
) -> Training:
    """Train a model: the bundled one further, unless a recipe says otherwise.

    Args:
        data: Labelled crops, in any layout.
        out: The folder for checkpoints, and at last the model.
        minutes: The length of the whole run.
        recipe: A TOML file, or the name of a built-in recipe.
        resume: Go on with the run in `out`.
        from_: The model or checkpoint to start from.
        pattern: Also render texts that match this regular expression.
        words: Also render the words of this file.
        fonts: A folder of fonts, in place of the installed ones.
        backgrounds: A folder of photos with no text.
        bundle: Take fonts, words and backgrounds from this file of `literatim pack`, and
            real crops too unless `data` is given.
        labels_in_names: Take labels from the images' names.
        leaves_out: What the labels leave out, such as "case".

    Raises:
        LiteratimError: The data, the recipe or the model can't be used, or the run failed.
    """
    real, folder = as_paths(data), Path(out)
    if bundle and (fonts or backgrounds):
        raise OptionError("a bundle holds a run's fonts and backgrounds: give no others")
    saved = Recipe.saved_in(folder) if resume else None
    if not (recipe or saved or real or bundle or fonts or pattern or words):
        raise OptionError("nothing to learn from: give DATA, --pattern, --words or --recipe")
    start = as_start(os.fspath(from_)) if from_ else None
    usual = load_start(start).config.capabilities.fine_tuning
    plan = load_recipe(os.fspath(recipe)) if recipe else saved or load_recipe(usual)
    plan = plan.with_data(
        real=tuple(real) or None,
        fonts=optional_path(fonts),
        backgrounds=optional_path(backgrounds),
        bundle=optional_path(bundle),
        pattern=pattern,
        words=optional_path(words),
        labels_in_names=labels_in_names or None,
        leaves_out=for_every_dataset(leaves_out) or None,
    )
    if saved and saved.schedule.rate == saved.new_characters_rate:  # the run added characters
        plan = plan.for_new_characters()
    if start:
        plan = replace(plan, start=start)
    if minutes is not None:
        plan = plan.lasting(minutes)
    return run_recipe(plan, folder, resume)

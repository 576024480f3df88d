"""The files that a study keeps in its folder, for its runs to train on and be tested on."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from literatim._util.output import clear_partial_files, write_atomically
from literatim.data.writers import write_dataset
from literatim.study.deal import render_pairs
from literatim.study.design import Design
from literatim.study.plan import Run
from literatim.study.stored_crops import is_worth_storing
from literatim.study.trial import Trial
from literatim.synth.crops.renderer import Materials
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words


class Workspace:
    def __init__(self, out: Path, design: Design) -> None:
        self._out, self._design = out, design
        clear_partial_files(out)

    def prepare(self, run: Run, later: Iterable[Run]) -> Trial:
        """Write what a run needs. Its training crops are stored if a later run shares them."""
        benchmark, data = self._design.benchmarks[run.images_per_word], run.recipe.data
        words = self._out / f"vocabulary-{benchmark.fingerprint[:10]}.txt"
        if not words.exists():
            write_atomically(words, "\n".join(benchmark.vocabulary.words).encode())
        rendered = self._out / f"rendered-{benchmark.fingerprint[:10]}.parquet"
        if benchmark.to_render and not rendered.exists():
            fonts, textures = Fonts.held_out(data.fonts), Textures(data.backgrounds)
            materials = Materials(fonts, Words.western(), textures)
            write_dataset(rendered, render_pairs(benchmark.to_render, materials))
        crops = self._training_crops(run)
        is_shared = crops.exists() or crops in map(self._training_crops, later)
        return Trial(
            replace(run, recipe=run.recipe.with_data(vocabulary=words)),
            run.folder(self._out, benchmark.fingerprint),
            benchmark,
            rendered if benchmark.to_render else None,
            crops if is_shared and is_worth_storing(run.recipe) else None,
        )

    def release(self, run: Run, later: Iterable[Run]) -> None:
        """Delete a finished run's training crops, unless a later run shares them."""
        if (crops := self._training_crops(run)) not in map(self._training_crops, later):
            crops.unlink(missing_ok=True)

    def _training_crops(self, run: Run) -> Path:
        assert run.recipe.model
        any_network = replace(run.recipe.model, architecture={})
        alike = replace(run, recipe=replace(run.recipe, model=any_network, orders=1))
        inputs = self._design.benchmarks[run.images_per_word].fingerprint
        return self._out / f"crops-{alike.fingerprint(inputs)}.npy"

"""What context gains and costs on matched sets, beside RapidOCR. Draws docs/figures/context.svg."""

import typer
from matplotlib import pyplot as plt

from benchmarks.common import FIGURES, print_table
from benchmarks.rivals import PPOCR, Rapid
from literatim import Reader
from literatim.metrics.reliance import Reliance, measure_reliance
from literatim.models.config import BUNDLED
from literatim.synth.crops.pairs import matched_sets
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words
from literatim.training.calibration.lm_weight import judging_sets
from literatim.training.calibration.observations import Observer

_SEED = 2  # validation draws seed 0, and the default context is chosen on seed 1
_CLEAR_SETS = 500


def main(count: int = 1500) -> None:
    fonts, words, reader, model = (
        Fonts.held_out(),
        Words.western(),
        Reader(second_model=PPOCR),
        Observer.of(BUNDLED),
    )
    default = model.recogniser.config.context.default
    severity, sets = judging_sets(model, fonts, words, count, _SEED)
    written, images = [each.strings for each in sets], [i for each in sets for i in each.images]
    print(f"{count:,} sets of seed {_SEED}, at severity {severity:.2f}; {fonts.describe()}\n")
    ours = {
        context: measure_reliance(
            written, [r.text for r in reader.read_all(images, context=context)]
        )
        for context in sorted({0, default, 0.75, 1})
    }
    rapid = measure_reliance(written, Rapid().read(images))
    rows = {f"context {c}" + " (default)" * (c == default): each for c, each in ours.items()}

    clear = list(matched_sets(fonts, words, _CLEAR_SETS, _SEED, severity=0))
    texts = [r.text for r in reader.read_all(i for each in clear for i in each.images)]
    best = [r.text for r in reader.read_all(images, effort="best")]
    rows |= {
        "`best`, default": measure_reliance(written, best),
        "RapidOCR": rapid,
        f"default, on {_CLEAR_SETS:,} clear sets": measure_reliance(
            [c.strings for c in clear], texts
        ),
    }
    print_table(
        ["reader", "words", "near misses", "random strings", "gap", "autocorrected"],
        (
            [name, r.words, r.near_misses, r.random, r.gap, f"{r.autocorrected:.2f}"]
            for name, r in rows.items()
        ),
    )
    _plot(ours, default, rapid)


def _plot(ours: dict[float, Reliance], default: float, rapid: Reliance) -> None:
    plt.rcParams.update({"svg.hashsalt": "literatim", "svg.fonttype": "none"})
    figure, axes = plt.subplots(figsize=(6.8, 3.6), layout="constrained")
    for key, colour in (("words", "#1769aa"), ("near_misses", "#c8500a")):
        values = [getattr(each, key) for each in ours.values()]
        axes.plot(list(ours), values, "o-", color=colour, markersize=4, label=key.replace("_", " "))
        axes.plot([1.2], [getattr(rapid, key)], "D", color=colour)
    axes.axvline(default, color="grey", linestyle=":", label="default context")
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1, 1.2], ["0", "0.25", "0.5", "0.75", "1", "RapidOCR"])
    axes.set(xlabel="context", ylabel="read as written (%)", xlim=(-0.04, 1.3))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(FIGURES / "context.svg", metadata={"Date": None})


if __name__ == "__main__":
    typer.run(main)

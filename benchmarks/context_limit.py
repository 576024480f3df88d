"""How often RapidOCR autocorrects on the matched sets that the default context is chosen on."""

from pathlib import Path

import typer

from benchmarks.common import folded_right
from benchmarks.rivals import Rapid
from literatim.models.config import BUNDLED
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words
from literatim.training.calibration.lm_weight import MAX_AUTOCORRECTED, judging_sets
from literatim.training.calibration.observations import Observer


def main(model: Path = BUNDLED, count: int = 6000) -> None:
    """A better model is judged on harder sets, where RapidOCR autocorrects more."""
    severity, sets = judging_sets(Observer.of(model), Fonts.held_out(), Words.western(), count)
    read = Rapid().read([each.images.near_miss for each in sets])
    rate = 100 * sum(map(folded_right, (s.strings.word for s in sets), read)) / count
    print(f"at severity {severity:.2f}, RapidOCR autocorrects {rate:.2f}% of {count:,} near misses")
    print(f"MAX_AUTOCORRECTED is {MAX_AUTOCORRECTED}")


if __name__ == "__main__":
    typer.run(main)

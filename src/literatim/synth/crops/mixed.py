"""Mixes plain, hard and rare crops."""

import random

from literatim.synth.crops.hard import HardRenderer
from literatim.synth.crops.printed import PrintRenderer
from literatim.synth.crops.rare import RareRenderer
from literatim.synth.crops.renderer import MAX_LENGTH, Materials, Plates, RenderedCrop, Renderer
from literatim.text.charset import FULL, Charset

_LONGEST_HARD = 16  # characters; a long line costs as much to train on as three words
_PRINTED = 0.55  # of the rare crops: pieces of pages, with the marks of documents


class MixedRenderer(Renderer):
    """Draws `rare_share` of its crops rare, and `hard_share` of the others hard.

    The rest are those of a plain `Renderer`.
    """

    def __init__(
        self,
        materials: Materials,
        seed: int | str,
        random_ratio: float,
        hard_share: float,
        charset: Charset | None = None,
        max_length: int = MAX_LENGTH,
        plates: Plates = Plates.AS_WRITTEN,
        rare_share: float = 0.0,
    ) -> None:
        super().__init__(materials, seed, random_ratio, charset, max_length, plates)
        longest = min(max_length, _LONGEST_HARD)
        self._hard = HardRenderer(materials, f"{seed}/hard", random_ratio, charset, longest, plates)
        self._rare = RareRenderer(
            materials, f"{seed}/rare", random_ratio, charset or Charset(FULL), max_length
        )
        self._printed = PrintRenderer(
            materials, f"{seed}/print", random_ratio, charset or Charset(FULL), max_length
        )
        self._hard_share, self._rare_share = hard_share, rare_share
        self._chooser = random.Random(f"{seed}/share")

    def draw(self) -> RenderedCrop:
        if self._rare_share and self._chooser.random() < self._rare_share:
            return (self._printed if self._chooser.random() < _PRINTED else self._rare).draw()
        return self._hard.draw() if self._chooser.random() < self._hard_share else super().draw()

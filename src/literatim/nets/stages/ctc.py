"""Prediction by CTC: each frame is a character or a blank."""

from torch import Tensor, nn

from literatim.models.config import Decoding
from literatim.nets.network import Network
from literatim.nets.stages.trunk import Columns, TrunkSettings


class Ctc(Network):
    decoding, objective = Decoding("ctc"), "ctc"

    def __init__(self, settings: TrunkSettings, size: tuple[int, int], classes: int) -> None:
        super().__init__()
        self.trunk = Columns(settings, size, placed=False)
        self.head = nn.Linear(settings.hidden, classes)

    def forward(self, pixels: Tensor) -> Tensor:
        """Logits (batch, 1, frames, classes): one row of text."""
        return self.head(self.trunk(pixels)).float()[:, None]

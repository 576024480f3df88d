"""Prediction by segmentation, after CA-FCN (Liao et al., 2019): each pixel is classed alone."""

from torch import Tensor, nn

from literatim.models.config import Decoding
from literatim.nets.layers import conv
from literatim.nets.network import Network
from literatim.nets.stages.trunk import MAX_LENGTH, Maps, TrunkSettings


class Segmentation(Network):
    """Classifies each pixel, as CA-FCN does. Class 0 is the background."""

    decoding, objective = Decoding("segmentation", MAX_LENGTH), "segmentation"

    def __init__(self, settings: TrunkSettings, size: tuple[int, int], classes: int) -> None:
        super().__init__()
        if settings.context == "blstm":
            raise ValueError(
                "segmentation needs a map of two dimensions, and a BLSTM gives a sequence; "
                "use context 'ppm' or 'none'"
            )
        if settings.transformation != "none":
            raise ValueError(
                "segmentation learns from the characters' boxes, which a spline would move "
                "the image away from; use transformation 'none'"
            )
        self.trunk = Maps(settings, size)
        channels, width = self.trunk.channels, settings.hidden // 2
        self.gate = nn.Sequential(conv(channels, width // 4, 1), nn.Conv2d(width // 4, 1, 3, 1, 1))
        # Twice the columns, so that a gap fits between two narrow letters.
        self.upsample, self.width = conv(channels, 2 * width, 1), width
        self.head = nn.Linear(width, classes)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (batch, rows, columns, classes), and the gate's at half the columns."""
        maps = self.trunk(pixels)
        gate = self.gate(maps)
        pairs = self.upsample(maps * (1 + gate.sigmoid())).permute(0, 2, 3, 1)
        fine = pairs.reshape(pixels.shape[0], self.trunk.size[0], -1, self.width)
        return self.head(fine).float(), gate[:, 0].float()

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return (self(pixels)[0].softmax(3),)

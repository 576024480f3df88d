"""Two whole networks that learn from each other. They share no weights."""

from torch import Tensor

from literatim.nets.network import Network
from literatim.nets.stages.attention import Attention
from literatim.nets.stages.segmentation import Segmentation
from literatim.nets.stages.trunk import TrunkSettings


class Mutual(Network):
    """An attention and a segmentation network that teach each other. The first reads."""

    decoding, objective, outputs = Attention.decoding, "mutual", Attention.outputs

    def __init__(self, settings: TrunkSettings, size: tuple[int, int], classes: int) -> None:
        super().__init__()
        self.attention = Attention(settings, size, classes)
        self.segmentation = Segmentation(settings, size, classes)

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.attention.read(pixels)

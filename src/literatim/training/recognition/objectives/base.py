"""What the trainer asks of every objective."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from literatim.nets.network import Network
from literatim.recognition.greedy import GREEDY_DECODERS
from literatim.recognition.parseq.modes import END
from literatim.text.charset import Charset
from literatim.training.loop.task import Batch

IGNORED = -100


class Objective(nn.Module, ABC):
    needs_boxes = False  # which only rendered crops have
    takes_loose_labels = False

    def __init__(self, network: Network, charset: Charset, orders: int = 6) -> None:
        super().__init__()
        self.network, self.charset, self.orders = network, charset, orders

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the batch."""

    @torch.no_grad()
    def transcribe(self, pixels: Tensor) -> list[str]:
        """Decode greedily, with no language model."""
        spell = GREEDY_DECODERS[self.network.decoding.method]
        crops = zip(*(output.cpu().numpy() for output in self.network.read(pixels)), strict=True)
        return [self.charset.decode(token.class_id for token in spell(*crop)[0]) for crop in crops]

    def targets(self, texts: Sequence[str], length: int) -> Tensor:
        """Encode texts as (batch, length): their classes, the end, and then `IGNORED`."""
        rows = ([*self.charset.encode(text), END] for text in texts)
        return torch.tensor([row + [IGNORED] * (length - len(row)) for row in rows])

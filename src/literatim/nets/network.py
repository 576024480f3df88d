"""What the trainer and the exporter ask of every network."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from literatim.reading.config import Decoding


class Network(nn.Module, ABC):
    decoding: Decoding

    @abstractmethod
    def copy_classes(self, name: str, old: Tensor, new: Tensor) -> None:
        """Fill the known classes' part of a parameter that grew with the charset."""

"""What the trainer and the exporter ask of every network."""

from torch import Tensor, nn

from literatim.models.config import Decoding


class Network(nn.Module):
    decoding: Decoding
    objective: str  # its name in the trainer's table
    outputs: tuple[str, ...] = ("probabilities",)  # of `read`

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """What the graph for reading returns. The first has the classes on its last axis."""
        return (self(pixels).softmax(-1),)

    def by_class(self, parameter: Tensor) -> Tensor:
        """View a parameter that grows with the charset with its classes on the first axis."""
        return parameter

    def copy_classes(self, name: str, old: Tensor, new: Tensor) -> None:
        """Fill the known classes' part of such a parameter."""
        self.by_class(new)[: len(self.by_class(old))] = self.by_class(old)

"""What the trainer and the exporter ask of every network."""

from collections.abc import Mapping
from typing import Any, Self

from torch import Tensor, nn

from literatim._util import settings
from literatim.models.config import Decoding


class Network(nn.Module):
    decoding: Decoding
    objective: str  # its name in the trainer's table
    outputs: tuple[str, ...] = ("probabilities",)  # of `read`
    _is_frozen = False

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """What the graph for reading returns. The first has the classes on its last axis."""
        return (self(pixels).softmax(-1),)

    def for_export(self) -> "Network":
        """A network with the same outputs, which may be quicker as a graph and can't train."""
        return self

    def trunk_module(self) -> nn.Module:
        """The part that sees the image, which another network can start from."""
        return self

    def freeze_trunk(self) -> None:
        """Keep the trunk's weights, and the statistics of its batch norms, as they are."""
        trunk = self.trunk_module()
        trunk.requires_grad_(False)
        if trunk is self and (head := getattr(self, "head", None)):
            head.requires_grad_(True)
        self._is_frozen = True
        self.train(self.training)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self.trunk_module().children() if self._is_frozen else ():
            part.eval()
        return self

    def by_class(self, parameter: Tensor) -> Tensor:
        """View a parameter that grows with the charset with its classes on the first axis."""
        return parameter

    def copy_classes(self, name: str, old: Tensor, new: Tensor) -> None:
        """Fill the known classes' part of such a parameter."""
        self.by_class(new)[: len(self.by_class(old))] = self.by_class(old)


def choose(
    kinds: Mapping[str, tuple[Any, type]], table: Mapping[str, Any], where: str
) -> tuple[Any, Any]:
    """Return the class that the table's `name` picks from `kinds`, and its parsed settings."""
    options = dict(table)
    name = options.pop("name", None)
    if not isinstance(name, str) or name not in kinds:
        raise ValueError(f"{where}name is {name!r}; known: {', '.join(kinds)}")
    build, kind = kinds[name]
    return build, settings.parse(kind, options, where)

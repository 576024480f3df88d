"""The mean of a network's weights over the last steps of a run."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

_COUNT = "count"


class Average:
    def __init__(self, state: Mapping[str, Tensor], device: torch.device) -> None:
        self.state = {name: value.to(device) for name, value in state.items()}

    def add(self, network: nn.Module) -> None:
        count = self.state[_COUNT] = self.state.get(_COUNT, torch.tensor(0)) + 1
        for name, value in network.state_dict().items():
            if name in self.state and value.is_floating_point():
                self.state[name].lerp_(value, 1 / int(count))
            else:
                self.state[name] = value.clone()


def averaged_weights(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: value for name, value in state.items() if name != _COUNT}

"""Muon for the hidden matrices and AdamW for the rest, at one shared rate."""

import re
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

_OUTER = re.compile(r"\b(head|embedding|positions|letters)\b")
_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.7750, 2.0315)  # Jordan et al. 2024: steep at zero, so five steps suffice


def build_optimisers(
    network: nn.Module,
    weight_decay: float,
    precision: torch.dtype = torch.float32,
    muon: bool = True,
) -> list[Optimizer]:
    """Build Muon for the hidden matrices, and AdamW for the other parameters."""
    hidden: list[Tensor] = []
    others: list[Tensor] = []
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        is_matrix = parameter.ndim > 1 and parameter.shape[1] > 3
        (hidden if muon and is_matrix and not _OUTER.search(name) else others).append(parameter)
    groups = [
        {"params": [p for p in others if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in others if p.ndim <= 1], "weight_decay": 0.0},
    ]
    if not (muon and hidden):
        return [AdamW(groups)]
    return [Muon(hidden, weight_decay, precision), AdamW(groups, betas=(0.9, 0.98))]


class Muon(Optimizer):
    """SGD with momentum whose updates are orthogonalised (Jordan et al., 2024).

    Unlike PyTorch's, it takes convolution kernels, and needs no bfloat16, slow on most CPUs.
    """

    def __init__(
        self, parameters: Iterable[Tensor], weight_decay: float, precision: torch.dtype
    ) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})
        self._precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape: dict[torch.Size, list[Tensor]] = {}
            for parameter in group["params"]:
                by_shape.setdefault(parameter.shape, []).append(parameter)
            for alike in by_shape.values():
                steps = torch.stack([self._nesterov(p) for p in alike])
                updates = _orthogonalise(steps.to(self._precision))
                as_adam = 0.2 * max(updates.shape[1:]) ** 0.5  # the size of AdamW's update
                for parameter, update in zip(alike, updates, strict=True):
                    parameter.mul_(1 - group["lr"] * group["weight_decay"])
                    parameter.add_(update.reshape(parameter.shape), alpha=-group["lr"] * as_adam)

    def _nesterov(self, parameter: Tensor) -> Tensor:
        assert parameter.grad is not None
        gradient = parameter.grad.flatten(1)
        state = self.state[parameter]
        if not state:
            state["momentum"] = torch.zeros_like(gradient)
        return gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)


def _orthogonalise(matrices: Tensor) -> Tensor:  # (count, rows, columns)
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    a, b, c = _QUINTIC
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x

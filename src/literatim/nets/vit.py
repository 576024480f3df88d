"""A vision transformer without a class token: PARSeq's encoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_EPSILON = 1e-6


@dataclass(frozen=True)
class VitSettings:
    width: int = 384
    layers: int = 12
    heads: int = 6
    hidden: int = 1536
    patch: tuple[int, ...] = (4, 8)  # height, width

    def __post_init__(self) -> None:
        if len(self.patch) != 2 or min(*self.patch, self.width, self.hidden) < 1:
            raise ValueError("patch is a height and a width; they, width and hidden are positive")
        if self.heads < 1 or self.width % self.heads:
            raise ValueError("width must be a multiple of heads")


class Vit(nn.Module):
    def __init__(self, settings: VitSettings, size: tuple[int, int]) -> None:
        super().__init__()
        down, across = settings.patch
        self.width, self.rows = settings.width, size[0] // down
        self.patches = nn.Conv2d(3, self.width, (down, across), (down, across))
        self.positions = nn.Parameter(torch.empty(1, self.rows * (size[1] // across), self.width))
        self.layers = nn.Sequential(*(_Layer(settings) for _ in range(settings.layers)))
        self.norm = nn.LayerNorm(self.width, _EPSILON)
        nn.init.trunc_normal_(self.positions, std=0.02)
        self.layers.apply(initialise)

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 (batch, height, width, 3) to features (batch, rows * columns, width)."""
        planes = (pixels.permute(0, 3, 1, 2).float() / 255 - 0.5) / 0.5
        patches = self.patches(planes).flatten(2).transpose(1, 2)
        return self.norm(self.layers(patches + self.positions))


def initialise(module: nn.Module) -> None:
    if isinstance(module, nn.Linear | nn.Embedding):
        nn.init.trunc_normal_(module.weight, std=0.02)
    if isinstance(module, nn.Linear):
        nn.init.zeros_(module.bias)


class _Layer(nn.Module):
    def __init__(self, settings: VitSettings) -> None:
        super().__init__()
        width = self.width = settings.width
        self.heads = settings.heads
        self.attention_norm = nn.LayerNorm(width, _EPSILON)
        self.qkv = nn.Linear(width, 3 * width)
        self.attended = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width, _EPSILON)
        self.expand = nn.Linear(width, settings.hidden)
        self.reduce = nn.Linear(settings.hidden, width)

    def forward(self, patches: Tensor) -> Tensor:
        query, key, value = (
            part.reshape(part.shape[0], -1, self.heads, self.width // self.heads).transpose(1, 2)
            for part in self.qkv(self.attention_norm(patches)).split(self.width, dim=2)
        )
        mixed = F.scaled_dot_product_attention(query, key, value)
        patches = patches + self.attended(mixed.transpose(1, 2).flatten(2))
        return patches + self.reduce(F.gelu(self.expand(self.mlp_norm(patches))))

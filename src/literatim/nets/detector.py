"""The text detector: a small feature pyramid that marks the cores of lines (after DB)."""

import itertools
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import DETECTION, Decoding
from literatim.nets.layers import Residual, conv
from literatim.nets.network import Network


@dataclass(frozen=True)
class DetectorSettings:
    channels: tuple[int, int, int, int] = (32, 48, 80, 96)  # at strides 4 to 32
    blocks: tuple[int, int, int, int] = (1, 1, 2, 1)
    pyramid: int = 32


class DetectorNetwork(Network):
    decoding, objective, outputs = Decoding(DETECTION), DETECTION, ("maps",)

    def __init__(self, settings: DetectorSettings, _: Preprocessing, classes: int) -> None:
        super().__init__()
        self.features = _Pyramid(settings)
        self.head = nn.Conv2d(settings.pyramid, 2 * 4, 1)  # two maps, for four cells each
        nn.init.zeros_(self.head.weight)
        self.head.bias = nn.Parameter(torch.tensor((-2.0, 0.0)).repeat_interleave(4))

    def forward(self, pixels: Tensor) -> Tensor:
        """The core's logit and the log thickness: (batch, 2, height / 2, width / 2)."""
        # Nothing depends on the whole image, so that tiles agree at their seams.
        maps = self.features((pixels.float() / 64 - 2).permute(0, 3, 1, 2))
        return nn.functional.pixel_shuffle(self.head(maps).float(), 2)

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return (self(pixels),)


class _Pyramid(nn.Module):
    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        widths, pyramid = (settings.channels[0] // 2, *settings.channels), settings.pyramid
        self.stem = conv(3, widths[0], stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(conv(narrow, wide, stride=2), *(Residual(wide) for _ in range(blocks)))
            for (narrow, wide), blocks in zip(
                itertools.pairwise(widths), settings.blocks, strict=True
            )
        )
        self.laterals = nn.ModuleList(conv(width, pyramid, 1) for width in settings.channels)
        self.smoothers = nn.ModuleList(conv(pyramid, pyramid) for _ in settings.channels[1:])

    def forward(self, maps: Tensor) -> Tensor:
        maps, levels = self.stem(maps), []
        for stage, lateral in zip(self.stages, self.laterals, strict=True):
            maps = stage(maps)
            levels.append(lateral(maps))
        maps = levels.pop()
        for smoother in self.smoothers:
            maps = smoother(levels.pop() + nn.functional.interpolate(maps, scale_factor=2.0))
        return maps

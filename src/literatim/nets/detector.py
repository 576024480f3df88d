"""The text detector: a small feature pyramid that marks the cores of lines (after DB)."""

import copy
import itertools
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import DETECTION, Decoding
from literatim.nets.layers import Residual, conv
from literatim.nets.network import Network

_GREY, _SCALE = 128, 64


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
        return nn.functional.pixel_shuffle(self.head(self.features(pixels)).float(), 2)

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return (self(pixels),)

    def for_export(self) -> "DetectorNetwork":
        network = copy.deepcopy(self).eval()
        network.features.stem = _FoldedStem(network.features.stem)
        return network


class _Stem(nn.Sequential):
    def __init__(self, channels: int) -> None:
        super().__init__(*conv(3, channels, stride=2))

    def forward(self, pixels: Tensor) -> Tensor:
        return super().forward(((pixels.float() - _GREY) / _SCALE).permute(0, 3, 1, 2))


class _FoldedStem(nn.Module):
    """The same function as a trained stem, in half the time.

    ONNX Runtime's int8 convolution is slow on three channels, so four pixels in a row count as one
    of twelve, and give two outputs. The scaling of the pixels moves into the weights.
    """

    def __init__(self, stem: nn.Module) -> None:
        super().__init__()
        plain, norm, _ = stem.children()
        fused = fuse_conv_bn_eval(cast(nn.Conv2d, plain), cast(nn.BatchNorm2d, norm))
        assert fused.bias is not None
        weight, self._channels = fused.weight.detach() / _SCALE, fused.out_channels
        # Of eight pixels, the first output sees numbers 3 to 5, and the second 5 to 7.
        both = torch.cat([nn.functional.pad(weight, (left, 5 - left)) for left in (3, 5)])
        self.conv = nn.Conv2d(12, len(both), (3, 2), (2, 1))
        self.conv.weight.data = both.unflatten(3, (2, 4)).permute(0, 4, 1, 2, 3).flatten(1, 2)
        self.conv.bias = nn.Parameter((fused.bias - _GREY * weight.sum((1, 2, 3))).repeat(2))

    def forward(self, pixels: Tensor) -> Tensor:
        batch, height = pixels.shape[:2]
        fours = nn.functional.pad(pixels.reshape(batch, height, -1), (12, 0, 1, 0), value=_GREY)
        pairs = self.conv(fours.reshape(batch, height + 1, -1, 12).float().permute(0, 3, 1, 2))
        maps = pairs.relu().permute(0, 2, 3, 1).reshape(batch, height // 2, -1, self._channels)
        return maps.permute(0, 3, 1, 2)


class _Pyramid(nn.Module):
    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        widths, pyramid = (settings.channels[0] // 2, *settings.channels), settings.pyramid
        self.stem: nn.Module = _Stem(widths[0])
        self.stages = nn.ModuleList(
            nn.Sequential(conv(narrow, wide, stride=2), *(Residual(wide) for _ in range(blocks)))
            for (narrow, wide), blocks in zip(
                itertools.pairwise(widths), settings.blocks, strict=True
            )
        )
        self.laterals = nn.ModuleList(conv(width, pyramid, 1) for width in settings.channels)
        self.smoothers = nn.ModuleList(conv(pyramid, pyramid) for _ in settings.channels[1:])

    def forward(self, pixels: Tensor) -> Tensor:
        maps, levels = self.stem(pixels), []
        for stage, lateral in zip(self.stages, self.laterals, strict=True):
            maps = stage(maps)
            levels.append(lateral(maps))
        maps = levels.pop()
        for smoother in self.smoothers:
            maps = smoother(levels.pop() + nn.functional.interpolate(maps, scale_factor=2.0))
        return maps

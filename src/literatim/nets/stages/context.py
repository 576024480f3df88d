"""The context stage: what lets one place in the image know of the others."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from literatim.nets.layers import conv

_POOLED_SIZES = (1, 3, 4, 6)


class Blstm(nn.Module):
    """A residual bidirectional LSTM.

    Two layers, added to their input: a short run can't wait for them to learn to pass it on.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width // 2, 2, batch_first=True, bidirectional=True)

    def forward(self, frames: Tensor) -> Tensor:  # (batch, frames, width)
        return frames + self.lstm(frames)[0]


class PyramidPooling(nn.Module):
    """A pyramid pooling module, which doubles the channels with coarse views of the map."""

    def __init__(self, channels: int, size: tuple[int, int]) -> None:
        super().__init__()
        share = channels // len(_POOLED_SIZES)
        self.levels = nn.ModuleList(_Level(channels, share, size, n) for n in _POOLED_SIZES)

    def forward(self, maps: Tensor) -> Tensor:  # (batch, channels, rows, columns)
        return torch.cat((maps, *(level(maps) for level in self.levels)), 1)


class _Level(nn.Module):
    """One level of the pyramid.

    Pooling and upsampling are matrices here, because ONNX has no adaptive pooling.
    """

    pool: Tensor
    spread: Tensor

    def __init__(self, inputs: int, outputs: int, size: tuple[int, int], side: int) -> None:
        super().__init__()
        self.project, self.size, self.side = conv(inputs, outputs, 1), size, side
        fine, coarse = (torch.eye(h * w).reshape(1, -1, h, w) for h, w in (size, (side, side)))
        pool = F.adaptive_avg_pool2d(fine, side)
        spread = F.interpolate(coarse, size, mode="bilinear")
        self.register_buffer("pool", pool[0].flatten(1), persistent=False)
        self.register_buffer("spread", spread[0].flatten(1), persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        batch = maps.shape[0]
        pooled = (maps.flatten(2) @ self.pool).reshape(batch, -1, self.side, self.side)
        return (self.project(pooled).flatten(2) @ self.spread).reshape(batch, -1, *self.size)

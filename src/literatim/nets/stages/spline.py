"""The transformation stage: a thin-plate spline that learns to straighten the text."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from literatim.nets.layers import conv

_POINTS = 20  # half along the top edge, and half along the bottom
_SLOWNESS = 0.1  # at the full rate, the first steps would throw the text out of the picture


class ThinPlateSpline(nn.Module):
    """Rectifies a crop by a learnt thin-plate spline, which starts as the identity."""

    mixture: Tensor
    targets: Tensor

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.locate = nn.Sequential(
            conv(3, 16, 4, 2), conv(16, 32, 3, 2), conv(32, 64, 3, 2), conv(64, 16, 3, (1, 2))
        )
        self.head = nn.Linear(16 * (size[0] // 8) * (size[1] // 16), 2 * _POINTS)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        targets = _grid(2, _POINTS // 2)
        self.register_buffer("targets", targets.float(), persistent=False)
        self.register_buffer("mixture", _mixture(targets, _grid(*size)).float(), persistent=False)
        self.size = size

    def forward(self, images: Tensor) -> Tensor:  # (batch, 3, height, width)
        shifts = self.head(self.locate(images).flatten(1)).reshape(-1, _POINTS, 2)
        with torch.autocast(images.device.type, enabled=False):  # bfloat16 is coarser than a pixel
            return self.warp(images.float(), self.targets + _SLOWNESS * shifts.float())

    def warp(self, images: Tensor, points: Tensor) -> Tensor:
        """Bring `points`, (batch, 20, 2) from -1 to 1, onto the top and bottom edges."""
        sources = (self.mixture @ points).reshape(-1, *self.size, 2)
        return F.grid_sample(images, sources, padding_mode="border", align_corners=True)


def _grid(rows: int, columns: int) -> Tensor:
    ys, xs = (torch.linspace(-1, 1, count, dtype=torch.float64) for count in (rows, columns))
    return torch.cartesian_prod(ys, xs).flip(1)


def _mixture(targets: Tensor, pixels: Tensor) -> Tensor:
    """Compute how each pixel (pixels, points) follows each control point of the spline."""

    def basis(at: Tensor) -> Tensor:
        squared = (at[:, None] - targets).square().sum(2)
        return torch.cat((torch.xlogy(squared, squared), torch.ones_like(at[:, :1]), at), 1)

    at_targets = basis(targets)
    # The last three rows keep the bending part free of any affine one.
    system = torch.cat((at_targets, F.pad(at_targets[:, _POINTS:].T, (0, 3))))
    return (basis(pixels) @ torch.linalg.inv(system))[:, :_POINTS]

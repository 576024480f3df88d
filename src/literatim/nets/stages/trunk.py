"""The first three stages, joined: as a map for segmentation, or as frames for the others."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from literatim.nets.layers import standardise
from literatim.nets.stages.context import Blstm, PyramidPooling
from literatim.nets.stages.features import FEATURES
from literatim.nets.stages.spline import ThinPlateSpline

MAX_LENGTH = 25


@dataclass(frozen=True)
class TrunkSettings:
    transformation: str = "none"
    features: str = "small"
    context: str = "none"
    hidden: int = 512  # of a frame, of the BLSTM's two directions together, and of the GRU

    def __post_init__(self) -> None:
        require_choice("transformation", self.transformation, ("none", "tps"))
        require_choice("features", self.features, tuple(FEATURES))
        require_choice("context", self.context, ("none", "blstm", "ppm"))
        if self.hidden < 32 or self.hidden % 32:
            raise ValueError(f"hidden must be a multiple of 32, not {self.hidden}")


def require_choice(stage: str, name: str, known: tuple[str, ...]) -> None:
    if name not in known:
        raise ValueError(f"architecture.{stage} is {name!r}; known: {', '.join(known)}")


class Maps(nn.Module):
    def __init__(self, settings: TrunkSettings, size: tuple[int, int]) -> None:
        super().__init__()
        if size[0] % 16 or size[1] % 16:
            raise ValueError("the four stages need a height and a width in multiples of 16")
        build, self.channels = FEATURES[settings.features]
        self.size = (size[0] // 8, size[1] // 4)
        self.transform = ThinPlateSpline(size) if settings.transformation == "tps" else None
        self.features = build()
        self.context: nn.Module = nn.Identity()
        if settings.context == "ppm":
            self.context = PyramidPooling(self.channels, self.size)
            self.channels *= 2

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 (batch, height, width, 3) to (batch, channels, rows, columns)."""
        images = standardise(pixels)
        return self.context(self.features(self.transform(images) if self.transform else images))


class Columns(nn.Module):
    """Encodes a crop into frames. `placed` adds the positions that a decoder needs."""

    rows = 1

    def __init__(self, settings: TrunkSettings, size: tuple[int, int], placed: bool = True) -> None:
        super().__init__()
        self.maps = Maps(settings, size)
        (rows, self.columns), self.width = self.maps.size, settings.hidden
        self.project = nn.Sequential(
            nn.Linear(rows * self.maps.channels, self.width), nn.LayerNorm(self.width), nn.ReLU()
        )
        self.context = Blstm(self.width) if settings.context == "blstm" else nn.Identity()
        self.positions = nn.Parameter(_waves(self.columns, self.width)) if placed else None

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 (batch, height, width, 3) to (batch, frames, width)."""
        frames = self.context(self.project(self.maps(pixels).permute(0, 3, 2, 1).flatten(2)))
        return frames if self.positions is None else frames + self.positions


def _waves(count: int, width: int) -> Tensor:
    """Sinusoidal position embeddings.

    Smooth from the start, so that "a little further right" means the same everywhere.
    """
    turns = torch.linspace(0, 1, count)[:, None] * torch.randn(width) * count / 3
    return 0.7 * torch.sin(turns + 2 * torch.pi * torch.rand(width))

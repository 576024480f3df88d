"""PARSeq (Bautista and Atienza, 2022): an encoder under the two-stream decoder."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import Decoding
from literatim.nets.conv_attention import STRIDE, ConvAttentionSettings, Frames
from literatim.nets.counted_frames import CountedFrames, CountedSettings
from literatim.nets.network import Network, choose
from literatim.nets.stages.trunk import Columns, TrunkSettings
from literatim.nets.two_stream import KeysValues, TwoStreamDecoder, TwoStreamSettings
from literatim.nets.vit import Vit, VitSettings


def _preset(width: int) -> dict[str, Any]:
    return {
        "name": "parseq",
        "encoder": {"name": "vit", "width": width, "heads": width // 64, "hidden": 4 * width},
        "decoder": {"heads": width // 32, "hidden": 4 * width},
    }


PRESETS = {"parseq-s": _preset(384), "parseq-ti": _preset(192)}


@dataclass(frozen=True)
class ParseqSettings:
    encoder: dict[str, Any]
    decoder: TwoStreamSettings = field(default_factory=TwoStreamSettings)


class _PlacedFrames(nn.Module):
    """The default network's trunk, with position embeddings for an attention decoder."""

    def __init__(self, settings: ConvAttentionSettings, size: tuple[int, int]) -> None:
        super().__init__()
        self.width, self.rows = settings.width, 1
        self.frames = Frames(settings, size[0])
        self.positions = nn.Parameter(torch.randn(1, size[1] // STRIDE, self.width) * 0.3)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.frames.encode(pixels, self.positions)


# An encoder has a `width` and `rows`, and gives (batch, rows * columns, width).
_ENCODERS = {
    "vit": (Vit, VitSettings),
    "conv-attention": (_PlacedFrames, ConvAttentionSettings),
    "counted": (CountedFrames, CountedSettings),
    "stages": (Columns, TrunkSettings),
}


class Parseq(Network):
    objective = "permutation"

    def __init__(
        self, settings: ParseqSettings, preprocessing: Preprocessing, classes: int
    ) -> None:
        super().__init__()
        build, options = choose(_ENCODERS, settings.encoder, "architecture.encoder.")
        if not (preprocessing.fixed or build is CountedFrames):
            raise ValueError("PARSeq needs one input size: set preprocessing.fixed and one width")
        self.encoder = build(options, (preprocessing.height, preprocessing.widths[0]))
        self.decoder = TwoStreamDecoder(settings.decoder, self.encoder.width, classes)
        self.decoding = Decoding("parseq", settings.decoder.max_length)
        self.classes = classes

    def forward(self, pixels: Tensor) -> list[KeysValues]:
        return self.decoder.remember(self.encoder(pixels))

    def trunk_module(self) -> nn.Module:
        return getattr(self.encoder, "frames", self.encoder)

    def x_positions(self, attention: Tensor) -> Tensor:
        """Locate each query by its attention, from 0 at the left edge to 1 at the right."""
        rows = attention.reshape(attention.shape[0], attention.shape[1], self.encoder.rows, -1)
        weights = rows.sum(2) ** 4
        numbers = torch.ones_like(weights[0, 0]).cumsum(0)  # unlike `arange`, traced for any width
        centres = (numbers - 0.5) / numbers[-1]
        return (weights * centres).sum(2) / weights.sum(2)

    def copy_classes(self, name: str, old: Tensor, new: Tensor) -> None:
        special = 2 if "embedding" in name else 0  # [B] and [P] stay behind the classes
        kept = len(old) - special
        new[:kept], new[len(new) - special :] = old[:kept], old[kept:]

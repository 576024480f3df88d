"""PARSeq (Bautista and Atienza, 2022): an encoder under the two-stream decoder."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from literatim import settings as parsing
from literatim.imaging.load import Pixels
from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import Decoding
from literatim.nets.conv_attention import STRIDE, ConvAttentionSettings, Frames
from literatim.nets.network import Network
from literatim.nets.stages.trunk import Columns, TrunkSettings
from literatim.nets.two_stream import KeysValues, TwoStreamDecoder, TwoStreamSettings
from literatim.nets.vit import Vit, VitSettings
from literatim.recognition.parseq.modes import Answer, Question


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
    """The default network's trunk, told where each frame is: a decoder must find its way."""

    def __init__(self, settings: ConvAttentionSettings, size: tuple[int, int]) -> None:
        super().__init__()
        self.width, self.columns = settings.width, size[1] // STRIDE
        self.frames = Frames(settings, size[0])
        self.positions = nn.Parameter(torch.randn(1, self.columns, self.width) * 0.3)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.frames.encode(pixels, self.positions)


# An encoder has a `width` and `columns`, and gives (batch, rows * columns, width).
_ENCODERS = {
    "vit": (Vit, VitSettings),
    "conv-attention": (_PlacedFrames, ConvAttentionSettings),
    "stages": (Columns, TrunkSettings),
}


class Parseq(Network):
    objective = "permutation"

    def __init__(
        self, settings: ParseqSettings, preprocessing: Preprocessing, classes: int
    ) -> None:
        super().__init__()
        if not preprocessing.fixed:
            raise ValueError("PARSeq needs one input size: set preprocessing.fixed and one width")
        build, options = parsing.choose(_ENCODERS, settings.encoder, "architecture.encoder.")
        self.encoder = build(options, (preprocessing.height, preprocessing.widths[0]))
        self.decoder = TwoStreamDecoder(settings.decoder, self.encoder.width, classes)
        self.decoding = Decoding("parseq", settings.decoder.max_length)
        self.classes = classes

    def forward(self, pixels: Tensor) -> list[KeysValues]:
        return self.decoder.remember(self.encoder(pixels))

    def places(self, gaze: Tensor) -> Tensor:
        """Where each query looked hardest, from 0 at the left edge to 1 at the right."""
        columns = self.encoder.columns
        weights = gaze.reshape(gaze.shape[0], gaze.shape[1], -1, columns).sum(2) ** 4
        centres = (torch.arange(columns, device=gaze.device) + 0.5) / columns
        return (weights * centres).sum(2) / weights.sum(2)

    def copy_classes(self, name: str, old: Tensor, new: Tensor) -> None:
        special = 2 if "embedding" in name else 0  # [B] and [P] stay behind the classes
        kept = len(old) - special
        new[:kept], new[len(new) - special :] = old[:kept], old[kept:]


class TorchSteps:
    """Lets the decoding modes drive the PyTorch module, as they drive the ONNX graphs."""

    def __init__(self, network: Parseq) -> None:
        self._network, self._device = network, network.decoder.positions.device
        self.classes, self.max_length = network.classes, network.decoding.max_length

    @torch.no_grad()
    def see(self, pixels: Pixels) -> list[KeysValues]:
        return self._network(torch.tensor(pixels, device=self._device))

    @torch.no_grad()
    def ask(self, image: list[KeysValues], question: Question, past: Any = None) -> Answer:
        inputs = (torch.tensor(array, device=self._device) for array in question)
        logits, gaze, context = self._network.decoder(image, *inputs, past)
        places = self._network.places(gaze.float())
        return Answer(logits.cpu().numpy(), places.cpu().numpy(), context)

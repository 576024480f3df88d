"""PARSeq in PyTorch, behind the interface that its decoding modes drive."""

from typing import Any

import torch

from literatim.imaging.load import Pixels
from literatim.nets.parseq import Parseq
from literatim.nets.two_stream import KeysValues
from literatim.recognition.parseq.modes import DecoderInputs, DecoderOutputs


class TorchParseq:
    """Lets the decoding modes drive the PyTorch module, as they drive the ONNX graphs."""

    def __init__(self, network: Parseq) -> None:
        self._network, self._device = network, network.decoder.positions.device
        self.classes, self.max_length = network.classes, network.decoding.max_length

    @torch.no_grad()
    def encode(self, pixels: Pixels) -> list[KeysValues]:
        return self._network(torch.tensor(pixels, device=self._device))

    @torch.no_grad()
    def decode_step(
        self, image: list[KeysValues], inputs: DecoderInputs, past: Any = None
    ) -> DecoderOutputs:
        tensors = (torch.tensor(array, device=self._device) for array in inputs)
        logits, attention, context = self._network.decoder(image, *tensors, past)
        x_positions = self._network.x_positions(attention.float())
        return DecoderOutputs(logits.cpu().numpy(), x_positions.cpu().numpy(), context)

"""Each pixel's class, from the characters' boxes, as in CA-FCN."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from literatim.nets.network import Network
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives.base import Objective

_CLASS_SHRINK, _GATE_SHRINK = 0.25, 0.5


class Segmented(NamedTuple):
    loss: Tensor  # the mean
    logits: Tensor  # (batch, rows, columns, classes)
    inside: Tensor  # (batch, characters, rows, columns): each character's shrunk box


class SegmentationObjective(Objective):
    needs_boxes = True

    def forward(self, batch: Batch) -> Tensor:
        return self.segment(self.network, batch).loss * len(batch.labels)

    def segment(self, network: Network, batch: Batch) -> Segmented:
        logits, gate = network(batch.pixels)
        texts = [label.text for label in batch.labels]
        classes = self.targets(texts, max(map(len, texts)) + 1).clamp(min=0).to(logits.device)
        boxes = torch.zeros(*classes.shape, 4)
        for row, label in zip(boxes, batch.labels, strict=True):
            row[: len(label.text)] = torch.as_tensor(label.boxes)
        boxes, present = boxes.to(logits.device), (classes > 0)[:, :, None, None]

        inside = box_masks(boxes, _CLASS_SHRINK, logits.shape[1:3]) & present
        targets = (inside * classes[:, :, None, None]).amax(1)
        losses = F.cross_entropy(logits.flatten(0, 2), targets.flatten(), reduction="none")
        # Characters weigh as much in all as the background, however few their pixels.
        ink = targets.flatten() > 0
        loss = sum((losses * part).sum() / part.sum().clamp(min=1) for part in (ink, ~ink))

        near = (box_masks(boxes, _GATE_SHRINK, gate.shape[1:]) & present).any(1)
        loss = loss + F.binary_cross_entropy_with_logits(gate, near.float())
        return Segmented(loss, logits, inside)


def box_masks(boxes: Tensor, shrink: float, size: tuple[int, ...]) -> Tensor:
    """Boxes (batch, characters, 4), from 0 to 1, as masks. Each keeps at least one pixel."""

    def covered(low: Tensor, high: Tensor, count: int) -> Tensor:
        centres = torch.arange(count, device=boxes.device) + 0.5
        reach = ((high - low) * count * shrink / 2).clamp(min=0.5)
        return (centres - (low + high)[..., None] * count / 2).abs() <= reach[..., None]

    left, top, right, bottom = boxes.unbind(2)
    return covered(top, bottom, size[0])[..., None] & covered(left, right, size[1])[:, :, None]

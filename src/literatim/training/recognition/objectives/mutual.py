"""Mutual learning (Wan et al., 2020): attention and segmentation each follow the other."""

from torch import Tensor

from literatim.nets.stages.mutual import Mutual
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives.attention import AttentionObjective
from literatim.training.recognition.objectives.segmentation import SegmentationObjective


class MutualObjective(AttentionObjective, SegmentationObjective):
    network: Mutual

    def forward(self, batch: Batch) -> Tensor:
        attention_loss, by_step = self.attend(self.network.attention, batch)
        segmentation_loss, by_pixel, inside = self.segment(self.network.segmentation, batch)
        one, other = line_up(by_step, by_pixel, inside)
        following = divergence(one, other) + divergence(other, one)
        return (attention_loss + segmentation_loss + following) * len(batch.labels)


def line_up(by_step: Tensor, by_pixel: Tensor, inside: Tensor) -> tuple[Tensor, Tensor]:
    """Both networks' log probabilities (characters, classes), less the end and the background.

    Step i of the attention network meets the mean of the pixels in character i's shrunk box.
    """
    masks = inside.flatten(2).float()
    areas = masks.sum(2)
    by_box = (masks @ by_pixel.flatten(1, 2)).float() / areas.clamp(min=1)[:, :, None]
    return by_step[areas > 0][:, 1:].log_softmax(1), by_box[areas > 0][:, 1:].log_softmax(1)


def divergence(teacher: Tensor, pupil: Tensor) -> Tensor:
    """The mean KL divergence from `teacher`, which is held constant."""
    teacher = teacher.detach()
    return (teacher.exp() * (teacher - pupil)).sum() / max(len(teacher), 1)

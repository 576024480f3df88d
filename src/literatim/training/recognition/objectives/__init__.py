"""What a network is trained to do. A new objective is one file and one line in the table."""

from literatim.training.recognition.objectives.attention import AttentionObjective
from literatim.training.recognition.objectives.base import Objective
from literatim.training.recognition.objectives.ctc import CtcObjective
from literatim.training.recognition.objectives.mutual import MutualObjective
from literatim.training.recognition.objectives.permutation import PermutationObjective
from literatim.training.recognition.objectives.segmentation import SegmentationObjective

OBJECTIVES: dict[str, type[Objective]] = {
    "ctc": CtcObjective,
    "permutation": PermutationObjective,
    "attention": AttentionObjective,
    "segmentation": SegmentationObjective,
    "mutual": MutualObjective,
}

"""What a network is trained to do. A new objective is one file and one line in the table."""

from literatim.training.objectives.attention import AttentionObjective
from literatim.training.objectives.base import Objective
from literatim.training.objectives.ctc import CtcObjective
from literatim.training.objectives.mutual import MutualObjective
from literatim.training.objectives.permutation import PermutationObjective
from literatim.training.objectives.segmentation import SegmentationObjective

OBJECTIVES: dict[str, type[Objective]] = {
    "ctc": CtcObjective,
    "permutation": PermutationObjective,
    "attention": AttentionObjective,
    "segmentation": SegmentationObjective,
    "mutual": MutualObjective,
}

"""Joins the stages that a recipe names. A new prediction layer is one line in the table."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from literatim.imaging.preprocessing import Preprocessing
from literatim.nets.network import Network
from literatim.nets.parseq import Parseq, ParseqSettings
from literatim.nets.stages.attention import Attention
from literatim.nets.stages.ctc import Ctc
from literatim.nets.stages.mutual import Mutual
from literatim.nets.stages.segmentation import Segmentation
from literatim.nets.stages.trunk import MAX_LENGTH, TrunkSettings, require_choice
from literatim.nets.two_stream import TwoStreamSettings

# docs/study.md says how each departs from its original.
PRESETS = {
    "crnn": {"features": "vgg", "context": "blstm", "prediction": "ctc"},
    "fan": {"features": "resnet50", "context": "blstm", "prediction": "attention"},
    "ca-fcn": {"features": "resnet50", "prediction": "segmentation"},
}
PRESETS["aster"] = PRESETS["fan"] | {"transformation": "tps"}


@dataclass(frozen=True)
class StagesSettings(TrunkSettings):
    prediction: str = "ctc"


def _parseq(settings: TrunkSettings, size: tuple[int, int], classes: int) -> Network:
    encoder = {each.name: getattr(settings, each.name) for each in fields(TrunkSettings)}
    decoder = TwoStreamSettings(1, settings.hidden // 32, 2 * settings.hidden, MAX_LENGTH, 0)
    whole = ParseqSettings({"name": "stages", **encoder}, decoder)
    return Parseq(whole, Preprocessing(size[0], size[1:], fixed=True), classes)


_PREDICTIONS: dict[str, Callable[[TrunkSettings, tuple[int, int], int], Network]] = {
    "ctc": Ctc,
    "attention": Attention,
    "segmentation": Segmentation,
    "parseq": _parseq,
    "mutual": Mutual,
}


def combine(settings: StagesSettings, preprocessing: Preprocessing, classes: int) -> Network:
    require_choice("prediction", settings.prediction, tuple(_PREDICTIONS))
    if not preprocessing.fixed:
        raise ValueError("the stages need one input size: set preprocessing.fixed and one width")
    size = (preprocessing.height, preprocessing.widths[0])
    return _PREDICTIONS[settings.prediction](settings, size, classes)

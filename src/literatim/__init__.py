"""Reads text in photos letter for letter. The names here are the whole Python interface."""

import importlib
from typing import TYPE_CHECKING, Any

from literatim.errors import (
    DataError,
    ImageError,
    LiteratimError,
    ModelError,
    NoMatchWarning,
    OptionError,
    PhotoWarning,
    ReadingWarning,
    TooLongWarning,
    TrainingError,
    UnknownCharacterWarning,
    WorkerError,
    missing_extra,
)
from literatim.reader.reader import Reader
from literatim.results import (
    Alternative,
    Block,
    Char,
    Difference,
    Field,
    Line,
    Match,
    Photo,
    Reading,
    Removed,
    Verification,
    Word,
)

if TYPE_CHECKING:
    from literatim.auditing.api import audit as audit
    from literatim.auditing.report import Audit as Audit
    from literatim.evaluation.api import evaluate as evaluate
    from literatim.evaluation.scores import Evaluation as Evaluation
    from literatim.training.api import train as train
    from literatim.training.run import Training as Training

__all__ = [
    "Alternative",
    "Block",
    "Char",
    "DataError",
    "Difference",
    "Field",
    "ImageError",
    "Line",
    "LiteratimError",
    "Match",
    "ModelError",
    "NoMatchWarning",
    "OptionError",
    "Photo",
    "PhotoWarning",
    "Reader",
    "Reading",
    "ReadingWarning",
    "Removed",
    "TooLongWarning",
    "TrainingError",
    "UnknownCharacterWarning",
    "Verification",
    "Word",
    "WorkerError",
]

# Names that need an extra, each with its module and that extra. `import *` leaves them out.
_ON_DEMAND = {
    "audit": ("auditing.api", "audit"),
    "Audit": ("auditing.report", "audit"),
    "evaluate": ("evaluation.api", "eval"),
    "Evaluation": ("evaluation.scores", "eval"),
    "train": ("training.api", "train"),
    "Training": ("training.run", "train"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'literatim' has no attribute {name!r}")
        module, extra = _ON_DEMAND[name]
        try:
            return getattr(importlib.import_module(f"literatim.{module}"), name)
        except ModuleNotFoundError as error:
            raise missing_extra(name, extra, error) from None

"""`config.json`: everything about a model but its weights."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from literatim._util import settings
from literatim._util.output import write_atomically
from literatim.errors import ModelError
from literatim.imaging.preprocessing import Preprocessing
from literatim.text.charset import Charset

FORMAT_VERSION = 2  # version 1 lacks some keys of the calibration, whose defaults keep its meaning
CONFIG, GRAPH, WEIGHTS = "config.json", "model.onnx", "model.safetensors"
DECODER_GRAPH = "decoder.onnx"  # of PARSeq models
BUNDLED = Path(__file__).parent.parent / "bundled" / "recogniser"
BUNDLED_DETECTOR = BUNDLED.with_name("detector")
BUNDLED_PARSEQ = BUNDLED.with_name("parseq-mini")
DETECTION = "detection"  # the `method` of a detector, whose charset is empty


@dataclass(frozen=True)
class History:
    """All the training that the weights have had, over every run that they went through."""

    samples: int = 0
    minutes: float = 0.0


@dataclass(frozen=True)
class Context:
    weight: float = 0.6  # of the language model, at context 1
    default: float = 0.25


@dataclass(frozen=True)
class Calibration:
    """The coefficients of the confidence's logistic regression. These return the posterior."""

    bias: float = 0.0
    sight: float = 0.0  # of the text's log-odds by the network alone
    posterior: float = 1.0  # and with the language model
    agreement: float = 0.0  # of the share of views that read the literal text
    length: float = 0.0  # of the logarithm of a long text's length
    code: float = 0.0  # added where the text is a code
    crops: int = 0  # that it was fitted on

    @property
    def weights(self) -> tuple[float, ...]:
        return self.bias, self.sight, self.posterior, self.agreement, self.length, self.code


@dataclass(frozen=True)
class Capabilities:
    """What a kind of model can do. Ask this, and never test a method's name."""

    is_ctc: bool = False  # so it takes a language model
    modes: bool = False  # it takes `decode` and `refine`
    detects: bool = False  # it finds text, and reads none
    static_int8: bool = True  # quantising it needs sample inputs
    fine_tuning: str = "fine-tune"  # the recipe that suits its weights


_CAPABILITIES = {
    "ctc": Capabilities(is_ctc=True),
    "parseq": Capabilities(modes=True, static_int8=False, fine_tuning="fine-tune-parseq"),
    DETECTION: Capabilities(detects=True, fine_tuning="fine-tune-detector"),
}


@dataclass(frozen=True)
class Decoding:
    """How the graph's output becomes text. `mode` and `refinements` concern PARSeq alone."""

    method: str = "ctc"
    max_length: int = 0  # 0 is no limit
    mode: str = "ar"  # the defaults of `decode` and `refine`
    refinements: int = 1


@dataclass(frozen=True)
class ModelConfig:
    charset: str
    preprocessing: Preprocessing
    architecture: dict[str, Any]
    decoding: Decoding = field(default_factory=Decoding)
    context: Context = field(default_factory=Context)
    calibration: Calibration = field(default_factory=Calibration)
    second_look: Calibration | None = None  # for crops read in several views; else `calibration`
    history: History = field(default_factory=History)
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        Charset(self.charset)

    @property
    def capabilities(self) -> Capabilities:
        usual = _CAPABILITIES.get(self.decoding.method, Capabilities())
        # A PARSeq of any width stands on a CTC model's trunk, and is quantised as that is.
        if usual.modes and not self.preprocessing.fixed:
            return replace(usual, static_int8=True)
        return usual

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2, ensure_ascii=False) + "\n"

    def save(self, folder: Path) -> None:
        write_atomically(folder / CONFIG, self.to_json().encode())

    @classmethod
    def from_json(cls, text: str | bytes, origin: Path) -> "ModelConfig":
        try:
            values = json.loads(text)
            version = values.get("format_version") if isinstance(values, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise ValueError(f"format {version} is from a later literatim; upgrade to open it")
            if version is None:
                raise ValueError("no format_version, so not a literatim model")
            return settings.parse(cls, values | {"format_version": FORMAT_VERSION})
        except ValueError as error:
            raise ModelError(f"{origin}: {error}") from None

    @classmethod
    def load(cls, folder: Path) -> "ModelConfig":
        path = folder / CONFIG
        if not path.is_file():
            raise ModelError(f"{folder}: not a model folder, which would hold {CONFIG}")
        return cls.from_json(path.read_bytes(), path)

"""A run's state in one safetensors file, replaced atomically. Nothing in it is a pickle."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.optim import Optimizer

from literatim._util.output import write_atomically
from literatim.errors import ModelError
from literatim.models.config import WEIGHTS, History, ModelConfig
from literatim.training.loop.averaging import averaged_weights

CHECKPOINT = "checkpoint.safetensors"
_FORMAT_VERSION = 1


@dataclass
class TrainerState:
    """How far this run has come."""

    step: int = 0
    samples: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Checkpoint:
    config: ModelConfig  # its history is that of the weights before this run
    position: TrainerState
    tensors: dict[str, Tensor]

    @classmethod
    def capture(
        cls,
        config: ModelConfig,
        position: TrainerState,
        network: nn.Module,
        optimisers: Sequence[Optimizer],
        average: Mapping[str, Tensor],
    ) -> "Checkpoint":
        tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
        tensors |= {f"average/{name}": value for name, value in average.items()}
        for number, optimiser in enumerate(optimisers):
            for parameter, state in optimiser.state_dict()["state"].items():
                for name, value in state.items():
                    # Running means need few digits, and the file must stay small enough to carry.
                    small = value.bfloat16() if value.ndim else value
                    tensors[f"optimiser{number}/{parameter}/{name}"] = small
        return cls(config, position, tensors)

    def save(self, path: Path) -> None:
        metadata = {
            "format_version": str(_FORMAT_VERSION),
            "config": self.config.to_json(),
            "position": json.dumps(asdict(self.position)),
        }
        tensors = {name: value.cpu().contiguous() for name, value in self.tensors.items()}
        write_atomically(path, safetensors.torch.save(tensors, metadata))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        tensors, metadata = _read(path)
        if metadata.get("format_version") != str(_FORMAT_VERSION):
            raise ModelError(f"{path}: not a checkpoint that this version of literatim can open")
        config = ModelConfig.from_json(metadata["config"], path)
        return cls(config, TrainerState(**json.loads(metadata["position"])), tensors)

    def continued(self) -> "Checkpoint":
        """The start of a new run from here. It keeps the step, and so needs no new warm-up."""
        return Checkpoint(
            self.model_config, TrainerState(self.position.step), self._without("average/")
        )

    def compact(self) -> "Checkpoint":
        """The position and the weights alone, with matrices in float16: small enough to commit."""
        return replace(self.of_weights(self.config, halved(self.weights)), position=self.position)

    @classmethod
    def of_model(cls, folder: Path) -> "Checkpoint":
        """The start of a new run from a model folder's weights."""
        return cls.of_weights(ModelConfig.load(folder), _read(folder / WEIGHTS)[0])

    @classmethod
    def of_weights(cls, config: ModelConfig, weights: Mapping[str, Tensor]) -> "Checkpoint":
        return cls(config, TrainerState(), {f"network/{name}": w for name, w in weights.items()})

    @property
    def model_config(self) -> ModelConfig:
        """The config of a model made from these weights, with this run added to its history."""
        before, run = self.config.history, self.position
        minutes = round(before.minutes + run.seconds / 60, 2)
        return replace(self.config, history=History(before.samples + run.samples, minutes))

    @property
    def weights(self) -> dict[str, Tensor]:
        return self._under("network/")

    @property
    def average(self) -> dict[str, Tensor]:
        return self._under("average/")

    @property
    def model_weights(self) -> dict[str, Tensor]:
        """What a model made now would have: the averaged weights, once averaging has begun."""
        return averaged_weights(self.average) or self.weights

    def restore(self, optimisers: Sequence[Optimizer]) -> None:
        for number, optimiser in enumerate(optimisers):
            state: dict[int, dict[str, Tensor]] = {}
            for key, value in self._under(f"optimiser{number}/").items():
                parameter, name = key.split("/")
                state.setdefault(int(parameter), {})[name] = value
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})

    def _without(self, prefix: str) -> dict[str, Tensor]:
        return {k: v for k, v in self.tensors.items() if not k.startswith(prefix)}

    def _under(self, prefix: str) -> dict[str, Tensor]:
        return {k.removeprefix(prefix): v for k, v in self.tensors.items() if k.startswith(prefix)}


def halved(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Round the matrices to float16. The vectors are few, and some need their range."""
    return {name: each.half() if each.ndim > 1 else each for name, each in weights.items()}


def is_checkpoint(path: Path) -> bool:
    try:
        with safe_open(path, "pt") as file:
            return "position" in (file.metadata() or {})
    except (OSError, SafetensorError):
        return False


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Read a safetensors file and its metadata.

    The tensors are copies, since Windows can't replace a file that is still mapped.
    """
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path}: can't be read ({error})") from None

"""Reads a file of `torch.save` without running anything from it.

Its pickle may name any class or function. None is imported: tensors become references into the
archive, and every other name becomes an inert stand-in. `torch.load(weights_only=True)` would be
safe too, but refuses the schedulers that real checkpoints hold.
"""

import pickle
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

_MAX_BYTES = 2**31  # ONNX's own limit for a graph
_TYPES = {
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "DoubleStorage": torch.float64,
}


class StoredTensor(NamedTuple):
    """A tensor that has not been read yet."""

    storage: tuple[Any, ...]  # "storage", type, key, device, length
    offset: int
    shape: tuple[int, ...]
    stride: tuple[int, ...]


class TorchFile:
    """Reads a PyTorch checkpoint without running its pickle.

    Raises `ValueError` for a file that is damaged or of another kind.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with zipfile.ZipFile(path) as archive:
                [name] = (name for name in archive.namelist() if name.endswith("/data.pkl"))
                self._root = name.removesuffix("data.pkl")
                with archive.open(name) as stream:
                    self.content: object = _Unpickler(stream).load()
        except Exception as error:  # a damaged pickle can raise anything
            raise ValueError(
                f"not a checkpoint of PyTorch 1.6 or later, or a damaged one ({error})"
            ) from None

    def read(self, tensors: dict[str, StoredTensor]) -> dict[str, Tensor]:
        """Read a tensor, as float32."""
        try:
            with zipfile.ZipFile(self._path) as archive:
                files = {
                    n: archive.getinfo(f"{self._root}data/{t.storage[2]}")
                    for n, t in tensors.items()
                }
                sizes = (
                    max(files[n].file_size, 4 * torch.Size(t.shape).numel())
                    for n, t in tensors.items()
                )
                if sum(sizes) > _MAX_BYTES:
                    raise ValueError("its weights are past the limit of 2 GB")
                return {
                    name: torch.frombuffer(
                        bytearray(archive.read(files[name])), dtype=stored.storage[1]
                    )
                    .as_strided(stored.shape, stored.stride, stored.offset)
                    .float()
                    for name, stored in tensors.items()
                }
        except (zipfile.BadZipFile, LookupError, RuntimeError, TypeError) as error:
            raise ValueError(f"its tensors are damaged, or not floating point ({error})") from None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, storage: Any) -> Any:
        return storage

    def find_class(self, module: str, name: str) -> Any:
        # Each call makes a new object, so a pickle that sets attributes on one harms nothing.
        if module == "torch" and name in _TYPES:
            return _TYPES[name]
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: StoredTensor(*arguments[:4])
        if module == "torch._utils" and name.startswith("_rebuild_parameter"):
            return lambda tensor, *_: tensor
        return type("Foreign", (_Foreign,), {})


class _Foreign(dict[Any, Any]):
    """Accepts whatever a pickle does to an object, and keeps only what a mapping would."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __call__(self, *_: object) -> "_Foreign":
        return _Foreign()

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)

    def _ignore(self, _: object) -> None:
        pass

    __setstate__ = append = extend = add = _ignore

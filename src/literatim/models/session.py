"""Opens ONNX graphs."""

import os
import threading
from pathlib import Path
from typing import Any

# ONNX Runtime would send telemetry. It looks at this once, as it loads; child processes inherit it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from literatim.errors import ModelError, OptionError

# For each device, its execution provider and the build of ONNX Runtime that has it.
_DEVICES = {
    "cpu": ("CPUExecutionProvider", "onnxruntime"),
    "cuda": ("CUDAExecutionProvider", "onnxruntime-gpu"),
    "directml": ("DmlExecutionProvider", "onnxruntime-directml"),
    "coreml": ("CoreMLExecutionProvider", "onnxruntime on macOS"),
    "openvino": ("OpenVINOExecutionProvider", "onnxruntime-openvino"),
}


class _OneRunAtATime(onnxruntime.InferenceSession):  # type: ignore[misc]
    """DirectML allows no more."""

    _lock = threading.Lock()

    def run(self, *arguments: Any) -> Any:
        with self._lock:
            return super().run(*arguments)


def open_session(
    path: Path, threads: int = 1, device: str = "cpu", keeps_memory: bool = True
) -> onnxruntime.InferenceSession:
    """Open a graph on a device such as "cpu", "cuda" or "cuda:1".

    Unless it `keeps_memory`, what a run has used is free for the rest of the program afterwards.
    """
    if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":  # the host may have loaded it before us
        onnxruntime.disable_telemetry_events()
    provider, settings = _provider_for(device)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = keeps_memory
    options.enable_mem_pattern = False  # it would plan a block for each shape, and shapes vary
    # Idle threads of one graph would otherwise spin on the cores that the next graph needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    kind = _OneRunAtATime if provider == _DEVICES["directml"][0] else onnxruntime.InferenceSession
    try:
        session = kind(
            path.read_bytes(),
            options,
            [(provider, settings)],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than its two parts
        )
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise ModelError(f"{path}: can't be opened ({error})") from None
    if provider not in session.get_providers():  # it falls back to the CPU in silence
        raise OptionError(f"device {device!r} could not be started; check its driver and libraries")
    return session


def _provider_for(device: str) -> tuple[str, dict[str, str]]:
    kind, _, number = str(device).lower().partition(":")
    if kind not in _DEVICES or (number and not number.isdigit()):
        raise OptionError(
            f"device is one of {', '.join(_DEVICES)}, or such as cuda:1; not {device!r}"
        )
    provider, package = _DEVICES[kind]
    if provider not in onnxruntime.get_available_providers():
        raise OptionError(
            f"device {device!r} needs {package}. The builds share a folder, so first run "
            "`pip uninstall onnxruntime`, and then install that"
        )
    return provider, {"device_id": number} if number else {}


def require_classes(session: onnxruntime.InferenceSession, classes: int, folder: Path) -> None:
    if session.get_outputs()[0].shape[-1] != classes:
        raise ModelError(f"{folder}: the charset in its config does not fit its graph")

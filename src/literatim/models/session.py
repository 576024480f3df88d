"""Opens ONNX graphs."""

import os
from pathlib import Path

# ONNX Runtime would send telemetry. It looks at this once, as it loads; child processes inherit it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from literatim.errors import ModelError


def open_session(path: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    if os.environ.get("ORT_DISABLE_TELEMETRY") == "1":  # the host may have loaded it before us
        onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Idle threads of one graph would otherwise spin on the cores that the next graph needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(
            path.read_bytes(),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than its two parts
        )
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise ModelError(f"{path}: can't be opened ({error})") from None


def require_classes(session: onnxruntime.InferenceSession, classes: int, folder: Path) -> None:
    if session.get_outputs()[0].shape[-1] != classes:
        raise ModelError(f"{folder}: the charset in its config does not fit its graph")

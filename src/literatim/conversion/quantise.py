"""ONNX graphs to int8. Weights take 7 bits: without VNNI, sums of 8-bit products saturate."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import onnx
from onnxruntime import quantization

from literatim._util.logs import root_logger_spared
from literatim.imaging.load import Pixels

_TRUNK = ("Conv", "Relu", "Add", "Resize")


def quantise_statically(graph: onnx.ModelProto, crops: Sequence[Pixels]) -> onnx.ModelProto:
    """Quantise with ranges that are set once, on these crops.

    The convolutional trunk runs in int8 throughout. After it, only products with weights do.
    """
    constants = {tensor.name for tensor in graph.graph.initializer}
    chosen = [
        node.name
        for node in graph.graph.node
        if ("/features/" in node.name and node.op_type in _TRUNK)
        or (node.op_type == "MatMul" and node.input[1] in constants)
    ]
    quantiser = partial(
        quantization.quantize_static,
        calibration_data_reader=_Feed(crops),
        op_types_to_quantize=[*_TRUNK, "MatMul"],
        nodes_to_quantize=chosen,
        activation_type=quantization.QuantType.QUInt8,
        extra_options={
            "OpTypesToExcludeOutputQuantization": ["MatMul"],
            # The mean of the crops' extremes: one freak crop must not coarsen every other.
            "CalibMovingAverage": True,
        },
    )
    return _apply(quantiser, graph)


def quantise_dynamically(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Quantise the products with weights, with no fixed ranges.

    Each run sets its own ranges, so nothing is clipped. Give it a graph for one crop.
    """
    return _apply(partial(quantization.quantize_dynamic, op_types_to_quantize=["MatMul"]), graph)


def _apply(quantiser: Callable[..., None], graph: onnx.ModelProto) -> onnx.ModelProto:
    with root_logger_spared("onnxruntime"), tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        onnx.save(graph, source)
        quantiser(source, target, per_channel=True, reduce_range=True)
        return onnx.load(target)


class _Feed(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, crops: Sequence[Pixels]) -> None:
        self._crops = iter(crops)

    def get_next(self) -> dict[str, Pixels] | None:
        crop = next(self._crops, None)
        return None if crop is None else {"pixels": crop[None]}

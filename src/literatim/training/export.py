"""Writes a network as a model folder, with an ONNX graph in float32 or static int8."""

import contextlib
import io
import itertools
import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import onnx
import safetensors.torch
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from literatim.files import write_atomically
from literatim.imaging.load import Pixels
from literatim.reading.config import GRAPH, WEIGHTS, ModelConfig
from literatim.text.charset import Charset
from literatim.training.checkpoint import restore_network
from literatim.training.sources import Sources
from literatim.training.stream import Stream

_OPSET = 17
_INT8_CROPS = 200


def int8_crops(sources: Sources, config: ModelConfig) -> list[Pixels]:
    """Training crops, half of them real, to set the ranges of int8."""
    stream = Stream(sources, Charset(config.charset), config.preprocessing, 1, 0.5, 0.5, "int8")
    return [pixels for pixels, _ in itertools.islice(stream.examples(), _INT8_CROPS)]


def write_model(
    folder: Path,
    config: ModelConfig,
    weights: Mapping[str, Tensor],
    int8_crops: Sequence[Pixels] | None = None,
) -> None:
    """`int8_crops` are network inputs that set the range of each activation. None keeps float32."""
    graph = _trace(restore_network(config, weights), config)
    if int8_crops is not None:
        graph = _quantise(graph, int8_crops)
    tensors = {name: value.cpu().contiguous() for name, value in weights.items()}
    write_atomically(folder / WEIGHTS, safetensors.torch.save(tensors))
    write_atomically(folder / GRAPH, graph.SerializeToString())
    config.save(folder)


class _Probabilities(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        return self.network(pixels).softmax(3)


def _trace(network: nn.Module, config: ModelConfig) -> onnx.ModelProto:
    preprocessing = config.preprocessing
    example = torch.zeros(2, preprocessing.height, preprocessing.widths[0], 3, dtype=torch.uint8)
    buffer = io.BytesIO()
    # The tracing exporter takes a second where its successor takes twenty, and records no paths.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Probabilities(network).eval(),
            (example,),
            buffer,  # type: ignore[arg-type]
            input_names=["pixels"],
            output_names=["probabilities"],
            dynamic_axes={
                "pixels": {0: "batch", 2: "width"},
                "probabilities": {0: "batch", 2: "frames"},
            },
            opset_version=_OPSET,
            dynamo=False,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    graph.graph.output[0].type.tensor_type.shape.dim[3].dim_value = len(config.charset) + 1
    return graph


def _quantise(graph: onnx.ModelProto, crops: Sequence[Pixels]) -> onnx.ModelProto:
    """The convolutional trunk runs in int8 throughout. After it, only products with weights do."""
    constants = {tensor.name for tensor in graph.graph.initializer}
    chosen = [
        node.name
        for node in graph.graph.node
        if ("/features/" in node.name and node.op_type in ("Conv", "Relu", "Add"))
        or (node.op_type == "MatMul" and node.input[1] in constants)
    ]
    with tempfile.TemporaryDirectory() as scratch, _quiet():
        source, target = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        onnx.save(graph, source)
        quantization.quantize_static(
            source,
            target,
            _Feed(crops),
            op_types_to_quantize=["Conv", "Relu", "Add", "MatMul"],
            nodes_to_quantize=chosen,
            per_channel=True,
            reduce_range=True,  # 7-bit weights: without VNNI, sums of 8-bit products saturate
            activation_type=quantization.QuantType.QUInt8,
            extra_options={
                "OpTypesToExcludeOutputQuantization": ["MatMul"],
                # The mean of the crops' extremes: one freak crop must not coarsen every other.
                "CalibMovingAverage": True,
            },
        )
        return onnx.load(target)


class _Feed(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, crops: Sequence[Pixels]) -> None:
        self._crops = iter(crops)

    def get_next(self) -> dict[str, Pixels] | None:
        crop = next(self._crops, None)
        return None if crop is None else {"pixels": crop[None]}


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser logs advice on the root logger."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)

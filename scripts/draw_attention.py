"""Draws docs/figures/attention.png: where each query of parseq-mini looks, in each mode."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from literatim.imaging.load import Pixels, load_image
from literatim.models.config import BUNDLED_PARSEQ
from literatim.nets.architectures import restore_network
from literatim.nets.parseq import Parseq
from literatim.recognition.parseq import modes
from literatim.text.charset import Charset
from literatim.training.checkpoint import Checkpoint
from literatim.training.recognition.torch_parseq import TorchParseq

ROOT = Path(__file__).resolve().parent.parent
MODES = (("nar", 0), ("nar", 2), ("ar", 0), ("ar", 1))


def looks(
    network: Parseq, pixels: Pixels, decode: str, refine: int
) -> tuple[list[int], np.ndarray]:
    """The classes that were read, and their queries' attention as (characters, frames)."""
    passes = []
    hook = network.decoder.register_forward_hook(lambda *call: passes.append(call[2].attention[0]))
    model = TorchParseq(network)
    answer = modes.decode(model, model.encode(pixels[None]), 1, decode, refine)
    hook.remove()
    classes = modes.greedy_classes(answer.logits[0])
    last = np.concatenate(passes if (decode, refine) == ("ar", 0) else passes[-1:])
    return classes, last[: len(classes)].reshape(len(classes), network.encoder.rows, -1).sum(1)


def main() -> None:
    model = Checkpoint.of_model(BUNDLED_PARSEQ)
    network = restore_network(model.config, model.weights).eval()
    pixels = model.config.preprocessing.apply(load_image(ROOT / "examples/blurred.jpg")).pixels
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    columns = figure.subplots(2, len(MODES), height_ratios=(1, 3)).T
    for (crop, heat), (decode, refine) in zip(columns, MODES, strict=True):
        classes, attention = looks(network, pixels, decode, refine)
        text = Charset(model.config.charset).decode(classes)
        crop.imshow(pixels, aspect="auto")
        crop.set(title=f"{decode}, refine {refine}: {text}", xticks=[], yticks=[])
        heat.imshow(attention, cmap="Blues", aspect="auto", vmin=0)
        heat.set(xticks=[], yticks=range(len(text)), yticklabels=list(text))
    figure.supylabel("query for", fontsize="medium")
    figure.savefig(ROOT / "docs/figures/attention.png", dpi=90, metadata={"Software": None})


if __name__ == "__main__":
    main()

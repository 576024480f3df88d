"""Draws docs/figures/masks.svg from the masks that training and decoding use."""

from pathlib import Path

import matplotlib
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from literatim.recognition.parseq.modes import cloze_mask
from literatim.training.recognition.objectives.orders import masks_of

FIGURE = Path(__file__).resolve().parent.parent / "docs" / "figures" / "masks.svg"
WORD = "EXIT"
ORDERS = {
    "left to right\n1 2 3 4 [E]": [0, 1, 2, 3, 4, 5],
    "its mirror\n[E] 4 3 2 1": [0, 5, 4, 3, 2, 1],
    "a random order\n2 4 1 3 [E]": [0, 2, 4, 1, 3, 5],
    "its mirror\n3 1 4 2 [E]": [0, 3, 1, 4, 2, 5],
}


def main() -> None:
    matplotlib.rcParams.update({"svg.hashsalt": "literatim", "font.size": 9})
    size = len(WORD) + 1
    masks = dict(zip(ORDERS, masks_of(list(ORDERS.values()))[0].numpy(), strict=True))
    masks["refinement\nall but its own"] = cloze_mask(size)
    figure = Figure(figsize=(9, 2.4), layout="constrained")
    colours, centres = ListedColormap(["#ececec", "#1769aa"]), [n + 0.5 for n in range(size)]
    for axes, (title, mask) in zip(figure.subplots(1, len(masks)), masks.items(), strict=True):
        axes.pcolormesh(mask, cmap=colours, edgecolors="white")
        axes.set(title=title, aspect="equal", ylim=(size, 0), frame_on=False)
        axes.set_xticks(centres, ["[B]", *WORD])
        axes.set_yticks(centres, [*WORD, "[E]"])
        axes.tick_params(length=0)
    figure.supxlabel("context that it may see, in blue", fontsize="medium")
    figure.supylabel("query for", fontsize="medium")
    figure.savefig(FIGURE, metadata={"Date": None})


if __name__ == "__main__":
    main()

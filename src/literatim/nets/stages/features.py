"""The features stage. Each gives a map of an eighth of the height and a quarter of the width."""

from collections.abc import Callable

from torch import Tensor, nn

from literatim.nets.layers import Residual, conv

_Stride = int | tuple[int, int]


def _small() -> nn.Module:
    return nn.Sequential(
        conv(3, 16, 4, 2),
        conv(16, 32, 3, 2),
        Residual(32),
        conv(32, 64, 3, (2, 1)),
        Residual(64, spread=2),
        Residual(64, spread=2),
    )


def _vgg() -> nn.Module:
    """Build CRNN's VGG, up to its last pooling."""
    return nn.Sequential(
        *(conv(3, 64), nn.MaxPool2d(2)),
        *(conv(64, 128), nn.MaxPool2d(2)),
        *(conv(128, 256), conv(256, 256), nn.MaxPool2d((2, 1))),
        *(conv(256, 512), conv(512, 512)),
    )


def _resnet50() -> nn.Module:
    """Build a ResNet-50 for crops.

    A crop is small, so the stem is one 3x3 convolution, and there are fewer strides.
    """
    layers: list[nn.Module] = [conv(3, 64, 3, 2)]
    inputs = 64
    groups: tuple[tuple[int, int, _Stride], ...] = (
        (64, 3, 1),
        (128, 4, 2),
        (256, 6, (2, 1)),
        (512, 3, 1),
    )
    for narrow, blocks, stride in groups:
        for number in range(blocks):
            layers.append(_Bottleneck(inputs, narrow, 1 if number else stride))
            inputs = 4 * narrow
    return nn.Sequential(*layers)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, narrow: int, stride: _Stride) -> None:
        super().__init__()
        wide = 4 * narrow
        last = conv(narrow, wide, 1)[:2]
        nn.init.zeros_(last.get_parameter("1.weight"))  # each block starts as its shortcut
        self.branch = nn.Sequential(conv(inputs, narrow, 1), conv(narrow, narrow, 3, stride), last)
        self.shortcut = nn.Identity() if inputs == wide else conv(inputs, wide, 1, stride)[:2]

    def forward(self, maps: Tensor) -> Tensor:
        return (self.shortcut(maps) + self.branch(maps)).relu()


# Each with the channels of its map.
FEATURES: dict[str, tuple[Callable[[], nn.Module], int]] = {
    "small": (_small, 64),
    "vgg": (_vgg, 512),
    "resnet50": (_resnet50, 2048),
}

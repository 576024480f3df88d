"""Layers that several networks share."""

from torch import Tensor, nn


def standardise(pixels: Tensor) -> Tensor:
    """Remove each image's mean colour and its contrast, without blowing up a blank's noise."""
    columns = pixels.float().mean(1, keepdim=True)
    # Spread over a whole row first: ONNX Runtime is slow to broadcast three values at a time.
    centred = pixels.float() - columns.mean(2, keepdim=True).expand_as(columns)
    scale = ((centred * centred).mean((1, 2, 3), keepdim=True) + 9).rsqrt()
    return (centred * scale).permute(0, 3, 1, 2)


def conv(
    inputs: int, outputs: int, kernel: int = 3, stride: int | tuple[int, int] = 1, spread: int = 1
) -> nn.Sequential:
    """A convolution with batch norm and ReLU. `spread` dilates the kernel along the row."""
    reach = (kernel - 1) // 2
    return nn.Sequential(
        nn.Conv2d(
            inputs, outputs, kernel, stride, (reach, reach * spread), (1, spread), bias=False
        ),
        nn.BatchNorm2d(outputs, momentum=0.02),  # slow, to average over batches of every width
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int, spread: int = 1) -> None:
        super().__init__()
        self.branch = conv(channels, channels, spread=spread)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.branch(maps)

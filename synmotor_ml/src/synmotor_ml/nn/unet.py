"""A small 2D U-Net, with a view of the whole image at its bottom."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class Conv(nn.Module):
    """With BatchNorm. Its weight is a matrix, which is what Muon optimises."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.kernel, self.stride = kernel, stride
        self.matrix = nn.Parameter(torch.empty(outputs, kernel * kernel * inputs))
        nn.init.kaiming_normal_(self.matrix)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, x: Tensor) -> Tensor:
        weight = self.matrix.unflatten(1, (self.kernel, self.kernel, -1)).permute(0, 3, 1, 2)
        convolved = functional.conv2d(x, weight, None, self.stride, self.kernel // 2)
        return self.norm(convolved).relu_()


class Residual(Conv):
    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class UNet(nn.Module):
    """Each level is half as wide and high as the last; `depths` counts its extra layers."""

    def __init__(self, inputs: int, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        self.multiple = 2 ** (len(widths) - 1)  # that the image's sides must be of
        self.down = nn.ModuleList(
            nn.Sequential(
                Conv(above, width, stride=2 if level else 1),
                *(Residual(width) for _ in range(depths[level])),
            )
            for level, (above, width) in enumerate(pairwise([inputs, *widths]))
        )
        self.summary = nn.Sequential(
            *(nn.LayerNorm(2 * widths[-1]), nn.Linear(2 * widths[-1], widths[-1])),
            *(nn.LayerNorm(widths[-1]), nn.SiLU()),  # without them, its units die early on
        )
        self.context = nn.Linear(widths[-1], widths[-1])
        self.narrow = nn.ModuleList(Conv(below, width, 1) for width, below in pairwise(widths))
        self.up = nn.ModuleList(Conv(width, width) for width in widths[:-1])

    def forward(self, x: Tensor) -> tuple[list[Tensor], Tensor]:
        """The features of each level, the finest first, and one vector for each image."""
        levels = []
        for stage in self.down:
            levels.append(x := stage(x))
        summary = self.summary(torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1))
        x = x + self.context(summary)[..., None, None]
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.narrow[level](x), scale_factor=2.0)
            levels[level] = x = self.up[level](levels[level] + coarse)
        return levels, summary

"""ViewNet: a voxel network for partial views.

One view fills about one voxel in each line of sight. So the first layer reads whole lines, and the
others need to move in only two directions.
"""

from itertools import pairwise

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ..nn.unet import Conv, Residual
from ..runtime import exactly
from ..voxels import Floats, point_counts
from .classifier import Scores, ViewClassifier

_LAYERS = 10  # of voxels, in depth
_DEPTHS = (1, 2, 2, 1)  # residual layers at each level


def line_features(counts: Tensor) -> Tensor:
    """[views, layers, y, x] -> [views, layers + 6, y, x], whatever the number of points."""
    total, side = counts.sum(1, keepdim=True), counts.shape[3]
    filled, shares = total.sign(), counts / total.clamp_min(1e-6)
    depths = torch.linspace(0, side, _LAYERS, device=counts.device)  # in voxels' widths
    depth = (depths @ shares.flatten(2)).view_as(total)
    usual = total.sum((2, 3), keepdim=True) / filled.sum((2, 3), keepdim=True).clamp_min(1)
    features = [shares, filled, (total / usual.clamp_min(1)).tanh()]
    for axis, padding in (2, (0, 0, 1, 1)), (3, (1, 1)):
        both = filled.narrow(axis, 1, side - 1) * filled.narrow(axis, 0, side - 1)
        slopes = functional.pad((depth.diff(dim=axis) / 2).tanh() * both, padding)
        before, after = slopes.narrow(axis, 0, side), slopes.narrow(axis, 1, side)
        features += [before + after, (4 * (after - before)).tanh()]
    return torch.cat(features, 1)


class ViewNet(ViewClassifier):
    def __init__(
        self, classes: int, directions: int, dropout: float, width: int, side: int
    ) -> None:
        super().__init__()
        self.side, widths = side, [_LAYERS + 6, *(width * 2**n for n in range(len(_DEPTHS)))]
        self.levels = nn.Sequential(*(
            nn.Sequential(Conv(above, own, stride=2), *(Residual(own) for _ in range(depth)))
            for (above, own), depth in zip(pairwise(widths), _DEPTHS, strict=True)
        ))  # fmt: skip
        self.summary = nn.Sequential(nn.BatchNorm1d(widths[-1]), nn.Dropout(dropout))
        self.classes = nn.Linear(widths[-1], classes)
        self.directions = nn.Linear(widths[-1], directions) if directions else None

    def encode(self, points: Floats, rng: Generator) -> Floats:
        return point_counts(points, self.side, _LAYERS)

    def forward(self, counts: Tensor) -> Scores:
        with exactly(counts):
            x = line_features(counts)
        # Reordering is twenty times quicker in bf16, which the first layer would turn to anyway.
        x = x.bfloat16() if torch.is_autocast_enabled(x.device.type) else x
        x = x.contiguous(memory_format=torch.channels_last)
        summary = self.summary(self.levels(x).mean((2, 3)).float())
        return Scores(self.classes(summary), self.directions(summary) if self.directions else None)

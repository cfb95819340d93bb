"""PointNet (Qi et al., CVPR 2017), with both of its learned transforms."""

from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from ..nn.global_pool import GlobalPool
from ..nn.pointwise import Pointwise
from ..voxels import Floats
from .classifier import Scores, ViewClassifier

_ORTHOGONALITY = 0.001  # the weight of that penalty


def _layers(*widths: int) -> nn.Sequential:
    return nn.Sequential(*(
        layer
        for inputs, outputs in pairwise(widths)
        for layer in (Pointwise(inputs, outputs, False), nn.BatchNorm1d(outputs), nn.ReLU(True))
    ))  # fmt: skip


def _on_each_point(layers: nn.Module, x: Tensor) -> Tensor:
    return layers(x.flatten(0, 1)).unflatten(0, x.shape[:2])


class _Summary(nn.Module):
    """[clouds, points, channels] -> [clouds, outputs]"""

    def __init__(self, channels: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.local, self.pool = _layers(channels, 64, 128), GlobalPool(128, 1024)
        self.hidden, self.last = _layers(1024, 512, 256), nn.Linear(256, outputs)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        pooled, _ = self.pool(_on_each_point(self.local, x).float())
        return self.last(self.dropout(self.hidden(pooled)))


class _Transform(_Summary):
    """A matrix for each cloud, which starts as the identity."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels**2, dropout=0)
        nn.init.zeros_(self.last.weight)
        self.last.bias = nn.Parameter(torch.eye(channels).flatten())

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x).unflatten(1, (x.shape[2], -1))


class PointNet(ViewClassifier):
    def __init__(self, classes: int, dropout: float, points: int) -> None:
        super().__init__()
        self.points, self.first = points, _layers(3, 64, 64)
        self.turn_points, self.turn_features = _Transform(3), _Transform(64)
        self.summary = _Summary(64, classes, dropout)

    def encode(self, points: Floats, rng: Generator) -> Floats:
        """A fixed number of them, in the unit sphere."""
        if len(points) == 0:
            return np.zeros((self.points, 3), np.float32)
        chosen = points[np.resize(rng.permutation(len(points)), self.points)]
        chosen = chosen - chosen.mean(axis=0)
        return np.asarray(chosen / (np.linalg.norm(chosen, axis=1).max() or 1), np.float32)

    def forward(self, x: Tensor) -> Scores:
        x = _on_each_point(self.first, x @ self.turn_points(x))
        turn = self.turn_features(x)
        error = (turn @ turn.mT).float() - torch.eye(64, device=x.device)
        penalty = _ORTHOGONALITY * error.square().sum((1, 2)).mean() / 2
        return Scores(self.summary(x @ turn), penalty=penalty)

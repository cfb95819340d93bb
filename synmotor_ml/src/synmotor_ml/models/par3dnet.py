"""Par3DNet (Gomez-Donoso et al., Applied Sciences, 2020)."""

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from ..voxels import Floats, occupancy
from .classifier import Scores, ViewClassifier


class Par3DNet(ViewClassifier):
    """The widths are its forerunner's. Strides take the place of that one's pooling."""

    def __init__(self, classes: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv3d(1, 48, 5, stride=4), nn.ReLU(inplace=True)),  # 65 -> 16
            *(nn.Conv3d(48, 160, 3, stride=2), nn.ReLU(inplace=True), nn.Dropout(dropout)),  # 7
            *(nn.Conv3d(160, 160, 3, stride=2), nn.ReLU(inplace=True), nn.Dropout(dropout)),  # 3
            *(nn.Flatten(), nn.Linear(160 * 3**3, classes)),
        )

    def encode(self, points: Floats, rng: Generator) -> NDArray[np.bool_]:
        return occupancy(points)

    def forward(self, grids: Tensor) -> Scores:
        x = grids[..., None].view(torch.uint8).float().permute(0, 4, 1, 2, 3)  # channels last
        return Scores(self.layers(x))

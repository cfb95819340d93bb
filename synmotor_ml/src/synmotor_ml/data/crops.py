"""Crops as PyG data.

Every model takes the same `Data`: `pos` [N, 3] is centred on its crop's centroid, at one fixed
scale, so that sizes survive. For training it also has `y` [N] (the classes), `motor_type` [1],
`screw_count` [1], and `attributes` and `mask` [1, 28].
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch_geometric.data import Data
from torch_geometric.transforms import LinearTransformation

from ..errors import InputError
from ..schema import CLASSES, OUTER_CLASSES
from .clouds import Cloud, map_cloud
from .motors import Array, Motors

UNIT_METRES = 0.1


def network_positions(xyz: Array, centroid: Array) -> torch.Tensor:
    return torch.from_numpy(((xyz - centroid) / UNIT_METRES).astype(np.float32, order="C"))


def shuffled_cover(count: int, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """[samples, size] indices that hold each of `count` points; the last row is filled up."""
    return np.resize(rng.permutation(count), (-(-count // size), size))


class Crops:
    """Reads every crop once, so that a damaged one is named before any work is done."""

    def __init__(self, motors: Motors) -> None:
        self.motors, self.classes, self.total_points = motors, OUTER_CLASSES, 0
        self.centroids = np.empty((len(motors), 3))
        for row in range(len(motors)):
            points = self.points(row)
            self.centroids[row] = points.centroid
            self.classes = max(self.classes, int(points.labels.max()) + 1)
            self.total_points += len(points)
            known = points.labels.min() >= 0 and self.classes <= len(CLASSES)
            if not (known and np.isfinite(self.centroids[row]).all()):
                raise InputError(
                    f"{motors.crop_paths[row]} has a point that is not finite or of no known class"
                )

    def __len__(self) -> int:
        return len(self.motors)

    def points(self, row: int) -> Cloud:
        return map_cloud(self.motors.crop_paths[row])


class TrainingSamples(torch.utils.data.Dataset[Data]):
    """Random subsets of the crops' points, indexed by the (row, seed) of `Draws`."""

    def __init__(self, crops: Crops, points: int, roll_deg: float) -> None:
        self.crops, self.size, self.roll_deg = crops, points, roll_deg

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        row, rng = draw[0], np.random.default_rng(draw[1])
        motors, points = self.crops.motors, self.crops.points(row)
        points = points[rng.choice(len(points), self.size, replace=len(points) < self.size)]
        data = Data(
            pos=network_positions(points.xyz, self.crops.centroids[row]),
            y=torch.from_numpy(points.labels),
            motor_type=torch.tensor([motors.types[row]]),
            screw_count=torch.tensor([motors.screw_counts[row]]),
            attributes=torch.tensor(motors.values[row : row + 1], dtype=torch.float32),
            mask=torch.tensor(motors.masks[row : row + 1]),
        )
        # Rolling the camera changes no label: the rotations are measured against the fixture.
        roll = np.radians(rng.uniform(-self.roll_deg, self.roll_deg))
        cos, sin = float(np.cos(roll)), float(np.sin(roll))
        return LinearTransformation(torch.tensor([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))(data)


class Draws(torch.utils.data.Sampler[tuple[int, int]]):
    """An epoch's samples, spread evenly over the crops. They depend only on `seed()`."""

    def __init__(self, crops: int, samples: int, seed: Callable[[], list[int]]) -> None:
        self.crops, self.samples, self.seed = crops, samples, seed

    def __len__(self) -> int:
        return self.samples

    def __iter__(self) -> Iterator[tuple[int, int]]:
        rng = np.random.default_rng(self.seed())
        rows = rng.permutation(np.resize(rng.permutation(self.crops), self.samples))
        return zip(rows.tolist(), rng.integers(2**62, size=self.samples).tolist(), strict=True)

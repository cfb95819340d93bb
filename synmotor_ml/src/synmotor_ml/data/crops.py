"""The labelled clouds of one split, and the order in which training draws them."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from ..errors import InputError
from ..schema import CLASSES, OUTER_CLASSES
from .clouds import Cloud, map_cloud
from .motors import Motors
from .scans import labelled_scan


class Crops:
    """Reads every crop once, so that a damaged one is named before any work is done."""

    def __init__(self, motors: Motors) -> None:
        self.motors, self.classes, self.total_points = motors, OUTER_CLASSES, 0
        self.centroids = np.empty((len(motors), 3))
        for row in range(len(motors)):
            points = self.points(row)
            self.centroids[row], labels = points.centroid, points.labels
            self.classes = max(self.classes, int(labels.max()) + 1)
            self.total_points += len(points)
            known = labels.min() >= 0 and self.classes <= len(CLASSES)
            if not (known and np.isfinite(self.centroids[row]).all()):
                raise InputError(
                    f"{motors.crop_paths[row]} has a point that is not finite or of no known class"
                )

    def __len__(self) -> int:
        return len(self.motors)

    def points(self, row: int) -> Cloud:
        path, unit = self.motors.crop_paths[row], self.motors.unit
        return labelled_scan(path, unit) if unit else map_cloud(path)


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

"""The labelled clouds of one split."""

import numpy as np

from ..errors import InputError
from ..schema import CLASSES, OUTER_CLASSES
from .clouds import Cloud, map_cloud
from .motors import Motors
from .scans import labelled_scan
from .shots import with_photo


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
        return labelled_scan(path, unit) if unit else with_photo(map_cloud(path), path)

"""The benchmark's crop: a box round the motor, upright in the world, with its faces moved."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..motor.layout import Array
from ..motor.model import METRES_PER_CM
from ..scene import Scene
from ..scene.transforms import apply
from .cloud import Records, Scan

_BOX_CM = np.array([(-17.5, -9.0, -7.0), (14.5, 8.0, 7.0)])  # from the seat
_PLAY_CM = np.array([3.0, 2.0, 1.0])
_MARGIN_CM = 1.0
_POINTS = (150_000, 190_000)
_BENCHMARK_FOCAL_PX = 1600.0
_ATTEMPTS = 200
_OTHER_SCENE = 0.4  # a first box whose count is off by this share is not the benchmark's


@dataclass(frozen=True, eq=False)
class CropBox:
    """Opposite corners, in the world frame."""

    low: Array
    high: Array

    def holds(self, coordinates: NDArray[np.float32]) -> NDArray[np.bool_]:
        """`coordinates` are 3 x N."""
        low, high = (corner.astype(np.float32)[:, None] for corner in (self.low, self.high))
        inside: NDArray[np.bool_] = ((coordinates >= low) & (coordinates <= high)).all(axis=0)
        return inside


def crop(cloud: Scan, scene: Scene, rng: np.random.Generator) -> tuple[Records, CropBox]:
    """Always holds the whole motor. Of the boxes drawn, the first with the benchmark's number of
    points (scaled to the camera's resolution) is taken, or else the nearest."""
    points = cloud.points()
    vertices = np.concatenate([part.vertices for part in scene.motor.parts.values()])
    vertices = apply(scene.world_from_motor, vertices)
    margin = _MARGIN_CM * METRES_PER_CM
    least_low, least_high = vertices.min(axis=0) - margin, vertices.max(axis=0) + margin

    def moved(by: Array) -> CropBox:
        low, high = scene.seat + (_BOX_CM + by * _PLAY_CM) * METRES_PER_CM
        return CropBox(np.minimum(low, least_low).round(5), np.maximum(high, least_high).round(5))

    # Axis by axis, not a matrix product: its rounding would depend on the BLAS in use.
    x, y, z = np.ascontiguousarray(points["xyz"].T)
    rows = scene.world_from_camera[:3].astype(np.float32)
    world = np.stack([row[0] * x + row[1] * y + row[2] * z + row[3] for row in rows])
    near = np.flatnonzero(moved(np.array([[-1.0], [1.0]])).holds(world))
    world = world.take(near, axis=1)

    fewest, most = np.multiply(_POINTS, (cloud.sensor.pinhole[0] / _BENCHMARK_FOCAL_PX) ** 2)
    tried = []
    for _ in range(_ATTEMPTS):
        box = moved(rng.uniform(-1, 1, (2, 3)))
        inside = box.holds(world)
        count = np.count_nonzero(inside)
        tried.append((max(fewest - count, count - most, 0), inside, box))
        if fewest <= count <= most or tried[0][0] > _OTHER_SCENE * fewest:
            break
    _, inside, box = min(tried, key=lambda attempt: attempt[0])
    return points.take(near[inside]), box

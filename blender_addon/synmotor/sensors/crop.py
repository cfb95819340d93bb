"""The benchmark's crop: a box round the motor, upright in the world, with its faces moved."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..motor.layout import Array
from ..motor.model import METRES_PER_CM
from ..scene import Scene
from ..scene.transforms import apply
from .depth_camera import Records

_BOX_CM = np.array([(-17.5, -9.0, 16.0), (14.5, 8.0, 30.0)])
_PLAY_CM = np.array([3.0, 2.0, 1.0])
_MARGIN_CM = 1.0
_POINTS = (150_000, 190_000)
_BENCHMARK_FOCAL_PX = 1600.0
_ATTEMPTS = 200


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


def crop(points: Records, scene: Scene, rng: np.random.Generator) -> tuple[Records, CropBox]:
    """Always holds the whole motor. Of the boxes drawn, the first with the benchmark's number of
    points (scaled to the camera's resolution) is taken, or else the nearest."""
    vertices = np.concatenate([part.vertices for part in scene.motor.parts.values()])
    vertices = apply(scene.world_from_motor, vertices)
    margin = _MARGIN_CM * METRES_PER_CM
    least_low, least_high = vertices.min(axis=0) - margin, vertices.max(axis=0) + margin

    def moved(by: Array) -> CropBox:
        low, high = (_BOX_CM + by * _PLAY_CM) * METRES_PER_CM
        return CropBox(np.minimum(low, least_low).round(5), np.maximum(high, least_high).round(5))

    # Axis by axis, not a matrix product: its rounding would depend on the BLAS in use.
    x, y, z = np.ascontiguousarray(points["xyz"].T)
    rows = scene.camera.world_from_camera[:3].astype(np.float32)
    world = np.stack([row[0] * x + row[1] * y + row[2] * z + row[3] for row in rows])
    on_motor = points["label"] > 0
    near = np.flatnonzero(moved(np.array([[-1.0], [1.0]])).holds(world) | on_motor)
    world, on_motor = world.take(near, axis=1), on_motor[near]

    fewest, most = np.multiply(_POINTS, (scene.camera.focal_px / _BENCHMARK_FOCAL_PX) ** 2)
    tried = []
    for _ in range(_ATTEMPTS):
        box = moved(rng.uniform(-1, 1, (2, 3)))
        inside = box.holds(world) | on_motor
        count = np.count_nonzero(inside)
        tried.append((max(fewest - count, count - most, 0), inside, box))
        if fewest <= count <= most:
            break
    _, inside, box = min(tried, key=lambda attempt: attempt[0])
    return points.take(near[inside]), box

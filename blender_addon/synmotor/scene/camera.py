"""A pinhole camera in OpenCV's frame: x right, y down, z forward."""

import math
from dataclasses import dataclass

import numpy as np

from ..motor.layout import Array
from ..motor.model import METRES_PER_CM
from ..params import Params, Span, param
from .transforms import pose, rotation

# Straight down, with the gear head towards the bottom of the image.
_OVERHEAD = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])


@dataclass(frozen=True, kw_only=True)
class CameraRanges(Params):
    """The camera is aimed at the motor's seat, and tilted in any direction."""

    width: int = param("whole", 1280, "Width", "Pixels across", 64, 4096, "px")
    height: int = param("whole", 960, "Height", "Pixels down", 48, 4096, "px")
    field_of_view_deg: float = param(
        "number", 43.6, "Field of View", "Angle across the image's width", 20, 100, "deg"
    )
    distance_cm: Span = param("span", (56.0, 64.0), "Distance", "From the motor", 30, 200, "cm")
    tilt_deg: Span = param("span", (0.0, 15.0), "Tilt", "Angle off the vertical", 0, 45, "deg")
    roll_deg: Span = param(
        "span", (-25.0, 25.0), "Roll", "Turn about the viewing direction", -180, 180, "deg"
    )


@dataclass(frozen=True, eq=False)
class Camera:
    width: int
    height: int
    focal_px: float
    world_from_camera: Array

    @property
    def intrinsics(self) -> Array:
        """K. Pixel centres are whole numbers."""
        centre_x, centre_y = (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[self.focal_px, 0, centre_x], [0, self.focal_px, centre_y], [0, 0, 1]])


def draw_camera(ranges: CameraRanges, target: Array, rng: np.random.Generator) -> Camera:
    bearing = rng.uniform(0, 360)
    tilt = rotation("y", rng.uniform(*ranges.tilt_deg))
    tilt = rotation("z", bearing) @ tilt @ rotation("z", -bearing)
    turn = tilt @ _OVERHEAD @ rotation("z", rng.uniform(*ranges.roll_deg))
    position = target - turn[:, 2] * rng.uniform(*ranges.distance_cm) * METRES_PER_CM
    focal_px = ranges.width / 2 / math.tan(math.radians(ranges.field_of_view_deg) / 2)
    return Camera(ranges.width, ranges.height, round(focal_px, 6), pose(turn, position))

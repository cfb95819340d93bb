"""Where the camera stands. Its frame is OpenCV's: x right, y down, z forward."""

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

    views: int = param("whole", 1, "Views", "Samples of each motor, in one pose", 1, 1000)
    distance_cm: Span = param("span", (56.0, 64.0), "Distance", "From the motor", 20, 1000, "cm")
    tilt_deg: Span = param("span", (0.0, 15.0), "Tilt", "Angle off the vertical", 0, 90, "deg")
    roll_deg: Span = param(
        "span", (-25.0, 25.0), "Roll", "Turn about the viewing direction", -180, 180, "deg"
    )
    aim_cm: float = param(
        "number", 0.0, "Aim", "How far it may aim off the seat, along each axis", 0, 50, "cm"
    )


def draw_camera(ranges: CameraRanges, seat: Array, rng: np.random.Generator) -> Array:
    """world_from_camera"""
    bearing = rng.uniform(0, 360)
    tilt = rotation("y", rng.uniform(*ranges.tilt_deg))
    tilt = rotation("z", bearing) @ tilt @ rotation("z", -bearing)
    turn = tilt @ _OVERHEAD @ rotation("z", rng.uniform(*ranges.roll_deg))
    away_cm = -turn[:, 2] * rng.uniform(*ranges.distance_cm) + ranges.aim_cm * rng.uniform(-1, 1, 3)
    return pose(turn, seat + away_cm * METRES_PER_CM)

"""Rigid transforms as 4 x 4 matrices."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..motor.layout import Array


def rotation(axis: str, degrees: float) -> Array:
    """3 x 3, anticlockwise about "x", "y" or "z"."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    about_x = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
    return np.roll(about_x, "xyz".index(axis), axis=(0, 1))


def pose(turn: Array, position: ArrayLike) -> Array:
    # Rounded, so that what is stored is exactly what was used, whatever the last bit was.
    return np.vstack([np.column_stack([turn, position]), (0, 0, 0, 1)]).round(10) + 0.0


def inverse(matrix: Array) -> Array:
    turn = matrix[:3, :3].T
    return pose(turn, -turn @ matrix[:3, 3])


def apply(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]

"""Rigid transforms as 4 x 4 matrices."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SynMotorError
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


def look_at(eye: ArrayLike, target: ArrayLike) -> Array:
    """The pose of an upright sensor (x right, y down, z forward) in a world with z up."""
    forward = np.subtract(target, eye, dtype=float)
    if not forward.any():
        raise SynMotorError("the sensor cannot look at the point where it stands")
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, (0, 0, 1)) if np.hypot(*forward[:2]) > 1e-9 else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    return pose(np.column_stack([right, np.cross(forward, right), forward]), eye)


def rigid(matrix: ArrayLike) -> Array:
    """A user's pose, checked."""
    matrix = np.asarray(matrix, float)
    if matrix.shape == (4, 4) and np.isfinite(matrix).all():
        turn = matrix[:3, :3]
        if np.allclose(turn.T @ turn, np.eye(3), atol=1e-4) and np.linalg.det(turn) > 0:
            return matrix
    raise SynMotorError("a sensor's pose is a 4 x 4 matrix of a rotation and a translation")


def between(start: Array, end: Array, shares: Array) -> Array:
    """[shares, 4, 4]: poses at an even speed of travel and of turning, the short way round."""
    turn = start[:3, :3].T @ end[:3, :3]
    axis = np.linalg.svd(turn - np.eye(3))[2][-1]  # what the turn leaves as it is
    cross = np.cross(np.eye(3), axis)
    angles = shares[:, None, None] * math.atan2(-np.trace(cross @ turn), np.trace(turn) - 1)
    poses = start + (end - start) * shares[:, None, None]
    turns = np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
    poses[:, :3, :3] = start[:3, :3] @ turns
    return poses

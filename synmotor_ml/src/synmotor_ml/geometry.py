"""Rigid transforms, as 4 x 4 matrices, and oriented boxes."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation

from .data.motors import Array

_THREE_OF_TWELVE = np.array(list(combinations(range(12), 3)))


def pose(turn: ArrayLike, position: ArrayLike = (0, 0, 0)) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn, position
    return matrix


def shift(by: ArrayLike) -> Array:
    return pose(np.eye(3), by)


def turn(degrees: ArrayLike) -> Array:
    """About the direction of `degrees`, by its length."""
    return pose(Rotation.from_rotvec(degrees, degrees=True).as_matrix())


def apply(matrix: Array, points: ArrayLike) -> Array:
    return np.asarray(np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3])


def looking(direction: Array) -> Array:
    """Into a frame whose y runs along `direction`, as a motor's does from its cover down."""
    along = direction / np.linalg.norm(direction)
    across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across /= np.linalg.norm(across)
    return pose([across, along, np.cross(across, along)])


@dataclass(frozen=True, eq=False)
class Box:
    """The columns of `rotation` are its axes."""

    kind: str
    centre: Array
    size: Array
    rotation: Array
    score: float = 1

    def iou(self, other: "Box") -> float:
        """Exact: what two boxes share is convex, and its corners lie on three of their faces."""
        apart = other.centre - self.centre
        if 2 * np.linalg.norm(apart) >= np.linalg.norm(self.size) + np.linalg.norm(other.size):
            return 0.0
        ours, theirs = self.rotation.T, other.rotation.T
        normals = np.concatenate([ours, -ours, theirs, -theirs])
        limits = np.concatenate([self.size, self.size, other.size, other.size]) / 2
        limits[6:] += normals[6:] @ apart
        meeting = _THREE_OF_TWELVE[np.abs(np.linalg.det(normals[_THREE_OF_TWELVE])) > 1e-9]
        corners = np.linalg.solve(normals[meeting], limits[meeting, None])[..., 0]
        corners = corners[(corners @ normals.T <= limits + 1e-7 * self.size.max()).all(axis=1)]
        try:
            shared = ConvexHull(corners).volume if len(corners) > 3 else 0.0
        except QhullError:  # they only touch
            return 0.0
        return float(shared / (self.size.prod() + other.size.prod() - shared))

"""Cut the object out of a raw depth-camera cloud. Points are [N, 3] in the camera's frame.

Floor, table and walls are the planes that run out of the picture at its sides. The object is a
clump that stands out from them, and does not reach those sides.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from ...data.motors import Array, Integers
from ...data.sampling import spread_out
from ...errors import InputError

Mask = NDArray[np.bool_]
_FOR_PLANES, _GUESSES, _MOST_PLANES = 1500, 96, 5
_ON_PLANE, _CELL, _REACH = 0.008, 0.02, 3.0  # of the median distance
_LEAST_PLANE, _LEAST_BACKGROUND, _LEAST_OBJECT = 0.06, 0.3, 0.01  # of the points
_LEAST_BESIDE = 0.01  # of the points, on a plane at each side of the object
_SIDE = 0.04  # of the picture's width, at its left and at its right
_LEAST_OF_SIDE = 0.15  # of the points there, which a background plane must hold
_SPREADS = 3.5  # of a plane's own noise, that still belong to it
# A depth camera's picture is mostly filled, and wider or deeper than a lone object's view.
_MOSTLY, _WHOLLY, _WIDE_DEG, _DEEP = 0.55, 0.9, 40, 2.2


class Isolated(NamedTuple):
    on_object: Mask
    normals: Array  # of the planes, on the camera's side


class _Plane(NamedTuple):
    normal: Array
    offset: float
    thickness: float = 1  # in units of the points' `tolerance`

    def heights(self, points: Array, tolerance: Array) -> Array:
        """From -1 to 1 on the plane."""
        return np.asarray((points @ self.normal + self.offset) / (tolerance * self.thickness))


def _largest_plane(points: Array, tolerance: Array, rng: Generator) -> _Plane | None:
    a, b, c = points[rng.integers(len(points), size=(3, _GUESSES))]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    near = np.abs(normals @ points.T - np.sum(normals * a, 1, keepdims=True)) < tolerance * lengths
    on_plane = near[near.sum(axis=1).argmax()]
    for _ in range(4):
        if on_plane.sum() < 10:
            return None
        centre, normal = (
            points[on_plane].mean(axis=0),
            np.linalg.eigh(np.cov(points[on_plane].T))[1][:, 0],
        )
        normal *= -1 if normal @ centre > 0 else 1
        off = np.abs((points - centre) @ normal) / tolerance
        thickness = float(np.clip(_SPREADS * 1.48 * np.median(off[on_plane]), 1, 4))
        on_plane = off < thickness
    return _Plane(normal, -normal @ centre, thickness)


def _background_planes(points: Array, sides: Mask, tolerance: Array) -> list[_Plane]:
    rng, left, found = np.random.default_rng(0), np.ones(len(points), bool), []
    for _ in range(_MOST_PLANES):
        if not (left.any() and (plane := _largest_plane(points[left], tolerance[left], rng))):
            break
        on_plane = left & (np.abs(plane.heights(points, tolerance)) < 1)
        if on_plane.mean() < _LEAST_PLANE:
            break
        if ((sides & on_plane).sum(axis=1) > _LEAST_OF_SIDE * sides.sum(axis=1)).any():
            found.append(plane)
        left &= ~on_plane
    return found


def _clumps(points: Array, cell: float) -> Integers:
    """Counted from 0."""
    cells = ((points - points.min(axis=0)) / cell).astype(np.intp).T
    grid = np.zeros(cells.max(axis=1) + 1, bool)
    grid[tuple(cells)] = True
    return np.asarray(ndimage.label(grid, np.ones((3, 3, 3)))[0][tuple(cells)] - 1)


def _over_or_under(points: Array, clumps: Integers, chosen: int, up: Array) -> Mask:
    """Of each clump. A far leg shows apart from its table, but lies under it."""
    flat = points - np.outer(points @ up, up)
    middles = np.stack([np.bincount(clumps, axis) for axis in flat.T], 1)
    middles = middles / np.bincount(clumps)[:, None]
    radii = np.zeros(len(middles))
    np.maximum.at(radii, clumps, np.linalg.norm(flat - middles[clumps], axis=1))
    apart = np.linalg.norm(middles - middles[chosen], axis=1)
    return np.asarray(apart <= np.maximum(radii, radii[chosen]))


def _is_surrounded(own: Array, planes: Array) -> bool:
    """In the picture, the planes show to the left and to the right of the clump."""
    (left, top), (right, bottom) = own.min(axis=1), own.max(axis=1)
    beside = planes[0, (planes[1] > top) & (planes[1] < bottom)]
    return bool(min((beside < left).sum(), (beside > right).sum()) > _LEAST_BESIDE * _FOR_PLANES)


def _object_in(points: Array, few: Integers, places: Array) -> Isolated | None:
    """`places` are across and down the picture, from 0 to 1."""
    distances, sides = np.linalg.norm(points, axis=1), [places[0] < _SIDE, places[0] > 1 - _SIDE]
    distance = np.median(distances[few])
    # A camera's noise grows with the square of the distance.
    tolerance = _ON_PLANE * distance * np.maximum(distances / distance, 1) ** 2
    if not (planes := _background_planes(points[few], np.array(sides)[:, few], tolerance[few])):
        return None
    clearance = np.min([plane.heights(points, tolerance) for plane in planes], axis=0)
    before = np.flatnonzero((clearance > 1) & (distances < _REACH * distance))
    if not 0 < len(before) <= (1 - _LEAST_BACKGROUND) * len(points):
        return None

    clumps, normals = (
        _clumps(points[before], _CELL * distance),
        np.array([p.normal for p in planes]),
    )
    solid = np.bincount(clumps, clearance[before] > 2) > 0  # and not a plane's noise
    solid &= np.bincount(clumps, (sides[0] | sides[1])[before]) == 0
    worth = np.bincount(clumps, np.exp(-8 * np.square(places[0, before] - 0.5)))
    worth *= solid & (np.bincount(clumps) >= _LEAST_OBJECT * len(points))
    for chosen in np.argsort(-worth)[: np.count_nonzero(worth)]:
        joined = _over_or_under(points[before], clumps, chosen, normals[normals[:, 1].argmin()])
        own = before[(joined & solid)[clumps]]
        if _is_surrounded(places[:, own], places[:, few[clearance[few] < 1]]):
            on_object = np.zeros(len(points), bool)
            on_object[own] = True
            return Isolated(on_object, normals)
    return None


def _angles(points: Array) -> Array:
    """[across and down, points]"""
    return np.asarray(np.degrees(np.arctan2(points.T[:2], points[:, 2])))


def isolated(points: Array, only_whole_pictures: bool = True) -> Isolated | None:
    """None for a cloud that shows an object alone.

    A lone sofa has planes with cushions on them, so by default only a whole picture is searched.
    """
    few = spread_out(len(points), _FOR_PLANES, np.random.default_rng(0))
    low, high = np.percentile(angles := _angles(points[few]), (0.5, 99.5), axis=1, keepdims=True)
    filled = (np.histogram2d(angles[0], angles[1], 10, np.hstack([low, high]))[0] > 0).mean()
    near, far = np.percentile(np.linalg.norm(points[few], axis=1), (1, 99))
    large = (high - low).max() > _WIDE_DEG or far > _DEEP * near
    if only_whole_pictures and not (large and filled > _MOSTLY):
        return None
    found = _object_in(points, few, (_angles(points) - low) / np.maximum(high - low, 1e-9))
    if not found and large and filled > _WHOLLY:
        raise InputError(
            "it fills a camera's picture, but no object stands clear of the picture's sides "
            "before a floor, table or wall; if all of it is the object, give background=keep"
        )
    return found

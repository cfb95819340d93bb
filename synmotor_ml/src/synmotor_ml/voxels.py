"""From a cloud to a dense grid. Points that are not finite are ignored."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
PAPER_SIDE = 65
_FLAT = 1e-3  # of the longest extent; a shorter one is rounding, and is not stretched


def _in_unit_cube(points: ArrayLike, keep_proportions: bool) -> Floats:
    """[N, 3] -> [3, N], from 0 to 1. An axis that does not fill that is centred."""
    axes = np.ascontiguousarray(np.asarray(points).T, float)
    if not (finite := np.isfinite(axes)).all():
        axes = axes[:, finite.all(axis=0)]
    if axes.size == 0:
        return np.empty((3, 0), np.float32)
    low, high = axes.min(axis=1, keepdims=True), axes.max(axis=1, keepdims=True)
    extent = high - low
    longest = extent.max() or 1
    length = np.where(keep_proportions | (extent <= _FLAT * longest), longest, extent)
    return np.asarray((axes - low) / length + (1 - extent / length) / 2, np.float32)


def occupancy(points: ArrayLike, side: int = PAPER_SIDE) -> NDArray[np.bool_]:
    """Par3DNet's grid, by [x, y, z]: each axis is stretched to the cloud's extent."""
    x, y, z = np.minimum((_in_unit_cube(points, False) * side).astype(np.intp), side - 1)
    grid = np.zeros(side**3, bool)
    grid[(x * side + y) * side + z] = True
    return grid.reshape(side, side, side)


def point_counts(points: ArrayLike, side: int, layers: int) -> Floats:
    """By [z, y, x], with the proportions kept.

    A point is shared between the two layers nearest to it, so a few layers lose no depth.
    """
    x, y, z = _in_unit_cube(points, True)
    column, row = (np.minimum((each * side).astype(np.int32), side - 1) for each in (x, y))
    depth = z * (layers - 1)
    front = np.minimum(depth.astype(np.int32), layers - 2)
    voxel, behind = ((front * side + row) * side + column).astype(np.intp), depth - front
    grid = np.zeros(side * side * layers, np.float32)
    behind = behind.astype(np.float32)
    np.add.at(grid, voxel, 1 - behind)
    np.add.at(grid[side * side :], voxel, behind)
    return grid.reshape(layers, side, side)

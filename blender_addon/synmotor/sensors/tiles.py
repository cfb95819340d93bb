"""Which tiles of an image show more than one flat surface, and so need their rays cast.

Where no edge crosses a tile, each flat surface covers all of it or none. If the four corners then
lie on one of them, so does every pixel between. An edge does not count if it joins two triangles
of one plane, or lies behind all four corners. A wire thinner than a pixel still has its edges.
"""

import numpy as np
from numpy.typing import NDArray

from ..motor.layout import Array
from .rays import Floats, Hits, RayCaster, dot, unit

TILE = 8
_FLAT = 3e-4  # the largest difference between two unit normals of one plane
_BEHIND = 1 - 1e-4  # of a corner's inverse depth; nearer to it than this, rounding could decide


def _parallel(a: Floats, b: Floats) -> NDArray[np.bool_]:
    return np.asarray(dot(a - b, a - b) < _FLAT**2)


def _creases(caster: RayCaster) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each edge that bounds a flat surface."""
    first, second, third = (caster.vertices.take(corner, axis=0) for corner in caster.faces.T)
    with np.errstate(invalid="ignore"):  # a triangle without area is parallel to none
        normals = unit(np.cross(second - first, third - first))
    a, b = caster.faces.ravel(), caster.faces[:, (1, 2, 0)].ravel()
    keys = np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)
    order = np.argsort(keys)
    pairs = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = order[pairs], order[pairs + 1]
    flat = _parallel(normals.take(one // 3, axis=0), normals.take(other // 3, axis=0))
    counts = np.ones(len(a), bool)
    counts[other] = False
    # An edge is inside a surface only if exactly two triangles run along it, in opposite ways.
    alone = np.diff(pairs, prepend=-2, append=len(a) + 2) > 1
    counts[one[flat & (a[one] == b[other]) & alone[1:] & alone[:-1]]] = False
    return a[counts], b[counts]


def edges_in_view(
    caster: RayCaster, pinhole: tuple[float, ...], rows: int, columns: int
) -> tuple[Array, Array]:
    """The ends of what the image shows of each edge: [3, edges] of x and y in tiles, and 1 / z."""
    fx, fy, cx, cy = np.divide(pinhole, TILE)
    x, y, z = caster.vertices.T.astype(float, order="C")
    points = np.stack([fx * x + cx * z, fy * y + cy * z, z])
    inside = np.stack([points[0], columns * z - points[0], points[1], rows * z - points[1]])
    sides_out = np.packbits(inside < 0, axis=0)[0]
    a, b = _creases(caster)
    shown = (sides_out[a] & sides_out[b]) == 0
    a, b = a[shown], b[shown]
    first, last = points.take(a, axis=1), points.take(b, axis=1)

    cut = np.flatnonzero(sides_out[a] | sides_out[b])
    at_first, at_last = inside[:, a[cut]], inside[:, b[cut]]
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = at_first / (at_first - at_last)
    enters = np.where(at_first < 0, crossing, 0).max(axis=0)
    leaves = np.maximum(np.where(at_last < 0, crossing, 1).min(axis=0), enters)
    start, along = first[:, cut], last[:, cut] - first[:, cut]
    first[:, cut], last[:, cut] = start + along * enters, start + along * leaves
    for end in first, last:
        end[2] = 1 / np.maximum(end[2], 1e-30)
        end[:2] = np.clip(end[:2] * end[2], 0, np.array([[columns], [rows]]) - 1e-6)
    return first, last


def _each_corner(grid: np.ndarray) -> list[np.ndarray]:
    return [grid[:-1, :-1], grid[1:, :-1], grid[:-1, 1:], grid[1:, 1:]]


def busy_tiles(
    first: Array, last: Array, corners: Hits, rows: int, columns: int
) -> NDArray[np.bool_]:
    """`corners` are the hits of the (rows + 1) x (columns + 1) rays through the tiles' corners."""
    surfaces = _each_corner(corners.surface.reshape(rows + 1, -1))
    facing = np.where(corners.surface[:, None] < 0, np.float32(1), corners.normals)
    normals = _each_corner(unit(facing).reshape(rows + 1, -1, 3))
    busy = np.zeros((rows, columns), bool)
    for surface, normal in zip(surfaces[1:], normals[1:], strict=True):
        busy |= (surface != surfaces[0]) | ~_parallel(normal, normals[0])
    nearness = _each_corner(np.nan_to_num(1 / corners.distance).reshape(rows + 1, -1))
    farthest, marks = np.minimum.reduce(nearness).ravel() * _BEHIND, busy.ravel()

    # A piece no longer than a tile lies in the tiles at the corners of its bounding box.
    along = last - first
    pieces = np.maximum(np.abs(along[0]), np.abs(along[1])).astype(np.intp) + 1
    step = (along / pieces).repeat(pieces, axis=1)
    starts = step * (np.arange(pieces.sum()) - (np.cumsum(pieces) - pieces).repeat(pieces))
    starts += first.repeat(pieces, axis=1)
    ends = starts + step
    (x0, y0), (x1, y1) = starts[:2].astype(np.intp), ends[:2].astype(np.intp)
    nearest = np.maximum(starts[2], ends[2])
    for row in y0 * columns, y1 * columns:
        for tiles in row + x0, row + x1:
            marks[tiles[nearest >= farthest.take(tiles)]] = True
    return busy

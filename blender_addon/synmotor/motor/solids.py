"""Closed solids to build parts from. All stand along z, and booleans keep them watertight."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from manifold3d import CrossSection, Manifold, Mesh64, OpType
from numpy.typing import ArrayLike

from .layout import Array, Point

ORIGIN = (0.0, 0.0)


def union(solids: Iterable[Manifold]) -> Manifold:
    return Manifold.batch_boolean(list(solids), OpType.Add)


def rotated(solid: Manifold, matrix: Array, offset: ArrayLike = (0, 0, 0)) -> Manifold:
    return solid.transform(np.column_stack([matrix, offset]))


def _segments(radius: float) -> int:
    """A multiple of four, so that a circle is its true size along both axes; flat to 0.004 cm."""
    return 4 * math.ceil(math.pi * math.sqrt(radius / 0.008) / 4)


def circle(radius: float, centre: Point = ORIGIN) -> CrossSection:
    return CrossSection.circle(radius, _segments(radius)).translate(centre)


def rectangle(x: Point, y: Point) -> CrossSection:
    return CrossSection.square((x[1] - x[0], y[1] - y[0])).translate((x[0], y[0]))


def prism(outline: CrossSection, low: float, high: float) -> Manifold:
    return _between(outline.extrude(1), low, high)


def _between(unit_high: Manifold, low: float, high: float) -> Manifold:
    # Not scale and translate: low + (high - low) may miss `high`, and flush faces must be equal.
    def stretch(points: Array) -> Array:
        return np.column_stack([points[:, :2], np.where(points[:, 2] > 0.5, high, low)])

    return unit_high.warp_batch(stretch)


def box(x: Point, y: Point, z: Point) -> Manifold:
    return Manifold.hull_points(np.array([(a, b, c) for a in x for b in y for c in z], float))


def rod(radius: float, low: float, high: float, centre: Point = ORIGIN) -> Manifold:
    return turned([(0, low), (radius, low), (radius, high), (0, high)], centre)


def turned(profile: Sequence[Sequence[float]], centre: Point = ORIGIN) -> Manifold:
    """Revolve anticlockwise (radius, z) corners; a third number rounds that corner."""
    points = _rounded(profile)
    solid = CrossSection(points).revolve(_segments(points[:, 0].max()))
    return solid.translate((*centre, 0))


def _rounded(corners: Sequence[Sequence[float]]) -> Array:
    points = []
    for index, (x, y, *size) in enumerate(corners):
        if not size:
            points.append((x, y))
            continue
        ends = []
        for other in corners[index - 1], corners[(index + 1) % len(corners)]:
            share = size[0] / math.hypot(other[0] - x, other[1] - y)
            ends.append(((other[0] - x) * share, (other[1] - y) * share))
        (ax, ay), (bx, by) = ends
        bulge = 1 - math.sqrt(0.5)  # puts the middle point of a right angle on the arc
        points += [(x + ax, y + ay), (x + (ax + bx) * bulge, y + (ay + by) * bulge)]
        points.append((x + bx, y + by))
    return np.array(points, dtype=float)


def pad(discs: Iterable[tuple[Point, float]], low: float, high: float, edge: float) -> Manifold:
    """The convex plate round (centre, radius) discs, with its top edge rounded by `edge`."""
    points = []
    for (x, y), radius in discs:
        angles = np.linspace(0, 2 * np.pi, _segments(radius), endpoint=False)
        for r, z in _rounded([(radius, low), (radius, high, edge), (0, high)])[:-1]:
            ring = [x + r * np.cos(angles), y + r * np.sin(angles), np.full_like(angles, z)]
            points.append(np.column_stack(ring))
    return Manifold.hull_points(np.concatenate(points))


def fin(path: Sequence[tuple[Point, float]], base: float, width: float) -> Manifold:
    """A thin wall along (point, height) stations, standing on `base`."""
    stations = np.array([point for point, _ in path])
    along = np.gradient(stations, axis=0)
    across = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True) * width / 2
    rings = []
    for point, side, (_, height) in zip(stations, across, path, strict=True):
        low, high = sorted((base, height))
        left, right = point + side, point - side
        rings.append([(*right, low), (*left, low), (*left, high), (*right, high)])
    return loft(np.array(rings))


def loft(rings: Array) -> Manifold:
    """Join (ring, point, xyz) loops, anticlockwise about their direction of travel.

    The two end loops must be wholly visible from their own centres.
    """
    count, size, _ = rings.shape
    grid = np.arange(count * size).reshape(count, size)
    ahead = np.roll(grid, -1, axis=1)
    sides = _quads(grid[:-1], ahead[:-1], ahead[1:], grid[1:])
    ends = (grid[0], rings[0].mean(axis=0)), (grid[-1], rings[-1].mean(axis=0))
    return _capped(rings.reshape(-1, 3), sides, *ends)


def helix(profile: Sequence[Point], pitch: float, start: float, turns: int, steps: int) -> Manifold:
    """A right-handed thread of one pitch's (radius, z) profile. Its ragged ends need trimming."""
    radii, heights = np.array(profile).T
    turn = np.arange(turns * steps + 1)[:, None] / steps
    angle = 2 * np.pi * turn
    points = np.stack(
        [radii * np.cos(angle), radii * np.sin(angle), start + pitch * turn + heights], axis=-1
    )
    grid = np.arange(points.size // 3).reshape(points.shape[:2])
    first, last = grid[:, 0], grid[:, -1]
    sides = np.concatenate(
        [
            _quads(grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]),
            _quads(last[: -steps - 1], last[1:-steps], first[steps + 1 :], first[steps:-1]),
        ]
    )
    crest = start + heights[radii == radii.max()].mean()
    bottom = np.concatenate([first[: steps + 1], grid[0, :0:-1]]), (0, 0, crest)
    top = np.concatenate([last[-steps - 1 :], grid[-1, -2::-1]]), (0, 0, crest + turns * pitch)
    return _capped(points.reshape(-1, 3), sides, bottom, top)


def _quads(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def _capped(
    points: Array,
    sides: np.ndarray,
    bottom: tuple[np.ndarray, ArrayLike],
    top: tuple[np.ndarray, ArrayLike],
) -> Manifold:
    """Close a tube with a fan at each (loop, apex) end."""
    fans = [
        np.column_stack([loop, np.roll(loop, -1), np.full_like(loop, len(points) + end)])
        for end, loop in enumerate((bottom[0][::-1], top[0]))
    ]
    vertices = np.vstack([points, bottom[1], top[1]])
    return Manifold(Mesh64(vertices, np.concatenate([sides, *fans]).astype(np.uint64)))

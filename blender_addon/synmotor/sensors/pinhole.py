"""A camera's rays, of which only those near an edge need casting.

Where no triangle's edge crosses a tile of the image, each triangle covers all of it or none. If
the tile's four corners then hit one triangle, so does every pixel between them, and the inverse of
its depth is linear there. This is exact: a wire thinner than a pixel still has its edges.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..motor.layout import Array
from .rays import Floats, Hits, RayCaster, dot
from .sensor import Sensor

_TILE = 8
_PIXELS_A_TRIANGLE = 6  # with fewer, finding the edges takes longer than casting every ray


def rays_through(pinhole: tuple[float, ...], columns: Array, rows: Array) -> Floats:
    """With z = 1, so that the distance travelled is the depth. The two arrays broadcast."""
    fx, fy, cx, cy = pinhole
    rays = np.ones((*np.broadcast_shapes(columns.shape, rows.shape), 3), np.float32)
    rays[..., 0], rays[..., 1] = (columns - cx) / fx, (rows - cy) / fy
    return rays.reshape(-1, 3)


@lru_cache(maxsize=3)
def pixel_rays(pinhole: tuple[float, ...], width: int, height: int) -> tuple[Floats, Floats]:
    """Row by row, and their lengths."""
    rays = rays_through(pinhole, np.arange(float(width)), np.arange(float(height))[:, None])
    return rays, np.sqrt(dot(rays, rays))


def _edges_in_view(
    caster: RayCaster, sensor: Sensor, rows: int, columns: int
) -> tuple[Array, Array]:
    """The two ends, [2, edges], of what the image shows of each edge; in tiles."""
    fx, fy, cx, cy = np.divide(sensor.pinhole, _TILE)
    x, y, z = np.concatenate(caster.vertices).T.astype(float, order="C")
    points = np.stack([fx * x + cx * z, fy * y + cy * z, z])
    inside = np.stack([points[0], columns * z - points[0], points[1], rows * z - points[1]])
    sides_out = np.packbits(inside < 0, axis=0)[0]
    starts = np.cumsum([0, *map(len, caster.vertices[:-1])])
    faces = np.concatenate(
        [s.faces + start for s, start in zip(caster.surfaces, starts, strict=True)]
    )
    a, b = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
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
    limit = np.array([[columns], [rows]]) - 1e-6
    first, last = (np.clip(end[:2] / np.maximum(end[2], 1e-30), 0, limit) for end in (first, last))
    return first, last


def _crossed(first: Array, last: Array, rows: int, columns: int) -> NDArray[np.bool_]:
    """The tiles that these edges touch, and a few beside them."""
    crossed = np.zeros(rows * columns, bool)

    def mark(one: Array, other: Array) -> None:
        """Pieces no longer than a tile lie in the tiles at the corners of their bounding box."""
        (x0, y0), (x1, y1) = one.astype(np.intp), other.astype(np.intp)
        for row in y0 * columns, y1 * columns:
            crossed[row + x0] = crossed[row + x1] = True

    along = last - first
    pieces = np.maximum(np.abs(along[0]), np.abs(along[1])).astype(np.intp) + 1
    short = pieces == 1
    mark(first.compress(short, axis=1), last.compress(short, axis=1))
    first, along, pieces = first[:, ~short], along[:, ~short], pieces[~short]
    step = (along / pieces).repeat(pieces, axis=1)
    number = np.arange(pieces.sum()) - (np.cumsum(pieces) - pieces).repeat(pieces)
    starts = first.repeat(pieces, axis=1) + step * number
    mark(starts, starts + step)
    return crossed.reshape(rows, columns)


def cast_pixels(caster: RayCaster, sensor: Sensor, with_normals: bool) -> Hits:
    """What `caster.cast` gives for every pixel's ray; without faces, and normals only if asked."""
    (height, width), (rays, _) = (
        sensor.shape,
        pixel_rays(sensor.pinhole, sensor.width, sensor.height),
    )
    if caster.triangles * _PIXELS_A_TRIANGLE > len(rays):
        return caster.cast(rays)
    rows, columns = -(-height // _TILE), -(-width // _TILE)
    first, last = _edges_in_view(caster, sensor, rows, columns)
    if np.abs(last - first).max(axis=0).sum() > len(rays):  # many long edges
        return caster.cast(rays)
    across, down = (np.arange(tiles + 1.0) * _TILE for tiles in (columns, rows))
    corners = caster.cast(rays_through(sensor.pinhole, across, down[:, None]))
    triangle = np.where(
        corners.surface < 0, -1, corners.surface.astype(np.int64) << 32 | corners.face
    )
    triangle = triangle.reshape(rows + 1, -1)
    plain = ~_crossed(first, last, rows, columns)
    for other in triangle[1:, :-1], triangle[:-1, 1:], triangle[1:, 1:]:
        plain &= other == triangle[:-1, :-1]

    def per_pixel(tiles: np.ndarray) -> np.ndarray:
        pixels = tiles[:rows].repeat(_TILE, axis=1)[:, :width].repeat(_TILE, axis=0)[:height]
        return pixels.reshape(-1, *tiles.shape[2:])

    inverse = 1 / corners.distance.reshape(rows + 1, -1)
    share = np.arange(_TILE, dtype=np.float32) / np.float32(_TILE)
    lines = (inverse[:, :-1, None] + np.diff(inverse)[..., None] * share).reshape(rows + 1, -1)[
        :, :width
    ]
    depth = np.diff(lines, axis=0)[:, None] * share[:, None]
    depth += lines[:-1, None]
    depth = np.reciprocal(depth, out=depth).reshape(-1)[: height * width]
    surface = per_pixel(corners.surface.reshape(rows + 1, -1))

    near_edges = np.flatnonzero(per_pixel(~plain))
    hits = caster.cast(rays.take(near_edges, axis=0))
    depth[near_edges], surface[near_edges] = hits.distance, hits.surface
    normals = hits.normals[:0]
    if with_normals:
        normals = per_pixel(corners.normals.reshape(rows + 1, -1, 3))
        normals[near_edges] = hits.normals
    return Hits(depth, surface, hits.face[:0], normals)

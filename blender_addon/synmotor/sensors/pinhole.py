"""A camera's rays. It skips the rays, or else the triangles, that cannot change the result."""

from functools import lru_cache

import numpy as np

from ..cores import in_blocks
from ..motor.layout import Array
from .rays import Floats, Hits, RayCaster, dot
from .sensor import Sensor
from .tiles import TILE, busy_tiles, edges_in_view

_PIXELS_A_TRIANGLE = 6  # with fewer, finding the edges takes longer than casting every ray
_MARGIN_PX = 0.01  # for rounding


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


def _on_pixels(caster: RayCaster, sensor: Sensor) -> RayCaster:
    """Without the triangles that lie between the pixels' centres, or outside the image."""
    (fx, fy, cx, cy), (x, y, z) = map(np.float32, sensor.pinhole), caster.vertices.T
    z = np.where(z > 0, z, np.float32("nan"))  # a triangle that reaches behind the camera is kept
    images = (fx * x / z + cx, sensor.width), (fy * y / z + cy, sensor.height)
    lost = np.zeros(len(caster.faces), bool)

    def test(block: slice) -> None:
        corners = caster.faces[block].T.astype(np.intp, order="C")
        for places, size in images:
            low, high = (extreme(places.take(corners), axis=0) for extreme in (np.min, np.max))
            first = np.maximum(np.ceil(low - _MARGIN_PX), 0)
            lost[block] |= first > np.minimum(high + _MARGIN_PX, size - 1)

    in_blocks(len(lost), test)
    lost[0] = False  # Embree needs one
    return caster.only(np.flatnonzero(~lost))


def cast_pixels(caster: RayCaster, sensor: Sensor, with_normals: bool, only_cast: bool) -> Hits:
    """What `caster.cast` gives for every pixel's ray; the normals only if asked for.

    `only_cast` says that the caster is not needed afterwards, so its tree need not be built.
    """
    (height, width), (rays, _) = (
        sensor.shape,
        pixel_rays(sensor.pinhole, sensor.width, sensor.height),
    )
    if len(caster.faces) * _PIXELS_A_TRIANGLE > len(rays):
        return (_on_pixels(caster, sensor) if only_cast else caster).cast(rays)
    rows, columns = -(-height // TILE), -(-width // TILE)
    first, last = edges_in_view(caster, sensor.pinhole, rows, columns)
    if np.abs(last - first)[:2].max(axis=0).sum() > len(rays):  # many long edges
        return caster.cast(rays)
    across, down = (np.arange(tiles + 1.0) * TILE for tiles in (columns, rows))
    corners = caster.cast(rays_through(sensor.pinhole, across, down[:, None]))

    def per_pixel(tiles: np.ndarray) -> np.ndarray:
        pixels = tiles[:rows].repeat(TILE, axis=1)[:, :width].repeat(TILE, axis=0)[:height]
        return pixels.reshape(-1, *tiles.shape[2:])

    # On a plane, the inverse of the depth is linear in the image.
    inverse = 1 / corners.distance.reshape(rows + 1, -1)
    share = np.arange(TILE, dtype=np.float32) / np.float32(TILE)
    lines = inverse[:, :-1, None] + np.diff(inverse)[..., None] * share
    lines = lines.reshape(rows + 1, -1)[:, :width]
    depth = np.diff(lines, axis=0)[:, None] * share[:, None]
    depth += lines[:-1, None]
    depth = np.reciprocal(depth, out=depth).reshape(-1)[: height * width]
    surface = per_pixel(corners.surface.reshape(rows + 1, -1))

    near_edges = np.flatnonzero(per_pixel(busy_tiles(first, last, corners, rows, columns)))
    hits = caster.cast(rays.take(near_edges, axis=0))
    depth[near_edges], surface[near_edges] = hits.distance, hits.surface
    normals = hits.normals[:0]
    if with_normals:
        normals = per_pixel(corners.normals.reshape(rows + 1, -1, 3))
        normals[near_edges] = hits.normals
    return Hits(depth, surface, normals)

"""Time of flight: pixels mix the ranges at an edge, and far ranges fold back."""

import numpy as np

from ..pinhole import rays_through
from ..rays import Floats, dot, unit
from .view import Reading, View

_EDGE = 0.005  # a bend in inverse depth of this share; on a plane it is straight
_ACROSS_A_PIXEL = np.array([-1, 0, 1]) / 3


def _on_edges(view: View) -> np.ndarray:
    inverse = np.nan_to_num(1 / view.hits.distance).reshape(view.sensor.shape)
    around = np.pad(inverse, 1, mode="reflect", reflect_type="odd")
    bends = around[2:, 1:-1] + around[:-2, 1:-1], around[1:-1, 2:] + around[1:-1, :-2]
    bent = np.maximum(*(np.abs(both - 2 * inverse) for both in bends)) > _EDGE * inverse
    return np.flatnonzero(bent.ravel() & ~np.isnan(view.distance))


def _mixed(view: View, pixels: np.ndarray) -> Floats:
    """The mean depth over each pixel, weighted by how much light comes back."""
    rows, columns = np.divmod(pixels[:, None, None], view.sensor.width)
    rays = rays_through(
        view.sensor.pinhole, columns + _ACROSS_A_PIXEL, rows + _ACROSS_A_PIXEL[:, None]
    )
    hits = view.caster.cast(rays)
    seen = hits.distance <= view.sensor.max_range_m
    light, depth = np.zeros((2, len(rays)), np.float32)
    depth[seen] = hits.distance[seen]
    light[seen] = (np.abs(dot(unit(hits.normals[seen]), unit(rays[seen]))) + 1e-3) / depth[
        seen
    ] ** 2
    return np.asarray((light * depth).reshape(-1, 9).sum(1) / light.reshape(-1, 9).sum(1))


def measure(view: View) -> Reading:
    sensor, depth = view.sensor, view.distance.copy()
    if sensor.mixed_pixels:
        pixels = _on_edges(view)
        depth[pixels] = _mixed(view, pixels)
    if sensor.back_folding:
        depth %= np.float32(sensor.max_range_m / 2) / view.lengths
    return Reading(depth)

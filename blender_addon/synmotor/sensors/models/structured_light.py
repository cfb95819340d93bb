"""An industrial fringe-projection camera: it measures as well as the light that comes back."""

import math

import numpy as np

from ...cores import in_blocks
from ..rays import Floats, dot, unit
from .view import Reading, View

_REFERENCE_M = 0.6
_SATURATED = 25.0  # times white's light: a mirror's highlight burns the pattern out
_MOST_NOISE = 6.0  # times that on white
_PATCH_CELL = 5
_OUTLIER_SHARE_OF_RANGE = 0.03
_LUMINANCE = (0.2126, 0.7152, 0.0722)


def _reflectance(view: View) -> Floats:
    """For each surface: its diffuse part, its specular part, and the width of its highlight."""
    table = []
    for material in (surface.material for surface in view.caster.surfaces):
        bright, metal = float(np.dot(material.colour, _LUMINANCE)), material.metallic
        width = max(material.roughness, 0.05) ** 4
        table.append((bright * (1 - metal * (1 - width)), 0.04 + (bright - 0.04) * metal, width))
    return np.array(table, np.float32)


def _signal(view: View, pixels: np.ndarray, reflectance: Floats) -> Floats:
    """The light that each pixel gets, as a share of that from white, face on."""
    rays = view.rays.take(pixels, axis=0)
    points = rays * view.distance[pixels, None]
    normals, to_camera = unit(view.hits.normals.take(pixels, axis=0)), -unit(rays)
    facing = dot(normals, to_camera)
    normals *= np.sign(facing)[:, None]
    to_projector = unit(view.projector - points)
    diffuse, specular, width = reflectance.take(view.hits.surface[pixels], axis=0).T
    halfway = dot(normals, unit(to_camera + to_projector))
    highlight = width / np.square(halfway * halfway * (width - 1) + 1)  # GGX, times pi
    signal = (diffuse + specular * highlight / 4) * np.maximum(dot(normals, to_projector), 0)
    steep = np.abs(facing) < math.cos(math.radians(view.sensor.max_incidence_deg))
    return np.asarray(signal * (~steep & (signal < _SATURATED)))


def measure(view: View) -> Reading:
    sensor, rng, depth = view.sensor, view.rng, view.distance.copy()
    seen, signal, reflectance = (
        np.flatnonzero(~np.isnan(depth)),
        np.zeros_like(depth),
        _reflectance(view),
    )
    signal[seen] = view.lit(view.rays.take(seen, axis=0) * depth[seen, None])
    seen = np.flatnonzero(signal)
    in_blocks(
        len(seen), lambda block: signal.put(seen[block], _signal(view, seen[block], reflectance))
    )
    # Weak points drop out in patches with ragged borders.
    luck = 0.4 * view.smooth_noise(_PATCH_CELL) + 0.25 * rng.standard_normal(len(depth), np.float32)
    depth[signal <= sensor.weak_signal * np.maximum(1 + luck, 0.05)] = np.nan
    factor = np.square(depth / _REFERENCE_M) / np.sqrt(np.clip(signal, _MOST_NOISE**-2, 1))
    strays = rng.integers(len(depth), size=rng.binomial(len(depth), sensor.outliers))
    depth[strays] *= 1 + _OUTLIER_SHARE_OF_RANGE * rng.standard_normal(len(strays), np.float32)
    return Reading(depth, factor)

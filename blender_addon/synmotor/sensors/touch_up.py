"""Make good a cheap render that sampled only the pixels' centres, by what is known of the scene."""

import numpy as np
from numpy.typing import NDArray

from .pinhole import rays_through
from .rays import Floats, dot
from .truth import Truth, depth_and_normals

_BEND = 0.99  # the cosine between two pixels' normals, below which an edge lies between them
_STEP_PX = 6  # a step in depth, in a pixel's widths, above which one does
_FILTER_PX = 0.42  # the spread of Cycles' own pixel filter
# Eight places in a pixel, no two in one row or column, with a spread of 1
_PLACES = np.array([(1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7)]) / 4.58
_SMOOTHING_PASSES = 8


def _breaks(truth: Truth, axis: int) -> NDArray[np.bool_]:
    """Whether an edge lies between each pixel and the next along `axis`, which comes first."""
    surface = truth.surface.swapaxes(0, axis)
    depth, normals = truth.depth.swapaxes(0, axis), truth.normals.swapaxes(0, axis)
    steps = np.abs(depth[1:] - depth[:-1]) > depth[1:] * (_STEP_PX / truth.camera.pinhole[0])
    bends = (dot(normals[1:], normals[:-1]) < _BEND) & (surface[1:] >= 0)
    return np.asarray((surface[1:] != surface[:-1]) | steps | bends)


def smoothed(light: Floats, truth: Truth) -> Floats:
    """In place of a denoiser: light spreads to the next pixel, but never over an edge."""
    light = light.copy()
    shares = [np.float32(1 / 3) * ~_breaks(truth, axis)[..., None] for axis in (0, 1)]
    for _ in range(_SMOOTHING_PASSES):
        for axis, share in enumerate(shares):
            lines = light.swapaxes(0, axis)
            flow = (lines[1:] - lines[:-1]) * share
            lines[:-1] += flow
            lines[1:] -= flow
    return light


def antialiased(light: Floats, truth: Truth) -> Floats:
    """Each pixel at an edge becomes the mean of eight rays through it. A ray takes its light from
    those of the four pixels round it that show the same face of the same surface."""
    at_edge, (height, width) = np.zeros(truth.depth.shape, bool), truth.depth.shape
    for axis in 0, 1:
        marks, breaks = at_edge.swapaxes(0, axis), _breaks(truth, axis)
        marks[1:] |= breaks
        marks[:-1] |= breaks
    rows, columns = np.nonzero(at_edge)
    colours, normals = light.reshape(-1, 3), truth.normals.reshape(-1, 3)
    mean = np.zeros((len(rows), 3), np.float32)
    for dx, dy in (_PLACES * _FILTER_PX).tolist():
        rays = rays_through(truth.camera.pinhole, columns + dx, rows + dy)
        hits = truth.caster.cast(rays)
        depth, normal = depth_and_normals(hits, rays)
        step = depth * np.float32(_STEP_PX / truth.camera.pinhole[0]) + np.float32(1e-9)
        mixed, total = np.zeros_like(mean), np.zeros_like(depth)
        for right, down in np.ndindex(2, 2):
            x = (columns + right * int(np.sign(dx))).clip(0, width - 1)
            pixel = (rows + down * int(np.sign(dy))).clip(0, height - 1) * width + x
            unlike = np.square((truth.depth.take(pixel) - depth) / step).clip(0, 4)
            unlike += 10 * (1 - dot(normals.take(pixel, axis=0), normal))
            unlike += np.float32(8) * (truth.surface.take(pixel) != hits.surface)
            nearness = (abs(dx) if right else 1 - abs(dx)) * (abs(dy) if down else 1 - abs(dy))
            weight = np.exp(-unlike) * np.float32(nearness)
            mixed += colours.take(pixel, axis=0) * weight[:, None]
            total += weight
        mean += mixed / total[:, None]
    result = colours.reshape(light.shape).copy()
    result[rows, columns] = mean / len(_PLACES)
    return result

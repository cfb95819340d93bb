"""Kinect: the shift of a projected pattern, matched in a window and kept in eighths of a pixel."""

from itertools import product

import numpy as np

from .view import Reading, View

_STEPS_A_PIXEL = 8
_WINDOW = 9
_SAME_SURFACE_PX = 1.5
_LEAST_SUPPORT = 0.4  # of the window; things thinner than about four pixels are not matched
_NOISE_CELL = 12


def measure(view: View) -> Reading:
    sensor, (height, width) = view.sensor, view.sensor.shape
    at_one_metre = np.float32(sensor.pinhole[0] * sensor.baseline_m)
    disparity = at_one_metre / view.distance
    seen = np.flatnonzero(~np.isnan(disparity))
    disparity[seen[~view.lit(view.rays[seen] * view.distance[seen, None])]] = np.nan

    image = disparity.reshape(height, width)
    around, support = np.pad(image, _WINDOW // 2, mode="edge"), np.zeros(image.shape, np.uint8)
    low, high = image - np.float32(_SAME_SURFACE_PX), image + np.float32(_SAME_SURFACE_PX)
    for row, column in product(range(_WINDOW), repeat=2):
        other = around[row : row + height, column : column + width]
        support += (other > low) & (other < high)
    disparity += np.float32(sensor.disparity_noise_px) * view.smooth_noise(_NOISE_CELL)
    disparity = np.rint(disparity * _STEPS_A_PIXEL) / _STEPS_A_PIXEL
    disparity[(support.ravel() < _LEAST_SUPPORT * _WINDOW**2) | (disparity <= 0)] = np.nan
    return Reading(at_one_metre / disparity)

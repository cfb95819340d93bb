"""Rotating lasers: a row for each laser, and a column for each firing."""

import numpy as np

from ..rays import Floats
from ..sensor import Sensor
from .view import Reading, View


def laser_rays(sensor: Sensor) -> Floats:
    """Of length 1."""
    azimuth = np.radians(sensor.azimuth_deg[0] + sensor.step_deg * np.arange(sensor.shape[1]))
    elevation = np.radians(sensor.elevations_deg)[:, None]
    level = np.cos(elevation)
    xyz = np.broadcast_arrays(level * np.sin(azimuth), -np.sin(elevation), level * np.cos(azimuth))
    return np.stack(xyz, axis=-1).reshape(-1, 3).astype(np.float32)


def measure(view: View) -> Reading:
    lasers, firings = view.sensor.shape
    bias = view.device_rng.normal(0, view.sensor.bias_m, lasers).astype(np.float32)
    return Reading(view.distance + bias.repeat(firings))

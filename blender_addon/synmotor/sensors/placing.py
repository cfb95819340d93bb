"""Where to put a sensor to scan some meshes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import SynMotorError
from ..motor.layout import Array
from ..params import Params, param, unit_param
from ..scene import Surface, look_at
from .sensor import Sensor

_NARROWEST_DEG = 15  # a lidar with few lasers cannot take a whole object in from any distance


def _point(label: str, help: str) -> Any:
    return param("numbers", None, label, help, -1e9, 1e9, "m", lengths=range(3, 4))


def bounds_of(surfaces: Sequence[Surface]) -> Array:
    ends = np.array([end(s.vertices, axis=0) for s in surfaces for end in (np.min, np.max)])
    return np.array([ends.min(axis=0), ends.max(axis=0)])


def distance_to_see(radius: float, sensor: Sensor) -> float:
    """From a sphere's centre to where the sensor takes it all in."""
    if sensor.is_lidar:
        half = math.radians(max(np.ptp(sensor.elevations_deg) / 2, _NARROWEST_DEG))
    else:
        fx, fy, _, _ = sensor.pinhole
        half = math.atan(min(sensor.width / fx, sensor.height / fy) / 2)
    return max(radius / math.sin(half), sensor.min_range_m + radius)


def _in_front(bounds: Array, sensor: Sensor) -> Array:
    """From the centre to a place on the -y side."""
    direction = np.array([0.3, -1, 0 if sensor.is_lidar else 0.3])
    distance = distance_to_see(float(np.linalg.norm(bounds[1] - bounds[0])) / 2, sensor)
    return np.asarray(direction / np.linalg.norm(direction) * distance)


@dataclass(frozen=True, kw_only=True)
class Placement(Params):
    """The sensor stands upright in a world with z up."""

    unit: str = unit_param("Unit of the mesh files")
    position: tuple[float, ...] | None = _point("Position", "Of the sensor; by default it sees all")
    look_at: tuple[float, ...] | None = _point("Look At", "Its aim; by default the meshes' centre")
    end_position: tuple[float, ...] | None = _point(
        "End Position", "Where a lidar has moved to by its last firing"
    )

    def poses(self, surfaces: Sequence[Surface], sensor: Sensor) -> tuple[Array, Array | None]:
        """At the start of the scan and, if it moves, at the end."""
        bounds = bounds_of(surfaces)
        target = self.look_at or bounds.mean(axis=0)
        start = look_at(self.position or target + _in_front(bounds, sensor), target)
        if self.end_position is None:
            return start, None
        if not sensor.is_lidar:
            raise SynMotorError("only a lidar can move during a scan")
        end = start.copy()
        end[:3, 3] = self.end_position
        return start, end

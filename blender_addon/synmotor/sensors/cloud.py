"""The result of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..motor.layout import Array
from ..scene import Surface
from .rays import Floats, Indices
from .sensor import Sensor

# One point, as it is stored in a PLY file.
POINT = np.dtype([("xyz", "<f4", 3), ("label", "u1"), ("instance", "<u2")])
COLOURED_POINT = np.dtype([*POINT.descr, ("rgb", "u1", 3)])
Records = NDArray[Any]  # of either


@dataclass(frozen=True, eq=False)
class Scan:
    """Its arrays have one entry a ray, row by row, with NaN where there is no point."""

    sensor: Sensor
    surfaces: Sequence[Surface]
    poses: Array  # world_from_sensor: one, or one for each column if it moved
    rays: Floats
    distance: Floats  # the truth, in the ray's own lengths
    surface: Indices  # -1 for none
    measured: Records
    sigma_m: float

    def xyz(self, clean: bool = False, world: bool = False) -> NDArray[Any]:
        """In metres. In the sensor's frame, a point is where it was at the moment of its ray."""
        xyz = self.rays * self.distance[:, None] if clean else self.measured["xyz"]
        if not world:
            return xyz
        columns = xyz.reshape(-1, len(self.poses), 3).transpose(1, 0, 2)
        moved = columns @ self.poses[:, :3, :3].transpose(0, 2, 1) + self.poses[:, None, :3, 3]
        return np.asarray(moved.transpose(1, 0, 2).reshape(-1, 3))

    @cached_property
    def _measured_at(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.measured["xyz"][:, 2]))

    def kept(self, clean: bool = False) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.distance)) if clean else self._measured_at

    def points(self, clean: bool = False, world: bool = False, organised: bool = False) -> Records:
        """Records with `xyz`, `label` and `instance`. `organised` keeps every ray's."""
        points = self.measured
        if clean or world:
            points = points.copy()
            points["xyz"] = self.xyz(clean, world)
        kept = self.kept(clean)
        return points if organised or kept.all() else points.take(np.flatnonzero(kept))

    def coloured(self, picture: NDArray[np.uint8]) -> "Scan":
        """Its points then have `rgb`, from a picture with a pixel for each ray."""
        rows = self.measured.view(np.uint8).reshape(-1, POINT.itemsize), picture.reshape(-1, 3)
        return replace(self, measured=np.hstack(rows).view(COLOURED_POINT)[:, 0])

    def colours(self) -> NDArray[np.uint8]:
        """[rays, 3]: the sRGB of each surface's material, and black for none."""
        table = np.array(
            [*(surface.material.srgb for surface in self.surfaces), (0, 0, 0)], np.uint8
        )
        return table.take(self.surface, axis=0)

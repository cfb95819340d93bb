"""What lies behind each pixel of a colour image, from the same rays as a scan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import SynMotorError
from ..motor.layout import Array
from ..scene import Surface
from .pinhole import cast_pixels, pixel_rays
from .rays import Floats, Hits, Indices, RayCaster, dot, unit
from .sensor import Sensor


def colour_camera(sensor: Sensor, width: int = 0) -> Sensor:
    """It has the sensor's field of view, at `width` pixels across or else the sensor's own."""
    if sensor.is_lidar:
        raise SynMotorError("images need a sensor that is a camera, not a lidar; see [sensor] name")
    width = width or sensor.width
    height = max(round(sensor.height * width / sensor.width), 1)
    across, down, (fx, fy, cx, cy) = width / sensor.width, height / sensor.height, sensor.pinhole
    scaled = fx * across, fy * down, (cx + 0.5) * across - 0.5, (cy + 0.5) * down - 0.5
    return Sensor(width=width, height=height, intrinsics=tuple(round(n, 6) for n in scaled))


@dataclass(frozen=True, eq=False)
class Truth:
    """At each pixel's centre. Where nothing is hit, `surface` is -1 and all else is 0."""

    camera: Sensor
    caster: RayCaster
    surface: Indices
    depth: Floats
    normals: Floats  # of unit length, in the camera's frame and facing it
    labels: NDArray[np.uint8]
    instances: NDArray[np.uint8]


def depth_and_normals(hits: Hits, rays: Floats) -> tuple[Floats, Floats]:
    missed = hits.surface < 0
    hits.normals[missed] = 1
    normals = unit(hits.normals)
    normals *= np.where(missed, 0, -np.sign(dot(normals, rays))).astype(np.float32)[:, None]
    return np.where(missed, np.float32(0), hits.distance), normals


def truth_of(surfaces: Sequence[Surface], camera: Sensor, world_from_camera: Array) -> Truth:
    caster = RayCaster.of(surfaces, world_from_camera)
    hits = cast_pixels(caster, camera, with_normals=True, only_cast=False)
    rays, _ = pixel_rays(camera.pinhole, camera.width, camera.height)
    depth, normals = depth_and_normals(hits, rays)
    ids = np.array([*((surface.label, surface.instance) for surface in surfaces), (0, 0)], np.uint8)
    surface = hits.surface.reshape(camera.shape)
    return Truth(
        camera,
        caster,
        surface,
        depth.reshape(camera.shape),
        normals.reshape(*camera.shape, 3),
        ids[:, 0].take(surface),
        ids[:, 1].take(surface),
    )

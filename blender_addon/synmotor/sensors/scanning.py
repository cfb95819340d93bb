"""One scan: cast, measure, add noise, label."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..cores import BLOCK, in_blocks
from ..errors import SynMotorError
from ..motor.layout import Array
from ..randomness import stream
from ..scene import Surface
from ..scene.transforms import between, inverse, rigid
from .cloud import POINT, Records, Scan
from .models import MEASURE
from .models.lidar import laser_rays
from .models.view import Reading, View
from .pinhole import cast_pixels, pixel_rays
from .rays import Floats, Hits, MovedCaster, RayCaster
from .sensor import Sensor


def scan(
    surfaces: Sequence[Surface],
    sensor: Sensor,
    pose: ArrayLike,
    seed: int = 0,
    frame: int = 0,
    end_pose: ArrayLike | None = None,
) -> Scan:
    """`pose` is world_from_sensor. A lidar moves from it to `end_pose` by its last firing.

    Each `frame` of a `seed` has its own noise, and all have the same bias.
    """
    if not surfaces:
        raise SynMotorError("there is nothing to scan")
    poses = rigid(pose)[None]
    caster = RayCaster.of(surfaces, poses[0])
    rays, lengths = rays_of(sensor)
    if sensor.is_lidar:
        if end_pose is not None:
            poses = between(poses[0], rigid(end_pose), np.linspace(0, 1, sensor.shape[1]))
        hits = _sweep(caster, rays, poses)
    else:
        hits = cast_pixels(
            caster, sensor, sensor.model == "structured_light", sensor.model == "camera"
        )
    made = _measured(caster, sensor, poses, hits, seed, frame)
    if made.surface.max() < 0:
        raise SynMotorError(
            f"the scan is empty: {_why_empty(_ranges(hits, sensor, lengths), sensor)}"
        )
    return made


def scans_from(
    surfaces: Sequence[Surface], sensor: Sensor, poses: Array, seed: int, first_frame: int
) -> Iterator[Scan]:
    """Of surfaces near the origin, from each pose. A scan may be empty."""
    base = RayCaster.of(surfaces, np.eye(4))
    for frame, pose in enumerate(poses, first_frame):
        caster = MovedCaster(base, pose)
        yield _measured(caster, sensor, pose[None], caster.cast(rays_of(sensor)[0]), seed, frame)


def rays_of(sensor: Sensor) -> tuple[Floats, Floats]:
    """Row by row, and their lengths."""
    if not sensor.is_lidar:
        return pixel_rays(sensor.pinhole, sensor.width, sensor.height)
    return (rays := laser_rays(sensor)), np.ones(len(rays), np.float32)


def _ranges(hits: Hits, sensor: Sensor, lengths: Floats) -> Floats:
    # A time-of-flight sensor's limits are on the way that the light takes; the others' on depth.
    return hits.distance * lengths if sensor.model == "tof" else hits.distance


def _measured(
    caster: RayCaster | MovedCaster, sensor: Sensor, poses: Array, hits: Hits, seed: int, frame: int
) -> Scan:
    rays, lengths = rays_of(sensor)
    ranges = _ranges(hits, sensor, lengths)
    beyond = (ranges < sensor.min_range_m) | (ranges > sensor.max_range_m)
    distance, surface = hits.distance, hits.surface
    if beyond.any():
        distance, surface = np.where(beyond, np.nan, distance), np.where(beyond, -1, surface)

    rng = stream("noise", seed, frame)
    sigma_m = round(rng.uniform(*sensor.sigma_m), 7)
    view = View(sensor, caster, rays, lengths, hits, distance, rng, stream("device", seed))
    measured = _noisy_points(view, MEASURE[sensor.model](view), sigma_m, surface, (seed, frame))
    return Scan(sensor, caster.surfaces, poses, rays, distance, surface, measured, sigma_m)


def _sweep(caster: RayCaster, rays: Floats, poses: Array) -> Hits:
    if len(poses) == 1:
        return caster.cast(rays)
    moves = inverse(poses[0]) @ poses
    columns = rays.reshape(-1, len(poses), 3, 1)
    directions = (moves[:, :3, :3] @ columns).reshape(-1, 3).astype(np.float32)
    return caster.cast(directions, np.tile(moves[:, :3, 3], (len(columns), 1)).astype(np.float32))


def _why_empty(ranges: Floats, sensor: Sensor) -> str:
    if np.isnan(ranges).all():
        return "everything is out of view"
    return (
        f"what is in view lies {np.nanmin(ranges):.4g} to {np.nanmax(ranges):.4g} m away, out of "
        f"the sensor's range of {sensor.min_range_m:g} to {sensor.max_range_m:g} m; "
        "is the scene's unit right?"
    )


def _noisy_points(
    view: View, reading: Reading, sigma_m: float, surface: np.ndarray, key: tuple[int, int]
) -> Records:
    sensor, surfaces = view.sensor, view.caster.surfaces
    # A miss is surface -1, and so gets the last entry.
    labels = np.array([*(each.label for each in surfaces), 0], np.uint8)
    instances = np.array([*(each.instance for each in surfaces), 0], np.uint16)
    jitters = sensor.jitter_across_m, sensor.jitter_across_m, sensor.jitter_along_m
    points = np.empty(len(view.rays), POINT)

    def fill(block: slice) -> None:
        rng = stream("point noise", *key, block.start)  # so that the threads' order plays no part
        rays, distance, out = view.rays[block], reading.distance[block], points[block]
        if sigma_m:
            error = rng.standard_normal(len(rays), np.float32) * np.float32(sigma_m)
            if reading.noise_factor is not None:
                error *= reading.noise_factor[block]
            distance = distance + error / view.lengths[block]
        for axis, jitter in enumerate(jitters):
            along = rays[:, axis] * distance
            if jitter:  # 16 random bits are quicker than a float's, and fine enough
                bits = rng.bit_generator.random_raw(len(rays) // 4 + 1).view(np.int16)[: len(rays)]
                along += bits * np.float32(jitter / 2**15)
            out["xyz"][:, axis] = along
        hit = surface[block].astype(np.intp)
        out["label"], out["instance"] = labels.take(hit), instances.take(hit)

    in_blocks(len(points), fill, 4 * BLOCK)
    return points

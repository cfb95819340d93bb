"""A whole labelled, noisy scan written to disk: ours, Open3D's and Blender's BVHTree."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from timing import SEED, Comparison, Given, best_seconds

from synmotor.dataset import ScanOptions, write_scan
from synmotor.dataset.cloud_formats import write_ply
from synmotor.motor import build_motor, sample_spec
from synmotor.motor.layout import Array
from synmotor.motor.model import joined_arrays
from synmotor.scene import Surface, look_at, stage
from synmotor.sensors import POINT, SENSORS, Sensor, scan
from synmotor.sensors.pinhole import pixel_rays

Job = Callable[[list[Surface], Sensor, Array, Path], object]


def ours(surfaces: list[Surface], sensor: Sensor, pose: Array, path: Path) -> None:
    write_scan(scan(surfaces, sensor, pose), path, ScanOptions(overwrite=True))


def _finish(depth: Any, which: Any, surfaces: list[Surface], sensor: Sensor, path: Path) -> None:
    """The same noise, labels and file for both peers: in single precision, with no loop."""
    rays, lengths = pixel_rays(sensor.pinhole, sensor.width, sensor.height)
    if not (hit := np.isfinite(depth)).all():
        rays, lengths, depth, which = rays[hit], lengths[hit], depth[hit], which[hit]
    rng, points = np.random.default_rng(0), np.empty(len(depth), POINT)
    depth = depth + rng.standard_normal(len(depth), np.float32) * np.float32(0.001) / lengths
    jitter = (rng.random(rays.shape, np.float32) - 0.5) * np.array([4e-4, 4e-4, 2e-3], np.float32)
    points["xyz"] = rays * depth[:, None] + jitter
    points["label"] = np.array([surface.label for surface in surfaces], np.uint8)[which]
    points["instance"] = np.array([surface.instance for surface in surfaces], np.uint16)[which]
    with path.open("wb") as file:
        write_ply(file, points)


def with_open3d(surfaces: list[Surface], sensor: Sensor, pose: Array, path: Path) -> None:
    import open3d

    scene: Any = open3d.t.geometry.RaycastingScene()  # on all cores
    for surface in surfaces:
        scene.add_triangles(surface.vertices.astype("f4"), surface.faces.view("u4"))
    matrix = np.array(sensor.camera_matrix)
    matrix[:2, 2] += 0.5  # its pixel centres are at halves
    rays = scene.create_rays_pinhole(matrix, np.linalg.inv(pose), sensor.width, sensor.height)
    hits = scene.cast_rays(rays)
    _finish(
        hits["t_hit"].numpy().ravel(), hits["geometry_ids"].numpy().ravel(), surfaces, sensor, path
    )


def with_bvh_tree(surfaces: list[Surface], sensor: Sensor, pose: Array, path: Path) -> None:
    import bpy  # noqa: F401  (it brings mathutils)
    from mathutils.bvhtree import BVHTree

    vertices, faces = joined_arrays(surfaces)
    vertices = (vertices - pose[:3, 3]) @ pose[:3, :3]
    cast = BVHTree.FromPolygons(vertices.tolist(), faces.tolist(), all_triangles=True).ray_cast
    rays, lengths = pixel_rays(sensor.pinhole, sensor.width, sensor.height)
    depth, face = np.full(len(rays), np.inf, np.float32), np.zeros(len(rays), int)
    for index, ray in enumerate(rays.tolist()):
        _, _, found, distance = cast((0, 0, 0), ray)
        if found is not None:
            depth[index], face[index] = distance, found
    which = np.arange(len(surfaces)).repeat([len(surface.faces) for surface in surfaces])[face]
    _finish(depth / lengths, which, surfaces, sensor, path)


def bumpy_ball() -> Any:
    """Two million triangles."""
    ball = trimesh.creation.uv_sphere(0.2, count=(1001, 500))
    ball.vertices *= 1 + 0.03 * np.sin(150 * ball.vertices).prod(axis=1, keepdims=True)
    return ball


def comparisons(given: Given) -> Iterator[Comparison]:
    cell, ball = stage(build_motor(sample_spec(SEED, 1)), SEED, 1), bumpy_ball()
    large = [Surface(ball.vertices, ball.faces, 1, 1)], look_at((0, -0.7, 0.1), (0, 0, 0))
    motor = cell.surfaces(), cell.world_from_camera
    jobs: dict[str, tuple[Job, int]] = {
        "ours": (ours, 7), "Open3D": (with_open3d, 7), "BVHTree": (with_bvh_tree, 1)
    }  # fmt: skip
    for (surfaces, pose), *size in (motor, 176, 144), (motor, 1280, 960), (large, 1280, 960):
        sensor = replace(SENSORS["benchmark"], width=size[0], height=size[1])
        paths = {name: given.folder / f"{name}.ply" for name in jobs}
        times = {
            name: best_seconds(partial(job, surfaces, sensor, pose, paths[name]), repeats)
            for name, (job, repeats) in jobs.items()
        }
        sizes = [path.stat().st_size for path in paths.values()]
        assert max(sizes) - min(sizes) < 1000, "the three did not do the same work"
        triangles = sum(len(surface.faces) for surface in surfaces)
        work = f"A scan of {size[0]} x {size[1]}, {triangles:,} triangles"
        for peer in "Open3D", "BVHTree":
            yield Comparison(work, times["ours"], peer, times[peer])

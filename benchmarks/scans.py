"""Time a whole labelled, noisy scan written to disk: ours, Open3D's and Blender's BVHTree."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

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


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    best = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def bumpy_ball() -> Any:
    """Two million triangles."""
    ball = trimesh.creation.uv_sphere(0.2, count=(1001, 500))
    ball.vertices *= 1 + 0.03 * np.sin(150 * ball.vertices).prod(axis=1, keepdims=True)
    return ball


def compare(folder: Path) -> None:
    cell, ball = stage(build_motor(sample_spec(123, 1)), 123, 1), bumpy_ball()
    large = [Surface(ball.vertices, ball.faces, 1, 1)], look_at((0, -0.7, 0.1), (0, 0, 0))
    motor = cell.surfaces(), cell.world_from_camera
    jobs: dict[str, tuple[Job, int]] = {
        "ours": (ours, 7), "Open3D": (with_open3d, 7), "BVHTree": (with_bvh_tree, 1)
    }  # fmt: skip
    print("\nA labelled, noisy scan, from arrays to a file")
    for (surfaces, pose), width, height in (
        (motor, 176, 144),
        (motor, 1280, 960),
        (large, 1280, 960),
    ):
        sensor = replace(SENSORS["benchmark"], width=width, height=height)
        times = {
            name: best_seconds(
                partial(job, surfaces, sensor, pose, folder / f"{name}.ply"), repeats
            )
            for name, (job, repeats) in jobs.items()
        }
        sizes = [(folder / f"{name}.ply").stat().st_size for name in jobs]
        assert max(sizes) - min(sizes) < 1000, "the three did not do the same work"
        cells = (f"{name} {t:.3f} s ({t / times['ours']:.1f}x)" for name, t in times.items())
        triangles = sum(len(surface.faces) for surface in surfaces)
        print(f"  {width:4} x {height}, {triangles:9,} triangles: ", "   ".join(cells))
    print("\nEach sensor on the motor scene, from 1 m")
    surfaces, pose = motor[0], look_at((0.3, 0, 1.2), cell.seat)
    for name, sensor in SENSORS.items():
        seconds = best_seconds(partial(ours, surfaces, sensor, pose, folder / "a.ply"), 3)
        print(f"  {name:18}{seconds:6.3f} s")


def through_each_interface(folder: Path) -> None:
    import bpy

    import synmotor

    synmotor.register()
    bpy.ops.synmotor.build_scene()
    bpy.ops.wm.obj_export(filepath=str(folder / "scene.obj"), forward_axis="Y", up_axis="Z")
    print("\nThe motor scene at 1280 x 960")
    print(f"  {'sidebar, with the cloud added':44}{best_seconds(bpy.ops.synmotor.scan, 3):6.2f} s")
    out = ["--out", str(folder / "b.ply"), "--overwrite"]
    script = str(Path(__file__).resolve().parents[1] / "blensor_scripts" / "scan.py")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    commands = {
        "command, with its start and the OBJ read": [
            "-m", "synmotor", "scan", str(folder / "scene.obj"), "--position=0,0,0.83", *out,
        ],
        "scan.py, with the start of bpy": [
            "-c", f"import bpy, runpy; runpy.run_path({script!r})",
            "--", str(folder / "scene.blend"), *out,
        ],
    }  # fmt: skip
    for title, command in commands.items():
        run = partial(subprocess.run, [sys.executable, *command], check=True, capture_output=True)
        print(f"  {title:44}{best_seconds(run, 2):6.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        compare(Path(name))
        through_each_interface(Path(name))

"""Partial views and their voxels, against the same work through Open3D."""

import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from timing import Comparison, Given, best_seconds

from synmotor.cores import available_cores
from synmotor.dataset import ViewOptions, make_views, read_meshes
from synmotor.dataset.object_views import VIEW_CAMERA
from synmotor.motor import build_motor, sample_spec
from synmotor.motor.model import joined_arrays
from synmotor.scene import Surface
from synmotor.sensors import Sensor, scan
from synmotor.sensors.placing import Placement
from synmotor.sensors.scanning import rays_of
from synmotor_ml.voxels import occupancy

MESHES = 200


def some_meshes(source: Path | None, folder: Path) -> list[Path]:
    """Evenly from the user's OFF files, or else motors."""
    import trimesh

    (folder / "things").mkdir(parents=True)
    if source:
        found = sorted(source.rglob("*.off"))
        for number, path in enumerate(found[:: -(-len(found) // MESHES)]):
            shutil.copy(path, folder / "things" / f"{number}.off")
    for seed in range(0 if source else MESHES // 5):
        mesh = trimesh.Trimesh(*joined_arrays(build_motor(sample_spec(seed, seed % 5)).bodies))
        mesh.export(folder / "things" / f"{seed}.off")
    return sorted(folder.rglob("*.off"))


def views_with_open3d(out: Path, path: Path) -> None:
    import open3d

    mesh = open3d.io.read_triangle_mesh(path)
    scene: Any = open3d.t.geometry.RaycastingScene(1)
    vertices = np.asarray(mesh.vertices) - mesh.get_axis_aligned_bounding_box().get_center()
    vertices /= 2 * np.linalg.norm(vertices, axis=1).max()
    scene.add_triangles(vertices.astype("f4"), np.asarray(mesh.triangles).view("u4"))
    poses = ViewOptions().poses(VIEW_CAMERA).astype("f4")
    directions = rays_of(VIEW_CAMERA)[0] @ poses[:, :3, :3].transpose(0, 2, 1)
    rays: Any = np.concatenate(np.broadcast_arrays(poses[:, None, :3, 3], directions), axis=2)
    depth = np.nan_to_num(scene.cast_rays(rays, 1)["t_hit"].numpy(), posinf=0)
    np.savez_compressed(out / path.name, steps=np.rint(depth * 4096).astype(np.uint16))


def view_of(surfaces: list[Surface], width: int) -> np.ndarray:
    sensor = Sensor(width=width, height=width * 3 // 4, max_range_m=1e4)
    return scan(surfaces, sensor, Placement().poses(surfaces, sensor)[0]).points()["xyz"]


def grid_with_open3d(points: np.ndarray) -> np.ndarray:
    import open3d

    low = points.min(axis=0)
    unit = np.ascontiguousarray((points - low) / (points.max(axis=0) - low), float)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(unit))
    voxels = open3d.geometry.VoxelGrid.create_from_point_cloud_within_bounds(
        cloud, 1.0000001 / 65, (0, 0, 0), (1, 1, 1)
    )
    grid = np.zeros((65,) * 3, bool)
    grid[tuple(np.array([voxel.grid_index for voxel in voxels.get_voxels()]).T)] = True
    return grid


def comparisons(given: Given) -> Iterator[Comparison]:
    meshes = some_meshes(given.modelnet, given.folder / "meshes")

    def peer() -> None:
        out = Path(tempfile.mkdtemp(dir=given.folder))
        with ProcessPoolExecutor(available_cores()) as pool:
            list(pool.map(partial(views_with_open3d, out), meshes))

    def ours() -> None:
        make_views(given.folder / "meshes", tempfile.mkdtemp(dir=given.folder))

    work = f"25 views each of {len(meshes)} meshes"
    yield Comparison(work, best_seconds(ours, 2), "Open3D", best_seconds(peer, 2))
    surfaces = read_meshes([meshes[len(meshes) // 3]])
    for width in 128, 1280:
        points = view_of(surfaces, width)
        times = [best_seconds(partial(f, points), 9) for f in (occupancy, grid_with_open3d)]
        yield Comparison(f"Voxels of {len(points):,} points", times[0], "Open3D", times[1])

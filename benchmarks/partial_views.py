"""Time partial views, their voxels and their class, beside the same work through Open3D."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scans import best_seconds

from synmotor.cores import available_cores
from synmotor.dataset import ViewOptions, make_views, read_meshes
from synmotor.dataset.object_views import VIEW_CAMERA
from synmotor.motor import build_motor, sample_spec
from synmotor.motor.model import joined_arrays
from synmotor.sensors import Sensor, scan
from synmotor.sensors.placing import Placement
from synmotor.sensors.scanning import rays_of

SCRIPT = Path(__file__).resolve().parents[1] / "blensor_scripts" / "views.py"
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


def time_views(folder: Path, meshes: list[Path]) -> None:
    def peer(out: Path) -> None:
        with ProcessPoolExecutor(available_cores()) as pool:
            list(pool.map(partial(views_with_open3d, out), meshes))

    def started(*command: object) -> Callable[[Path], object]:
        words = [*map(str, command), str(folder)]
        return lambda out: subprocess.run([*words, out], check=True, capture_output=True)

    ways: dict[str, Callable[[Path], object]] = {
        "Python": partial(make_views, folder),
        "command": started(sys.executable, "-m", "synmotor", "views"),
        "a script on Open3D": peer,
    }
    if shutil.which("blender", path=os.defpath):
        ways["blender -b -P"] = started("blender", "-b", "--factory-startup", "-P", SCRIPT, "--")
    print(f"\n25 views each of {len(meshes)} meshes, on {available_cores()} cores")
    first = 0.0
    for title, make in ways.items():
        with tempfile.TemporaryDirectory() as out:
            start = time.perf_counter()
            make(Path(out))
            took = time.perf_counter() - start
        print(f"  {title:22}{took:7.2f} s{took / (first := first or took):6.1f}x", flush=True)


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


def time_clouds(mesh: Path) -> None:
    from synmotor_ml.arguments import compose_config
    from synmotor_ml.classifier import Classifier
    from synmotor_ml.config import TrainConfig
    from synmotor_ml.runtime import keep_freed_memory
    from synmotor_ml.tasks.shapes.network import ShapeNetwork
    from synmotor_ml.voxels import occupancy

    keep_freed_memory()
    classifiers = {}
    for name in "viewnet", "par3dnet", "pointnet":  # their time does not depend on their weights
        config: Any = compose_config("train", TrainConfig, [f"model={name}"])
        directions = ViewOptions().directions().tolist()
        network = ShapeNetwork(vars(config.model), [*"0123456789"], directions, config.mirror, None)
        classifiers[name] = Classifier(network.eval())
    surfaces = read_meshes([mesh])
    for width in 128, 1280:
        sensor = Sensor(width=width, height=width * 3 // 4, max_range_m=1e4)
        points = scan(surfaces, sensor, Placement().poses(surfaces, sensor)[0]).points()["xyz"]
        ours, theirs = (best_seconds(partial(f, points), 9) for f in (occupancy, grid_with_open3d))
        print(f"\nA view of {len(points):,} points")
        print(f"  {'to the 65^3 grid':22}{1e3 * ours:7.2f} ms")
        print(f"  {'through VoxelGrid':22}{1e3 * theirs:7.2f} ms{theirs / ours:6.1f}x")
        for name, classify in classifiers.items():
            took = best_seconds(partial(classify, points), 9)
            print(f"  {'to its class, ' + name:22}{1e3 * took:7.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modelnet", type=Path, help="A folder with OFF files; else motors serve")
    warnings.simplefilter("ignore", FutureWarning)
    with tempfile.TemporaryDirectory() as scratch:
        paths = some_meshes(parser.parse_args().modelnet, Path(scratch))
        time_views(Path(scratch), paths)
        time_clouds(paths[len(paths) // 3])

"""Reading a scene's cloud in each format, against Open3D."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import open3d
from timing import SEED, Comparison, Given, best_seconds

from synmotor.dataset import generate
from synmotor_ml.data.scans import read_scan

FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    "binary PLY": ("a.ply", {}),
    "text PLY": ("b.ply", {"write_ascii": True}),
    "compressed PCD": ("a.pcd", {"compressed": True}),
    "XYZ": ("a.xyz", {}),
}


def comparisons(given: Given) -> Iterator[Comparison]:
    generate(given.folder / "set", 1, SEED, outputs=["scenes"])
    points = np.column_stack(read_scan(given.folder / "set/samples/000000/scene.ply")[0])
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float)))
    for title, (name, options) in FORMATS.items():
        open3d.io.write_point_cloud(path := given.folder / name, cloud, **options)
        ours, theirs = (
            best_seconds(partial(read, path), 3) for read in (read_scan, open3d.io.read_point_cloud)
        )
        yield Comparison(f"Reading {len(points):,} points as {title}", ours, "Open3D", theirs)

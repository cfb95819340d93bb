"""Scans against closed forms, and against the meshes in the files."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from plyfile import PlyData
from scipy import stats

from synmotor.dataset import Settings, generate
from synmotor.motor import CLASSES, INSTANCES, MotorSpec, build_motor, sample_spec
from synmotor.scene import CameraRanges, Staging, stage
from synmotor.sensors import SENSORS, crop, scan

CLEAN = {"sigma_m": 0, "jitter_across_m": 0, "jitter_along_m": 0}
SMALL = replace(SENSORS["benchmark"], width=320, height=240)


def moved(matrix, points):
    return trimesh.transform_points(np.asarray(points, float), np.asarray(matrix))


def scanned(scene, **changes):
    return scan(
        scene.surfaces(), replace(SMALL, **CLEAN | changes), scene.world_from_camera
    ).points()


def read_cloud(path):
    vertex = PlyData.read(path)["vertex"]
    return np.column_stack([vertex[a] for a in "xyz"]), vertex["label"], vertex["instance"]


@pytest.fixture(scope="module")
def scene():
    return stage(build_motor(MotorSpec()), 0, 1)


def test_points_lie_on_their_pixels_and_the_floor_is_flat(scene):
    xyz = scanned(scene)["xyz"]
    pixels = (xyz / xyz[:, 2:]) @ np.transpose(SMALL.camera_matrix)
    rows, columns = np.divmod(np.arange(320 * 240), 320)
    assert np.abs(pixels[:, :2] - np.column_stack([columns, rows])).max() < 1e-3
    x, _, z = moved(scene.world_from_camera, xyz).T
    floor = (x > 0.13) & (z < 0.05)
    assert floor.sum() > 1000
    assert np.abs(z[floor]).max() < 1e-5


def test_a_ray_that_hits_nothing_gives_no_point():
    far = Staging(camera=CameraRanges(distance_cm=200))
    scene = stage(build_motor(MotorSpec()), staging=far)
    world = moved(scene.world_from_camera, scanned(scene, field_of_view_deg=90)["xyz"])
    assert 0 < len(world) < 320 * 240 / 2
    assert np.abs(world).max() < 0.6001


def test_range_noise_is_gaussian_along_the_ray(scene):
    clean = scanned(scene)["xyz"].astype(float)
    error = scanned(scene, sigma_m=0.001)["xyz"] - clean
    rays = clean / np.linalg.norm(clean, axis=1, keepdims=True)
    assert np.abs(np.cross(error, rays)).max() < 1e-6
    assert stats.kstest((error * rays).sum(1), "norm", (0, 0.001)).pvalue > 0.01


def test_jitter_is_uniform(scene):
    error = (
        scanned(scene, jitter_across_m=0.0002, jitter_along_m=0.001)["xyz"] - scanned(scene)["xyz"]
    )
    for axis, reach in enumerate((0.0002, 0.0002, 0.001)):
        assert stats.kstest(error[:, axis], "uniform", (-reach, 2 * reach)).pvalue > 0.01


@pytest.mark.parametrize("index", range(5))
def test_a_benchmark_crop(index):
    scene = stage(build_motor(sample_spec(11, index)), 11, index)
    cloud = scan(scene.surfaces(), SENSORS["benchmark"], scene.world_from_camera)
    points = cloud.points()
    cropped, box = crop(cloud, scene, np.random.default_rng(index))
    assert len(points) == 1280 * 960
    assert 150_000 <= len(cropped) <= 190_000
    assert np.all(np.abs((box.high - box.low) * 100 - (32, 17, 14)) <= (6, 4, 2))
    counts = np.bincount(cropped["label"])
    assert len(counts) == 7  # a closed motor shows none of its inner parts
    assert counts.min() > 0
    assert counts[0] > len(cropped) / 2
    assert np.array_equal(counts[1:], np.bincount(points["label"])[1:])
    world = moved(scene.world_from_camera, points["xyz"])
    inside = ((world >= box.low) & (world <= box.high)).all(1)
    assert abs(inside.sum() - len(cropped)) < 5


def test_the_files_of_a_sample_agree(tmp_path):
    settings = {
        "sensor": {"width": 640, "height": 480, **CLEAN},
        "dismantle": {"cover_off": 0.4, "pot_off": 0.4, "screw_backed_out": 0.3},
    }
    generate(tmp_path, 6, settings=Settings.from_dict(settings))
    seen = set()
    for folder in (tmp_path / "samples").iterdir():
        record = json.loads((folder / "sample.json").read_text())
        motor_from_camera = np.linalg.inv(record["world_from_motor"]) @ record["world_from_camera"]
        xyz, labels, instances = read_cloud(folder / "crop.ply")
        assert np.array_equal(labels > 0, instances > 0)
        for instance in np.unique(instances[instances > 0]):
            name, own = INSTANCES[instance], instances == instance
            (label,) = set(labels[own])
            assert name.startswith(CLASSES[label])
            seen.add(CLASSES[label])
            # Followed again by another caster, in the motor's frame, a ray ends at its point.
            points = moved(motor_from_camera, xyz[own][::5])
            eye = np.tile(motor_from_camera[:3, 3], (len(points), 1))
            mesh = trimesh.load_mesh(folder / "mesh" / f"{name}.obj", skip_materials=True)
            hits, rays, _ = mesh.ray.intersects_location(eye, points - eye, multiple_hits=False)
            assert np.sum(np.linalg.norm(hits - points[rays], axis=1) < 2e-5) >= 0.97 * len(points)
        for box in record["boxes"]:
            own = instances == box["instance"] if box["instance"] else instances > 0
            local = (xyz[own] - box["center"]) @ np.array(box["rotation"])
            assert np.all(np.abs(local) <= np.array(box["size"]) / 2 + 1e-5)
            mesh = trimesh.load_mesh(folder / "mesh" / f"{box['name']}.obj", skip_materials=True)
            assert box["size"] == pytest.approx(mesh.extents, abs=1e-6)
    assert seen == set(CLASSES) - {"background", "magnet"}

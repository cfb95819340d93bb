"""Clean scans against closed forms and against Open3D."""

from dataclasses import replace

import numpy as np
import open3d
import pytest
import trimesh
from helpers import surface_of, wall
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from synmotor.errors import SynMotorError
from synmotor.motor import build_motor, sample_spec, solids
from synmotor.scene import Surface, look_at, stage
from synmotor.scene.transforms import between, pose
from synmotor.sensors import SENSORS, Sensor, scan

HERE = np.eye(4)


def open3d_cast(surfaces, rays):
    scene = open3d.t.geometry.RaycastingScene()
    for surface in surfaces:
        scene.add_triangles(surface.vertices.astype("f4"), surface.faces.astype("u4"))
    found = scene.cast_rays(np.hstack([np.zeros_like(rays), rays]))
    hit = np.isfinite(found["t_hit"].numpy())
    return np.where(hit, found["t_hit"].numpy(), np.nan), np.where(
        hit, found["geometry_ids"].numpy().astype(int), -1
    )


@pytest.mark.parametrize(
    ("name", "shape", "across", "down"),
    [
        ("tof", (144, 176), (-21.8, 21.8), (17.3, -17.3)),
        ("kinect", (480, 640), (-27.82, 27.82), (21.59, -21.59)),
        ("hdl64", (64, 2084), (-180, 180), (2, -24.9)),
        ("hdl32", (32, 2084), (-180, 180), (10.67, -30.67)),
        ("vlp16", (16, 1800), (-180, 180), (15, -15)),
        ("ibeo", (4, 341), (-50, 35), (1.6, -1.6)),
        ("line", (1, 1081), (-135, 135), (0, 0)),
    ],
)
def test_blensors_sensors_inside_a_sphere(name, shape, across, down):
    sphere = surface_of(trimesh.creation.icosphere(5, 4.0), label=3, instance=300)
    points = scan([sphere], SENSORS[name], HERE).points(clean=True)
    assert set(zip(points["label"], points["instance"], strict=True)) == {(3, 300)}
    assert np.abs(np.linalg.norm(points["xyz"], axis=1) - 4).max() < 0.002
    x, y, z = points["xyz"].reshape(*shape, 3).transpose(2, 0, 1)
    assert np.degrees(np.arctan2(x, z))[0, [0, -1]] == pytest.approx(across, abs=0.21)
    assert np.degrees(np.arctan2(-y, np.hypot(x, z)))[[0, -1], shape[1] // 2] == pytest.approx(
        down, abs=0.13
    )


@pytest.mark.parametrize("name", SENSORS)
def test_a_slanted_plane_and_a_step_edge(name):
    slanted = wall(1.5, right=0.013, label=1)
    slanted.vertices[:, 2] += 0.2 * slanted.vertices[:, 1]
    points = scan([slanted, wall(1.9, label=2)], SENSORS[name], HERE).points(clean=True)
    (x, y, z), near = points["xyz"].T, points["label"] == 1
    assert near.any() and not near.all()
    assert np.abs(z - np.where(near, 1.5 + 0.2 * y, 1.9)).max() < 1e-4
    assert x[near].max() <= 0.01302
    assert (x / z * (1.5 + 0.2 * y))[~near & (np.abs(y) < 0.01 + 0.05 * z)].min() > 0.012


def test_the_motor_scene_is_open3ds():
    scene = stage(build_motor(sample_spec(2, 1)), 2, 1)
    cloud = scan(scene.surfaces(), SENSORS["benchmark"], scene.world_from_camera)
    camera_from_world = np.linalg.inv(scene.world_from_camera)
    moved = [
        replace(s, vertices=trimesh.transform_points(s.vertices, camera_from_world))
        for s in cloud.surfaces
    ]
    depth, surface = open3d_cast(moved, cloud.rays)
    assert np.sum(~(np.abs(depth - cloud.distance) < 1e-5)) < 20
    labels = np.array([s.instance for s in moved])
    assert np.sum(labels[surface] != cloud.measured["instance"]) < 20


@given(st.integers(0, 10**6), st.integers(40, 200), st.integers(40, 200))
def test_rays_that_are_not_cast_miss_nothing(seed, width, height):
    """Large triangles that cross each other and pass behind the camera, with specks and wires."""
    rng = np.random.default_rng(seed)
    sizes = np.array([4.0] * 4 + [0.02] * 30)[:, None, None]
    corners = rng.normal((0, 0, 2), 0.7, (len(sizes), 1, 3)) + sizes * rng.normal(
        size=(len(sizes), 3, 3)
    )
    corners[-5:, 0] += rng.normal(size=(5, 3))
    surfaces = [Surface(triangle, [(0, 1, 2)]) for triangle in corners]
    sensor = Sensor(
        width=width, height=height, intrinsics=(120, 90, *rng.uniform(0, 35, 2)), max_range_m=1e4
    )
    cloud = scan([*surfaces, wall(9, left=0)], sensor, HERE)
    depth, surface = open3d_cast(cloud.surfaces, cloud.rays)
    assert np.sum(surface != cloud.surface) <= 1
    assert np.sum(np.abs(depth / cloud.distance - 1) > 1e-3) <= 1


@given(st.integers(0, 10**6), st.sampled_from([40, 400]))
def test_small_holes_and_pins_in_a_flat_plate_are_seen(seed, width):
    """With few pixels, triangles are skipped; with many, rays."""
    rng, plate = np.random.default_rng(seed), solids.box((-0.3, 0.3), (-0.2, 0.2), (1, 1.01))
    for x, y, size in rng.uniform((-0.3, -0.2, 0.001), (0.3, 0.2, 0.01), (30, 3)):
        plate -= solids.rod(size, 0, 2, (x, y))
        plate += solids.rod(size, 0.999, 1.005, (-x, y))
    mesh = plate.rotate(rng.uniform(-8, 8, 3)).to_mesh()
    surfaces = [Surface(mesh.vert_properties, mesh.tri_verts), wall(2)]
    cloud = scan(surfaces, Sensor(width=width, height=width * 3 // 4), HERE)
    assert np.sum(np.abs(open3d_cast(surfaces, cloud.rays)[0] - cloud.distance) > 2e-5) <= 2


def test_handedness_and_two_views_far_from_the_origin():
    far = np.array([1e5, -1e5, 1e5])
    boxes = [trimesh.creation.box((0.2,) * 3).apply_translation(far + at) for at in np.eye(3) * 0.4]
    surfaces = [surface_of(box, label=axis) for axis, box in enumerate(boxes)]
    for eye in (0, -3, 0), (2, 1, 1.5):
        cloud = scan(surfaces, SENSORS["tof"], look_at(far + eye, far))
        world, label = cloud.xyz(True, True)[cloud.kept()], cloud.points()["label"]
        assert np.abs(world - far - np.eye(3)[label] * 0.4).max(1) == pytest.approx(0.1, abs=1e-5)
    points = scan(surfaces, SENSORS["tof"], look_at(far - (0, 3, 0), far)).points(clean=True)
    assert points["xyz"][points["label"] == 0, 0].min() > 0.29  # +x is on the right
    assert points["xyz"][points["label"] == 2, 1].max() < -0.29  # +z is up


def test_a_lidar_that_moves_sees_a_wall_come_nearer():
    end = pose(np.eye(3), (0, 0, 2))
    cloud = scan([wall(10)], SENSORS["ibeo"], HERE, end_pose=end)
    assert cloud.xyz(True)[:341, 2] == pytest.approx(np.linspace(10, 8, 341), abs=1e-4)
    assert cloud.xyz(True, True)[:, 2] == pytest.approx(10, abs=1e-4)
    end = pose(Rotation.from_euler("yx", (20, 5), degrees=True).as_matrix(), (1, 0, 2))
    cloud = scan([wall(10)], SENSORS["ibeo"], HERE, end_pose=end)
    assert cloud.xyz(True, True)[:, 2] == pytest.approx(10, abs=1e-4)


@given(st.integers(0, 10**6))
def test_poses_in_between_are_scipys(seed):
    turns, shares = Rotation.random(2, np.random.default_rng(seed)), np.linspace(0, 1, 5)
    start, end = (pose(turn.as_matrix(), (0, 0, 0)) for turn in turns)
    wanted = Slerp([0, 1], turns)(shares).as_matrix()
    assert between(start, end, shares)[:, :3, :3] == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("surfaces", "reason"),
    [
        ([], "nothing to scan"),
        ([wall(-1)], "out of view"),
        ([wall(0.5)], "0.5 to 0.5 m away, out of the sensor's range of 0.7 to 6"),
        ([wall(60)], "unit"),
    ],
)
def test_an_empty_scan_says_why(surfaces, reason):
    with pytest.raises(SynMotorError, match=reason):
        scan(surfaces, SENSORS["kinect"], HERE)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Surface(np.zeros((3, 3)), [(0, 1, 3)]), "outside its 3 vertices"),
        (lambda: Surface(np.zeros((3, 2)), [(0, 1, 2)]), "N x 3"),
        (lambda: Surface(np.full((3, 3), np.nan), [(0, 1, 2)]), "not finite"),
        (lambda: wall(1, label=256), "label 256"),
        (lambda: scan([wall(1)], Sensor(), np.diag([-1, 1, 1, 1])), "rotation"),
        (lambda: Sensor(width=8000, height=8000), "limit"),
        (lambda: Sensor(intrinsics=(1, 2, 3)), "a list of 4"),
        (lambda: Sensor(min_range_m=11), "less than"),
    ],
)
def test_bad_input(make, reason):
    with pytest.raises(SynMotorError, match=reason):
        make()

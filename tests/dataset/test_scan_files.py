"""`synmotor scan`: meshes in, clouds out, each read back by another library."""

import json

import numpy as np
import open3d
import pytest
import trimesh
from helpers import assert_one_line, shared, wall
from plyfile import PlyData

from synmotor.cli import main
from synmotor.dataset import ExportOptions, ScanOptions, export_motor, read_meshes, write_scan
from synmotor.errors import SynMotorError
from synmotor.motor import MotorSpec, build_motor
from synmotor.motor.materials import Material
from synmotor.scene import look_at
from synmotor.sensors import SENSORS, scan


@pytest.fixture(scope="module")
def cloud():
    red = Material("red", (1, 0, 0), 0, 0.5)
    surfaces = [
        wall(2, -0.3, 0.1, label=3, instance=700, material=red),
        wall(3, 0, 9, label=1, instance=2),
    ]
    return scan(surfaces, SENSORS["kinect"], np.eye(4))


@pytest.fixture
def box(tmp_path):
    trimesh.creation.box((0.4, 0.2, 0.3)).export(tmp_path / "box.stl")
    return tmp_path / "box.stl"


@pytest.fixture
def command(capsys):
    return lambda *flags: (main(["scan", *map(str, flags)]), capsys.readouterr().err)


@pytest.mark.parametrize("clean", [False, True])
def test_ply_pcd_and_numpy_hold_the_same_points(cloud, tmp_path, clean):
    points = cloud.points(clean)
    for suffix in ".ply", ".pcd", ".npy":
        assert write_scan(cloud, tmp_path / f"a{suffix}", ScanOptions(clean=clean)) == len(points)
    wanted = np.column_stack([points["xyz"], points["label"], points["instance"]])
    ply = PlyData.read(tmp_path / "a.ply")["vertex"]
    pcd = open3d.t.io.read_point_cloud(str(tmp_path / "a.pcd")).point
    assert np.array_equal(
        np.column_stack([ply[n] for n in ("x", "y", "z", "label", "instance")]), wanted
    )
    assert np.array_equal(
        np.hstack([pcd[n].numpy() for n in ("positions", "label", "instance")]), wanted
    )
    assert np.array_equal(np.load(tmp_path / "a.npy"), wanted)
    assert pcd["colors"].numpy()[points["label"] == 3][0].tolist() == [255, 0, 0]


def test_an_organised_pcd_has_nan_where_there_is_no_point(cloud, tmp_path):
    write_scan(cloud, tmp_path / "a.pcd", ScanOptions(organised=True))
    assert b"WIDTH 640\nHEIGHT 480\n" in (tmp_path / "a.pcd").read_bytes()[:300]
    xyz = np.asarray(open3d.io.read_point_cloud(str(tmp_path / "a.pcd")).points).reshape(
        480, 640, 3
    )
    assert np.isnan(xyz[:, :200]).all()
    assert xyz[:, 400:, 2] == pytest.approx(3, abs=0.1)


def test_blensors_columns(tmp_path):
    cloud = scan([wall(10, instance=5)], SENSORS["ibeo"], np.eye(4))
    write_scan(cloud, tmp_path / "a.numpy", seconds=2)
    table = np.loadtxt(tmp_path / "a.numpy")
    assert table.shape == (4 * 341, 16)
    time, yaw, pitch, distance, noisy_distance = table[:, :5].T
    assert time[[0, 340]] == pytest.approx((2, 2 + 85 / 360 / 10), abs=1e-6)
    assert np.degrees([yaw[0], pitch[0]]) == pytest.approx((-50, 1.6), abs=1e-3)
    assert distance == pytest.approx(10 / np.cos(yaw) / np.cos(pitch), abs=1e-3)
    assert table[:, 7] == pytest.approx(-10, abs=1e-4)  # Blender's cameras look along -z
    assert table[0, 6] > 0
    assert noisy_distance == pytest.approx(np.linalg.norm(table[:, 8:11], axis=1), abs=1e-5)
    assert (table[:, 11] == 5).all() and np.array_equal(table[:, 15], np.arange(len(table)))


@pytest.mark.parametrize("name", SENSORS)
def test_every_sensor_finds_a_mesh_by_itself(box, command, tmp_path, name):
    flags = "--sensor", name, "--clean", "--world", "--out", tmp_path / "new" / "a.npy"
    assert command(box, *flags)[0] == 0
    points = np.load(tmp_path / "new" / "a.npy")
    assert len(points) > 50
    assert (np.abs(points[:, :3]) / (0.2, 0.1, 0.15)).max(1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("format", "files"), [("obj", "joined"), ("glb", "joined"), ("stl", "parts"), ("ply", "parts")]
)
def test_an_exported_motor_scans_with_its_classes(tmp_path, format, files):
    motor = build_motor(MotorSpec())
    export_motor(motor, tmp_path, ExportOptions(format=format, files=files))
    surfaces = read_meshes(sorted(tmp_path.glob(f"*.{format}")))
    assert len({surface.instance for surface in surfaces}) == len(motor.parts)
    for name, part in motor.parts.items():
        own = [surface for surface in surfaces if surface.name == name]
        assert {surface.label for surface in own} == {part.label}
        vertices = np.concatenate([surface.vertices for surface in own])
        assert vertices.max(0) == pytest.approx(part.bounds[1], abs=1e-6)
    cover = next(surface for surface in surfaces if surface.name == "cover").material
    assert format == "stl" or max(cover.colour) < 0.03
    points = scan(surfaces, SENSORS["tof"], look_at((0, -0.35, 0.09), (0, 0, 0.09))).points()
    assert set(points["label"]) == {1, 2, 3, 4, 5, 6}


def test_ordinary_mesh_files(command, tmp_path):
    for path in shared("data/formats").iterdir():
        status, error = command(path, "--sensor", "hdl32", "--out", tmp_path / f"{path.name}.ply")
        assert (
            status == 0 or (len(error.splitlines()) == 1 and path.name in error) or "empty" in error
        )
        assert status == 0 or not path.name.lower().startswith(("cube", "box"))


def test_an_off_header_that_runs_into_its_counts(tmp_path):
    (tmp_path / "a.off").write_text("OFF3 1 0\n0 0 0\n1 0 0\n0 0 1\n3 0 1 2\n")
    assert len(read_meshes([tmp_path / "a.off"])[0].faces) == 1


def test_millimetres_are_named_or_right(box, command, tmp_path):
    trimesh.load_mesh(box).apply_scale(1000).export(tmp_path / "mm.stl")
    assert_one_line(
        *command(tmp_path / "mm.stl", "--sensor", "tof", "--out", tmp_path / "a.npy"), "unit"
    )
    assert (
        command(
            tmp_path / "mm.stl", "--unit", "mm", "--sensor", "tof", "--out", tmp_path / "a.npy"
        )[0]
        == 0
    )
    assert command(box, "--sensor", "tof", "--out", tmp_path / "b.npy")[0] == 0
    assert np.load(tmp_path / "a.npy") == pytest.approx(np.load(tmp_path / "b.npy"), abs=1e-4)


def test_a_users_own_sensor_and_place(box, command, tmp_path):
    (tmp_path / "own.toml").write_text(
        '[sensor]\nname = "tof"\nwidth = 50\nintrinsics = [90, 95, 20, 30]'
    )
    flags = "--height", 40, "--organised", "--position", "-1,-1,0", "--look-at", "0,0,0"
    assert (
        command(box, "--sensor", tmp_path / "own.toml", *flags, "--out", tmp_path / "a.npy")[0] == 0
    )
    assert np.load(tmp_path / "a.npy").shape == (40, 50, 5)
    legend = json.loads((tmp_path / "a.npy.json").read_text())
    assert legend["K"] == [[90, 0, 20], [0, 95, 30], [0, 0, 1]]
    assert [row[3] for row in legend["world_from_sensor"]] == [-1, -1, 0, 1]
    assert legend["instances"] == {"1": {"name": "box", "label": 1}}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--sensor", "sonar"], "neither a file nor one of the sensors"),
        (["--out", "a.xyz"], "must end in"),
        (["--position", "1,2"], "a list of 3"),
        (["--position", "0,-3,0", "--look-at", "0,-9,0"], "out of view"),
        (["--end-position", "0,0,1"], "only a lidar"),
        (["--width", "0"], "width must be"),
    ],
)
def test_bad_flags(box, command, tmp_path, flags, words):
    assert_one_line(*command(box, "--out", tmp_path / "a.ply", *flags), words)
    assert list(tmp_path.iterdir()) == [box]


@pytest.mark.parametrize("suffix", ["stl", "ply", "glb", "off"])
def test_a_cut_off_mesh_is_named(command, tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    trimesh.creation.icosphere().export(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert_one_line(*command(path, "--out", tmp_path / "a.ply"), path.name)


def test_no_file_is_replaced_unasked(box, command, tmp_path):
    (tmp_path / "a.ply").write_text("mine")
    assert_one_line(*command(box, "--sensor", "tof", "--out", tmp_path / "a.ply"), "exists already")
    assert (tmp_path / "a.ply").read_text() == "mine"
    assert command(box, "--sensor", "tof", "--out", tmp_path / "a.ply", "--overwrite")[0] == 0


@pytest.mark.parametrize("name", ["a.stl", "a.off", "a.ply"])
def test_a_header_past_the_limit_is_refused_before_the_triangles_are_read(tmp_path, name):
    count, binary = 31_000_000, name == "a.stl"
    text = {"a.off": f"OFF\n3 {count} 0\n", "a.ply": f"ply\nelement face {count}\n"}
    with (tmp_path / name).open("wb") as file:
        file.write(bytes(80) + count.to_bytes(4, "little") if binary else text[name].encode())
        file.truncate(84 + 50 * count if binary else None)
    with pytest.raises(SynMotorError, match="31,000,000 triangles; the limit is 30,000,000"):
        read_meshes([tmp_path / name])


@pytest.mark.parametrize("face", ["3 0 1 2", "3 0 1 2 255 0 0", "4 0 1 2 3"])
def test_an_off_file_reads_as_in_trimesh(tmp_path, face):
    path = tmp_path / "a.off"
    path.write_text(f"OFF\n4 1 0\n0 0 0\n1 0 .5\n1 1 -2e-1\n0 1 0\n{face}\n")
    (ours,), theirs = read_meshes([path]), trimesh.load_mesh(path, process=False)
    assert np.array_equal(ours.vertices, theirs.vertices)
    assert np.array_equal(np.sort(ours.faces), np.sort(theirs.faces))
    assert (ours.name, ours.label, ours.instance) == ("a", 1, 1)

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import trimesh
from helpers import assert_one_line, digests, furniture, shared, surface_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from synmotor.cli import main
from synmotor.dataset import ViewOptions, make_views, read_sensor
from synmotor.dataset.mesh_classes import classed_meshes
from synmotor.dataset.object_views import VIEW_CAMERA, write_object_views
from synmotor.dataset.workers import LocalWorker
from synmotor.sensors import SENSORS, scan
from synmotor.sensors.scanning import rays_of, scans_from


@pytest.fixture
def command(capsys):
    def run(*arguments):
        return main(["views", *map(str, arguments)]), capsys.readouterr().err

    return run


def manifest_of(folder):
    return json.loads((folder / "views.json").read_text())


def world_points(path, rays, poses):
    """As the manual says to read them."""
    stored = np.load(path)
    for steps, pose in zip(stored["steps"], np.array(poses), strict=True):
        points = (rays * steps[..., None] * stored["step_m"])[steps > 0]
        yield points @ pose[:3, :3].T + pose[:3, 3]


def views_of(mesh, tmp_path, options=None, sensor=VIEW_CAMERA):
    options = options or ViewOptions()
    assert write_object_views(tmp_path / "a.npz", mesh, "0" * 64, options, sensor) is None
    rays = rays_of(sensor)[0].reshape(*sensor.shape, 3)
    return list(world_points(tmp_path / "a.npz", rays, options.poses(sensor)))


def test_the_directions_are_an_icospheres_corners():
    every, upper = ViewOptions(views=42).directions(), ViewOptions().directions()
    theirs = trimesh.creation.icosphere(1).vertices
    assert np.allclose(np.sort(every @ every.T, None), np.sort(theirs @ theirs.T, None))
    assert np.array_equal(upper, every[every[:, 2] >= 0]) and len(upper) == 25


def test_every_view_lies_on_its_mesh_and_faces_its_camera(mesh_folder, view_set):
    mesh = trimesh.load_mesh(mesh_folder / "chair" / "test" / "4.off")
    mesh.apply_translation(-mesh.bounds.mean(axis=0))
    mesh.apply_scale(0.5 / np.linalg.norm(mesh.vertices, axis=1).max())
    poses, rays = manifest_of(view_set)["world_from_sensor"], np.load(view_set / "rays.npy")
    views = world_points(view_set / "chair" / "test" / "4.off.npz", rays, poses)
    for points, pose in zip(views, np.array(poses), strict=True):
        towards = points[::40] - pose[:3, 3]
        corners = mesh.triangles - pose[:3, 3]
        # By Cramer's rule, each ray as a sum of each triangle's corners.
        shares = np.linalg.pinv(corners.transpose(0, 2, 1)) @ towards.T
        nearest = np.where((shares > -1e-5).all(axis=1), shares.sum(axis=1), 0).max(axis=0)
        assert np.median(np.abs(nearest - 1)) < 2e-4 and np.mean(np.abs(nearest - 1) < 2e-4) > 0.9
        assert pose[2, 1] <= 0 and abs(pose[2, 0]) < 1e-9  # upright


@pytest.mark.parametrize("name", SENSORS)
def test_a_shared_tree_gives_each_sensors_own_scan(name):
    sensor = read_sensor(name, width=160, height=120)
    surfaces = [surface_of(furniture("chair", 0).apply_scale(0.4).apply_translation((0, 0, -0.17)))]
    poses = ViewOptions(size_m=0.5).poses(sensor)[[8, 20]]
    for frame, ours in enumerate(scans_from(surfaces, sensor, poses, 3, 0)):
        alone = scan(surfaces, sensor, poses[frame], 3, frame)
        same = np.isclose(ours.xyz(), alone.xyz(), atol=1e-4).all(axis=1)
        assert same.sum() > 0.97 * alone.kept().sum()


def test_a_noisy_sensor_keeps_its_noise(tmp_path):
    trimesh.creation.icosphere(5).export(tmp_path / "ball.ply")
    sensor = read_sensor("tof", mixed_pixels=False, sigma_m=0.01)
    (points, *_) = views_of(tmp_path / "ball.ply", tmp_path, sensor=sensor)
    facing = points[np.hypot(*points.T[:2]) < 0.12]
    assert np.std(np.linalg.norm(facing, axis=1) - 0.5) == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "y.obj"])
def test_formats_units_and_up_axes_give_the_same_views(tmp_path, suffix):
    mesh = furniture("chair", 1)
    mesh.export(tmp_path / "a.off")
    mesh.apply_scale(1000).apply_translation((5000, 0, 0))
    if suffix in ("glb", "y.obj"):
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0)))
    mesh.export(tmp_path / f"b.{suffix}")
    options = ViewOptions(up="y" if suffix in ("glb", "y.obj") else "z")
    ours, theirs = (
        views_of(tmp_path / f"b.{suffix}", tmp_path, options),
        views_of(tmp_path / "a.off", tmp_path),
    )
    assert np.percentile(KDTree(theirs[9]).query(ours[9])[0], 99) < 1e-3


def test_a_flat_mesh_with_a_stray_vertex_and_a_run_in_header(tmp_path):
    (tmp_path / "a.off").write_text("OFF5 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n90 9 9\n4 0 1 2 3\n")
    views = views_of(tmp_path / "a.off", tmp_path)
    assert np.abs(views[0]).max() == pytest.approx(0.5**1.5, abs=0.01)


def test_the_folders_are_kept_and_validation_comes_from_train(view_set):
    objects = manifest_of(view_set)["objects"]
    assert all((view_set / f"{each['name']}.npz").is_file() for each in objects)
    chairs = [each["split"] for each in objects if each["label"] == "chair"]
    assert chairs == ["test", "test", "train", "val", "train", "train"]


@given(
    st.dictionaries(
        st.tuples(
            st.sampled_from(["a", "b", "a/train", "a/Test", "train/b", "test/b", "b/val"]),
            st.sampled_from("uvwx"),
            st.sampled_from([".off", ".STL"]),
        ),
        st.integers(0, 9),
        min_size=1,
    )
)
def test_no_object_is_in_two_splits(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("tree")
    for (place, stem, suffix), content in files.items():
        (folder / place).mkdir(parents=True, exist_ok=True)
        (folder / place / f"{stem}{suffix}").write_text(str(content))
    meshes, left_out = classed_meshes(folder, {})
    assert len(meshes) + len(left_out) == len(files)
    for a in meshes:
        assert a.label in "ab"
        assert (a.split == "test") == ("test" in a.name.lower()) or a.name.count("/") == 1
        twins = [b for b in meshes if b.sha256 == a.sha256 or b.name[:-4] == a.name[:-4]]
        assert {b.split for b in twins} == {a.split}


def test_broken_meshes_are_named_and_the_rest_go_on(mesh_folder, view_set, tmp_path, command):
    meshes = shutil.copytree(mesh_folder, tmp_path / "meshes")
    broken = {
        "empty.obj": "",
        "cut.off": (meshes / "chair/train/0.off").read_text()[:300],
        "point.off": "OFF\n3 1 0\n1 1 1\n1 1 1\n1 1 1\n3 0 1 2\n",
        "line.off": "OFF\n3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n",
        "nan.obj": "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n",
        "words.glb": "no mesh",
    }
    for name, text in (broken | {"._0.off": "hidden", "notes.txt": ""}).items():
        (meshes / "chair" / "test" / name).write_text(text)
    shutil.copy(meshes / "chair/test/4.off", meshes / "chair/train/9_leak.off")
    status, said = command(meshes, tmp_path / "out", "--workers", 3)
    assert status == 0 and said.count("left out: ") == len(broken) + 1
    assert all(name in said for name in [*broken, "9_leak.off"])
    assert manifest_of(tmp_path / "out")["objects"] == manifest_of(view_set)["objects"]
    assert len(digests(tmp_path / "out")) == len(digests(view_set))


def test_a_second_run_makes_only_what_changed_and_moves_no_split(mesh_folder, view_set, tmp_path):
    meshes, out = (shutil.copytree(each, tmp_path / each.name) for each in (mesh_folder, view_set))
    assert make_views(meshes, out).made == 0
    furniture("chair", 20).export(meshes / "chair/train/0.off")
    furniture("chair", 21).export(meshes / "chair/train/00 first.obj")
    os.truncate(out / "bottle/test/4.off.npz", 500)
    (meshes / "bottle/test/5.off").unlink()
    done = make_views(meshes, out)
    assert (done.made, list(done.left_out)) == (3, ["bottle/test/5.off"])
    before, after = (
        {o["name"]: o["split"] for o in manifest_of(f)["objects"]} for f in (view_set, out)
    )
    assert all(after[name] == before[name] for name in after.keys() & before.keys())


def test_a_killed_run_is_finished_by_the_next(mesh_folder, view_set, tmp_path):
    process = subprocess.Popen([sys.executable, "-m", "synmotor", "views", mesh_folder, tmp_path])
    while not list(tmp_path.glob("bottle/*/*.npz")):
        assert process.poll() is None
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert not manifest_of(tmp_path)["finished"]
    assert make_views(mesh_folder, tmp_path).made < 18
    assert digests(tmp_path) == digests(view_set)


def test_a_mesh_that_keeps_crashing_its_worker_is_left_out(
    mesh_folder, view_set, tmp_path, monkeypatch
):
    def crashing(worker, job, subject, task, do=LocalWorker.do):
        if subject.endswith("bottle/train/1.off"):
            worker.kill()
        return do(worker, job, subject, task)

    monkeypatch.setattr(LocalWorker, "do", crashing)
    done = make_views(mesh_folder, tmp_path, workers=1)
    assert done.made == 17 and "ended with status" in done.left_out["bottle/train/1.off"]
    monkeypatch.undo()
    assert make_views(mesh_folder, tmp_path).made == 1
    assert digests(tmp_path) == digests(view_set)


def test_refusals(mesh_folder, view_set, small_set, tmp_path, command):
    before = digests(view_set)
    assert_one_line(*command(mesh_folder, view_set, "--views", 42), "views 25, not 42")
    assert_one_line(*command(mesh_folder, view_set, "--width", 64), "width 96, not 64")
    assert_one_line(*command(small_set, view_set), "other meshes")
    assert digests(view_set) == before
    assert_one_line(*command(mesh_folder, mesh_folder), "holds other files")
    out = tmp_path / "out"
    assert_one_line(*command(mesh_folder / "chair" / "train", out), "no class folder")
    assert_one_line(*command(tmp_path / "nowhere", out), "not a folder")
    assert_one_line(*command(mesh_folder, out, "--sensor", "structured_light"), "smaller size_m")
    assert not out.exists()


def test_modelnets_own_files(tmp_path):
    done = make_views(shared("data/modelnet10-mini"), tmp_path)
    assert (done.objects, done.left_out) == (80, {})
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.npz")) < 80 * 70_000

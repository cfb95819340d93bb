import csv
import json
import shutil

import numpy as np
import pytest
import trimesh
from helpers import digests, specs
from hypothesis import given, settings
from hypothesis import strategies as st

from synmotor.dataset import check, generate, read_settings
from synmotor.dataset.cloud_formats import read_ply
from synmotor.errors import SynMotorError
from synmotor.motor import build_motor
from synmotor.motor.solids import rotated
from synmotor.scene import FixtureRanges, Staging, stage
from synmotor_ml.train import train

CELL = """
[fixture]
mesh = "table.stl"
unit = "mm"
seat_cm = [100, 50, 80]
[camera]
views = 3
[sensor]
width = 200
height = 160
intrinsics = [260, 250, 90, 85]
sigma_m = 0
jitter_across_m = 0
jitter_along_m = 0
"""


def record_of(folder, index):
    return json.loads((folder / "samples" / f"{index:06d}" / "sample.json").read_text())


@pytest.fixture
def cell(tmp_path):
    folder = tmp_path / "cell"
    folder.mkdir()
    trimesh.creation.box(bounds=[(0, -500, 0), (2000, 1500, 740)]).export(folder / "table.stl")
    (folder / "cell.toml").write_text(CELL)
    return folder / "cell.toml"


def test_a_users_fixture_intrinsics_and_views(cell, tmp_path):
    out = tmp_path / "out"
    generate(out, 15, settings=read_settings(cell))
    splits = [row["split"] for row in csv.DictReader((out / "splits.csv").read_text().splitlines())]
    assert splits[::3] == splits[1::3] == splits[2::3] and len(set(splits)) > 1
    views = [record_of(out, index) for index in range(4)]
    assert views[0]["spec"] == views[2]["spec"] != views[3]["spec"]
    assert views[0]["world_from_motor"] == views[2]["world_from_motor"]
    assert views[0]["world_from_camera"] != views[2]["world_from_camera"]
    assert views[0]["K"] == [[260, 0, 90], [0, 250, 85], [0, 0, 1]]
    tops = []
    for record in views[:3]:
        points = read_ply(out / "samples" / record["id"] / "scene.ply")
        world = trimesh.transform_points(points["xyz"], np.array(record["world_from_camera"]))
        assert world[points["label"] == 0, 2] == pytest.approx(0.74, abs=1e-5)
        assert world[points["label"] == 3].mean(0) == pytest.approx((1, 0.5, 0.83), abs=0.02)
        tops.append(world[points["label"] == 6].mean(0))
    assert np.ptp(tops, axis=0).max() < 0.01
    assert check(out) == []


def test_the_fixture_is_known_by_its_content(cell, tmp_path):
    generate(tmp_path / "out", 1, settings=read_settings(cell))
    before, moved = digests(tmp_path / "out"), shutil.copytree(cell.parent, tmp_path / "moved")
    assert generate(tmp_path / "out", 1, settings=read_settings(moved / "cell.toml")) == 0
    trimesh.creation.box((900, 900, 900)).export(moved / "table.stl")
    with pytest.raises(SynMotorError, match=r"fixture\.mesh sha256"):
        generate(tmp_path / "out", 1, settings=read_settings(moved / "cell.toml"))
    assert digests(tmp_path / "out") == before


def test_a_fixture_in_another_unit_and_a_sensor_out_of_range(cell, tmp_path):
    cell.write_text(CELL.replace('"mm"', '"m"'))
    with pytest.raises(SynMotorError, match=r"2000 m across .* set \[fixture\] unit"):
        generate(tmp_path / "out", 1, settings=read_settings(cell))
    assert not (tmp_path / "out").exists()
    cell.write_text('[sensor]\nname = "kinect"')
    with pytest.raises(SynMotorError, match=r"range of 0\.7 to 6 m"):
        generate(tmp_path / "out", 1, settings=read_settings(cell))


@settings(max_examples=15)
@given(specs(("motor", "dismantle")), st.integers(0, 1000))
def test_nothing_random_lies_in_the_motor(spec, index):
    staging = Staging(fixture=FixtureRanges(varied=1, clutter=20, occluders=4))
    scene = stage(build_motor(spec), 0, index, staging)
    turn, position = scene.world_from_motor[:3, :3], scene.world_from_motor[:3, 3] * 100
    for solid in (rotated(body.solid, turn, position) for body in scene.motor.bodies):
        assert all((solid ^ body.solid).volume() < 1e-5 for body in scene.fixture)


def test_the_randomized_preset_is_right_and_can_be_trained_on(tmp_path):
    (tmp_path / "small.toml").write_text(
        'preset = "randomized"\n[sensor]\nwidth = 400\nheight = 300'
    )
    out = tmp_path / "out"
    generate(out, 20, outputs=["crops"], settings=read_settings(tmp_path / "small.toml"))
    records = [record_of(out, index) for index in range(20)]
    assert {record["sensor"] for record in records} == {"benchmark", "structured_light", "kinect"}
    assert {record["spec"]["cover_off"] for record in records} == {True, False}
    assert np.ptp([record["world_from_camera"][1][0] for record in records]) > 1.5  # any roll
    assert check(out) == []
    flags = ["model.width=8", "batch_size=2", "steps_per_epoch=2", "epochs=1"]
    train(out, tmp_path / "run", flags)
    assert (tmp_path / "run" / "best.ckpt").exists()

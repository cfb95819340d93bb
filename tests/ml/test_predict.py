"""The network that comes with the package, on scans that it has never seen."""

import json
import shutil

import numpy as np
import open3d
import pytest
from helpers import assert_one_line, digests, record_of, run_module, shared
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from plyfile import PlyData
from scipy.spatial.transform import Rotation

from synmotor.dataset import generate
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.predict import predict
from synmotor_ml.predictor import Predictor
from synmotor_ml.schema import CLASSES
from synmotor_ml.tasks.runs import SHIPPED, load_network
from synmotor_ml.train import train


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets") / "fresh"
    generate(folder, 10, seed=2027, outputs=["scenes", "crops"])
    return folder


@pytest.fixture(scope="module")
def sample(fresh):
    return fresh / "samples" / "000000"


@pytest.fixture(scope="module")
def predictor():
    return Predictor()


def cloud(path):
    vertex = PlyData.read(path)["vertex"]
    return np.column_stack([vertex[axis] for axis in "xyz"]), np.array(vertex["label"])


def cover_screws(summary):
    return np.array([s["position"] for s in summary["screws"] if s["kind"] == "cover"])


def truth(sample):
    """The motor's pose and its cover screws, in the camera's frame and in metres."""
    record = record_of(sample)
    pose = np.linalg.solve(record["world_from_camera"], record["world_from_motor"])
    values = record["attributes"]["values"]
    screws = [values[key] / 100 for key in values if key.startswith("screw_")]
    return pose, np.reshape(screws, (-1, 3)) @ pose[:3, :3].T + pose[:3, 3]


def test_the_checkpoint_is_small():
    assert SHIPPED.stat().st_size < 10e6


@pytest.mark.parametrize("name", ["crop", "scene"])
def test_the_command_finds_the_motor_and_its_screws(sample, tmp_path, name):
    result = run_module(
        "synmotor_ml.predict", f"input={sample}/{name}.ply", f"output={tmp_path}/a=b"
    )
    assert (result.returncode, result.stderr) == (0, "")
    found, (pose, screws) = json.loads((tmp_path / f"a=b/{name}.json").read_text()), truth(sample)
    true = record_of(sample)["attributes"]
    assert found["type"] == true["type"]
    assert found["attributes"] == pytest.approx(true["values"], abs=0.6)
    assert np.array(found["pose"]) == pytest.approx(pose, abs=0.01)
    assert cover_screws(found) == pytest.approx(screws, abs=0.001)
    for screw in found["screws"]:
        assert screw["axis"] == pytest.approx(-pose[:3, 1 + (screw["kind"] == "side")], abs=0.02)
    (given, labels), (written, guessed) = (
        cloud(f / f"{name}.ply") for f in (sample, tmp_path / "a=b")
    )
    assert np.array_equal(given, written)
    assert np.mean((labels == guessed)[(labels > 0) | (guessed > 0)]) > 0.95
    assert np.array(Image.open(tmp_path / f"a=b/{name}.png")).std() > 10


def test_its_figures_and_boxes(fresh, tmp_path):
    metrics = evaluate(fresh, overrides=["split=train"], output=tmp_path)
    assert metrics["type_accuracy"] == metrics["screw_count_accuracy"] == 100
    assert metrics["ap3d70_motor"] == metrics["ap3d50_cover_screw"] == 100
    assert metrics["miou"] > 92 and metrics["sle_xyz"] < 0.1 and metrics["mre"] < 0.3


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([("m", 1), ("cm", 100), ("mm", 1000)]))
def test_any_frame_unit_and_order_of_rows(predictor, sample, seed, unit):
    rng, (name, scale) = np.random.default_rng(seed), unit
    turn, away = Rotation.random(rng=rng), rng.normal(0, 10 ** rng.uniform(0, 5), 3)
    points = rng.permutation(turn.apply(cloud(sample / "crop.ply")[0]) + away) * scale
    found = cover_screws(predictor(points, name).summary) / scale
    assert found - away == pytest.approx(turn.apply(truth(sample)[1]), abs=0.001)


def test_misses_keep_their_rows(predictor, sample):
    points, _ = cloud(sample / "crop.ply")
    holed = np.insert(points, [0, 50_000], [[np.nan] * 3, [0] * 3], axis=0)
    assert np.array_equal(
        predictor(holed).labels, np.insert(predictor(points).labels, [0, 50_000], 0)
    )


def test_a_motor_alone_has_screws_but_no_rotation_against_a_fixture(predictor, sample):
    points, labels = cloud(sample / "crop.ply")
    found = predictor(points[labels > 0]).summary
    assert cover_screws(found) == pytest.approx(truth(sample)[1], abs=0.001)
    assert "screw_1_x_cm" in found["attributes"] and "rotation_x_deg" not in found["attributes"]


def test_up_says_where_to_look_from(predictor, sample):
    points, _ = cloud(sample / "crop.ply")
    found = cover_screws(predictor(points, up=(0, 0, -1)).summary)
    assert found == pytest.approx(truth(sample)[1], abs=0.001)
    with pytest.raises(InputError, match="no motor is found"):
        predictor(points, up=(0, 0, 1))


@pytest.mark.parametrize(
    ("scale", "said", "true"), [(1000, "m", "mm"), (100, "mm", "cm"), (1, "mm", "m")]
)
def test_a_wrong_unit_is_named(predictor, sample, scale, said, true):
    with pytest.raises(InputError, match=f"give unit={true}$"):
        predictor(cloud(sample / "crop.ply")[0] * scale, said)


def test_what_is_no_motor_gets_no_numbers(predictor, fresh):
    rng = np.random.default_rng(0)
    ball = rng.normal(size=(50_000, 3))
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    others = [ball * 0.05, ball * (0.02, 0.02, 0.1), ball * (0.1, 0.1, 0), np.ones((5000, 3))]
    others += [rng.uniform(0, 0.2, (100_000, 3))]
    for crop in sorted(fresh.glob("samples/*/crop.ply"))[:3]:
        points, labels = cloud(crop)
        others += [points[labels == 0]]  # the empty fixture
    for points in others:
        with pytest.raises(InputError, match="no motor is found in it"):
            predictor(points)
    with pytest.raises(InputError, match="300 points, too few"):
        predictor(ball[:300])


@pytest.mark.parametrize(
    "name", ["capture0001", "lamppost", "milk", "table_scene_mug_stereo_textured"]
)
def test_real_scans_of_other_things(tmp_path, name):
    with pytest.raises(InputError, match="no motor is found in it"):
        predict(shared(f"data/real-scans/{name}.pcd"), tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_real_scan_of_an_opened_motor(tmp_path):
    (found,) = predict(
        shared("data/real-scans/motor-cover-off.pcd"), tmp_path, ["unit=mm"]
    ).values()
    assert found["cover_screws"] == 0
    for part in "pole_pot", "connector", "gear_container", "lower_gear":
        assert found["points"][part] > 500
    assert np.array(found["pose"])[2, 1] < -0.9  # the cover's side is up


def test_a_folder_is_mirrored_and_a_bad_file_stops_no_other(sample, tmp_path):
    points, scans = cloud(sample / "crop.ply")[0][::2], tmp_path / "scans"
    (scans / "früh, 1").mkdir(parents=True)
    np.save(scans / "a.npy", points)
    np.savetxt(scans / "a.CSV", points, "%.5f", ";", header="X;Y;Z", comments="")
    open3d.t.io.write_point_cloud(
        str(scans / "früh, 1/a.pcd"), open3d.t.geometry.PointCloud(points)
    )
    (scans / "0.ply").write_text("ply\n")
    before = digests(scans)
    result = run_module("synmotor_ml.predict", f"input={scans}", f"output={tmp_path}/out")
    assert result.returncode == 1 and "1 of 4 scans" in result.stderr and "0.ply" in result.stderr
    stems = "a.npy", "a.CSV", "früh, 1/a"
    assert set(digests(tmp_path / "out")) == {
        f"{s}.{e}" for s in stems for e in ("ply", "json", "png")
    }
    for stem in stems:
        found = cover_screws(json.loads((tmp_path / f"out/{stem}.json").read_text()))
        assert found == pytest.approx(truth(sample)[1], abs=0.001)
    assert digests(scans) == before


def test_nothing_is_overwritten_unasked_and_an_input_never(sample, tmp_path):
    scan = shutil.copy(sample / "crop.ply", tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/crop.json").write_text("mine")
    before = digests(tmp_path)
    with pytest.raises(InputError, match="is an input"):
        predict(scan, tmp_path, ["overwrite=true"])
    with pytest.raises(InputError, match="exists already"):
        predict(scan, tmp_path / "out")
    assert digests(tmp_path) == before
    (found,) = predict(scan, tmp_path / "out", ["overwrite=true"]).values()
    assert json.loads((tmp_path / "out/crop.json").read_text()) == found


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["output=o"], "input=FILE_OR_FOLDER is needed"),
        (["input=i", "output=o", "unit=inch"], "unit must be one of m, cm, mm"),
        (["input=i", "output=o", "up=north"], "up must be an axis"),
        (["input=nowhere", "output=o"], "nowhere does not exist"),
    ],
)
def test_bad_arguments(tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    result = run_module("synmotor_ml.predict", *flags)
    assert_one_line(result.returncode, result.stderr, words)
    assert not list(tmp_path.iterdir())


def test_a_dgcnn_checkpoint_gives_its_own_answer(small_set, sample, predictor, tmp_path):
    train(
        small_set,
        tmp_path,
        ["model=dgcnn", "points=512", "model.k=4", "steps_per_epoch=1", "epochs=1"],
    )
    points = cloud(sample / "crop.ply")[0][::8]
    ours, theirs = predictor(points).summary, Predictor(tmp_path)(points).summary
    assert ours.keys() == theirs.keys() and ours["box"] == theirs["box"]
    assert ours["attributes"] != theirs["attributes"] and ours["points"] != theirs["points"]


def test_fine_tuning_learns_a_user_s_labels_and_keeps_the_rest(fresh, sample, tmp_path):
    """This user counts the connector as part of the gear container."""
    connector, container = CLASSES.index("connector"), CLASSES.index("gear_container")
    (scans := tmp_path / "scans").mkdir()
    for crop in sorted(fresh.glob("samples/*/crop.ply"))[1:4]:
        points, labels = (each[::3] for each in cloud(crop))
        points = Rotation.from_euler("x", 120, degrees=True).apply(points) * 1000 + 700
        np.save(
            scans / crop.parent.name,
            np.c_[points, np.where(labels == connector, container, labels)],
        )
    flags = ["unit=mm", "epochs=1", "steps_per_epoch=60", "batch_size=2", "warm_up_steps=5"]
    train(scans, tmp_path / "run", [*flags, "learning_rate=3e-3"])
    points, labels = cloud(sample / "crop.ply")
    result = Predictor(tmp_path / "run")(points)
    assert np.mean(result.labels[labels == connector] == container) > 0.8
    assert cover_screws(result.summary) == pytest.approx(truth(sample)[1], abs=0.002)
    assert load_network(tmp_path / "run").mean.equal(load_network(SHIPPED).mean)
    metrics = evaluate(scans, tmp_path / "run", ["unit=mm"])
    assert metrics["iou_gear_container"] > 85 and metrics["sre"] is None

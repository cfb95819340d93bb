"""Training, scoring and using the classifiers of partial views."""

import json
import os
import pickle
import shutil

import numpy as np
import pytest
import trimesh
from helpers import assert_one_line, furniture, run_module, shared, surface_of
from plyfile import PlyData
from scipy.spatial.transform import Rotation
from sklearn import metrics as sklearn_metrics

from synmotor.dataset import ViewOptions, make_views, read_sensor
from synmotor.scene import look_at
from synmotor.sensors import scan
from synmotor_ml.arguments import compose_config
from synmotor_ml.classifier import Classifier
from synmotor_ml.config import TrainConfig
from synmotor_ml.data.scans import read_scan
from synmotor_ml.data.view_sets import objects_in
from synmotor_ml.data.views import Views
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.predict import predict
from synmotor_ml.predictor import Predictor
from synmotor_ml.tasks.runs import load_network, read_checkpoint
from synmotor_ml.tasks.shapes.disturbing import occluded
from synmotor_ml.tasks.shapes.plots import roc_points
from synmotor_ml.tasks.shapes.recipe import ShapeRecipe
from synmotor_ml.tasks.shapes.scoring import Scored
from synmotor_ml.train import train

CLASSES = ["bottle", "chair", "side_table"]
SHORT = ["preset=cpu", "max_minutes=null", "epochs=1"]
SMALL = ["model=viewnet", "model.width=8", "model.side=32", "batch_size=32", *SHORT]


@pytest.fixture(scope="module")
def run(view_set, tmp_path_factory):
    train(
        view_set, folder := tmp_path_factory.mktemp("runs") / "a", [*SMALL, "steps_per_epoch=200"]
    )
    return folder


def seen(*meshes, eye=(1.2, -1.9, 1.5), aim=(0, 0, 0.35), sensor="kinect"):
    """Each mesh's number is its label."""
    surfaces = [surface_of(mesh, label=number) for number, mesh in enumerate(meshes)]
    return scan(surfaces, read_sensor(sensor), look_at(eye, aim))


def slab(low, high):
    return trimesh.creation.box(bounds=[low, high])


FLOOR, WALL = ((-9, -9, -0.1), (9, 9, 0)), ((-9, 0.5, 0), (9, 0.6, 5))


def test_the_metrics_are_scikit_learns():
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=40).repeat(6)
    chances = rng.dirichlet(np.ones(5), 240) + 0.2 * np.eye(5)[labels]
    chances /= chances.sum(axis=1, keepdims=True)
    ours = Scored(chances, labels, np.arange(40).repeat(6), None).metrics()
    together = chances.reshape(40, 6, 5).mean(axis=1).argmax(axis=1)
    theirs = {
        "top1": 100 * sklearn_metrics.accuracy_score(labels, chances.argmax(axis=1)),
        "top3": 100 * sklearn_metrics.top_k_accuracy_score(labels, chances, k=3),
        "all_views": 100 * sklearn_metrics.accuracy_score(labels[::6], together),
        "class_mean": 100 * sklearn_metrics.balanced_accuracy_score(labels, chances.argmax(axis=1)),
        "auc": sklearn_metrics.roc_auc_score(labels, chances, multi_class="ovr"),
    }
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs)
    tied = chances[:, 0].round(1)
    curve = sklearn_metrics.roc_curve(labels == 0, tied, drop_intermediate=False)[:2]
    assert np.allclose(roc_points(tied, labels == 0), curve)


def test_unpacked_views_are_the_files_points_also_in_another_process(view_set):
    objects = objects_in(view_set, "test")
    views, stored = Views(objects, CLASSES), np.load(view_set / f"{objects[2].name}.npz")
    steps = stored["steps"][7]
    points = (np.load(view_set / "rays.npy") * steps[..., None] * stored["step_m"])[steps > 0]
    for each in views, pickle.loads(pickle.dumps(views)):
        assert np.allclose(each.axes(57).T + each.centres[57], points, atol=3e-5)
    assert CLASSES[views.labels[57]] == objects[2].label == "chair"


def test_a_turned_samples_direction_turns_with_it(view_set, monkeypatch):
    views = Views(objects_in(view_set, "val"), CLASSES)
    plain = ["noise=0", "occlusion=0", "stretch=0", "mirror=false", "balanced=false", "tilt_deg=20"]
    recipe = ShapeRecipe(views, compose_config("train", TrainConfig, [*SMALL, *plain]))
    monkeypatch.setattr(recipe.network.model, "encode", lambda points, rng: points)
    sample = recipe[33, 5]
    in_object = (views.turn(33) @ views.axes(33)).T
    object_from_sample, _ = Rotation.align_vectors(in_object, sample.x.numpy())
    assert object_from_sample.apply((0, 0, -1)) == pytest.approx(sample.towards, abs=1e-4)
    assert not np.allclose(sample.towards, ViewOptions().directions()[8], atol=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_an_occlusion_hides_one_region(seed):
    axes = np.vstack([np.mgrid[:40, :40].reshape(2, -1), np.zeros(1600)]).astype(np.float32)
    left = np.zeros((40, 40), int)
    left[tuple(occluded(axes, 0.25, np.random.default_rng(seed))[:2].astype(int))] = 1
    assert left.sum() == 1200
    assert np.abs(np.diff(left, axis=0)).sum() + np.abs(np.diff(left, axis=1)).sum() < 100


@pytest.mark.parametrize(
    "flags", [["model=par3dnet"], ["model=pointnet", "model.points=64"]], ids=lambda f: f[0]
)
def test_the_baselines_learn_without_the_test_split(view_set, tmp_path, flags):
    data = shutil.copytree(view_set, tmp_path / "data", ignore=shutil.ignore_patterns("test"))
    train(data, tmp_path / "run", [*flags, *SHORT, "batch_size=16", "steps_per_epoch=60"])
    assert read_checkpoint(tmp_path / "run" / "last.ckpt")["state"]["best_score"] < 0.3
    with pytest.raises(InputError, match=r"4\.off\.npz is missing"):
        evaluate(data, tmp_path / "run")


def test_the_evaluation_and_its_report(view_set, run):
    result = evaluate(view_set, run)
    assert result == json.loads((run / "metrics.json").read_text())
    assert result["top1"] > 90 and result["all_views"] == 100 and result["auc"] > 0.98
    assert result["baseline"]["top1"] == pytest.approx(100 / 3) and result["baseline"]["auc"] == 0.5
    assert np.trace(result["confusion"]) / 1.5 == pytest.approx(result["top1"])
    assert np.mean(list(result["by_class_and_view"].values())) == pytest.approx(result["top1"])
    assert result["noise"]["0"] == pytest.approx(result["top1"])
    assert result["noise"]["10"] < result["top1"] and result["occlusion"]["60"] < result["top1"]
    assert (run / "report.html").read_text().count("<img") == 5


def test_another_sets_classes_are_matched_by_name(run, tmp_path):
    for name, kind in ("Side Table", "side_table"), ("CHAIR", "chair"), ("<b>$x^$", "bottle"):
        (tmp_path / "meshes" / name).mkdir(parents=True)
        furniture(kind, 30).export(tmp_path / "meshes" / name / "a.stl")
    make_views(tmp_path / "meshes", tmp_path / "views")
    result = evaluate(tmp_path / "views", run, ["split=all"], tmp_path / "out")
    assert result["unknown_classes"] == ["<b>$x^$"] and result["objects"] == 2
    assert result["top1"] > 90 and list(result["by_class_and_view"]) == ["chair", "side_table"]
    assert "<b>" not in (tmp_path / "out" / "report_all.html").read_text()


def test_a_classs_name_stays_text_in_the_plots(view_set, tmp_path):
    data = shutil.copytree(view_set, tmp_path / "data")
    text = (data / "views.json").read_text()
    (data / "views.json").write_text(text.replace('"label": "chair"', '"label": "_<i>$a^$ {ü}"'))
    train(data, tmp_path / "run", [*SMALL, "steps_per_epoch=2"])
    evaluate(data, tmp_path / "run", ["most=3"])
    assert "<i>" not in (tmp_path / "run" / "report.html").read_text()


def test_a_resumed_run_ends_like_one_that_was_not_stopped(view_set, tmp_path):
    flags = [*SMALL, "steps_per_epoch=2", "final_learning_rate=1e-2"]
    for name, epochs in ("a", 2), ("b", 1), ("b", 2):
        train(view_set, tmp_path / name, [*flags, f"epochs={epochs}"])
    a, b = (read_checkpoint(tmp_path / name / "last.ckpt")["weights"] for name in "ab")
    assert all(a[key].equal(b[key]) for key in a)


def test_motor_types(small_set, view_set, tmp_path):
    train(small_set, tmp_path / "run", [*SMALL, "steps_per_epoch=2"])
    result = evaluate(small_set, tmp_path / "run")
    assert result["type_accuracy"] == result["top1"] and result["all_views"] is None
    sample = small_set / "samples" / "000000"
    (found,) = predict(sample / "crop.ply", tmp_path / "out", [], tmp_path / "run").values()
    assert found["class"].startswith("type") and found["points"]["background"] == 0
    with pytest.raises(InputError, match="knows only crops"):
        predict(sample / "crop.ply", tmp_path / "mm", ["unit=mm"], tmp_path / "run")
    with pytest.raises(InputError, match="knows none of them"):
        evaluate(view_set, tmp_path / "run")


def test_wrong_data_is_named(view_set, mesh_folder, run, tmp_path):
    data = shutil.copytree(view_set, tmp_path / "data")
    os.truncate(data / "chair" / "train" / "2.off.npz", 900)
    for folder, flags, words in (
        (data, SMALL, r"2\.off\.npz is cut off"),
        (mesh_folder, SMALL, "make views with"),
        (view_set, [], "model=viewnet"),
    ):
        with pytest.raises(InputError, match=words):
            train(folder, tmp_path / "run", flags)
    with pytest.raises(InputError, match="Classifier"):
        Predictor(run)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("room", [[FLOOR], [FLOOR, WALL]], ids=["floor", "floor and wall"])
def test_the_object_is_cut_out_of_a_room(run, kind, room):
    aside = furniture("side_table", 3).apply_translation((-1.9, -0.3, 0))
    made = seen(furniture(kind, 40), aside, *(slab(*each) for each in room))
    result = Classifier(run)(made.xyz())
    true, found = made.kept() & (made.measured["label"] == 0), result.labels == 1
    assert (true & found).sum() / (true | found).sum() > 0.9
    assert result.summary["class"] == kind


def test_the_object_on_a_table_that_fills_the_picture(run):
    bottle = furniture("bottle", 41).apply_scale(0.3)
    table, floor = slab((-2, -0.4, -0.03), (2, 0.4, 0)), slab((-9, -9, -1), (9, 9, -0.8))
    made = seen(bottle, table, floor, eye=(0.1, -0.8, 0.55), aim=(0.1, 0, 0.1))
    result = Classifier(run)(made.xyz())
    assert result.summary["class"] == "bottle"
    assert not made.measured["label"][result.labels == 1].any()


def test_an_empty_room_is_no_object(run):
    points = seen(slab(*FLOOR), slab(*WALL)).xyz()
    with pytest.raises(InputError, match="no object stands clear"):
        Classifier(run)(points)
    assert Classifier(run)(points, background="keep").summary["points"]["background"] == 0


def test_a_real_mug_is_cut_from_its_table(run):
    xyz, _ = read_scan(shared("data/real-scans/table_scene_mug_stereo_textured.pcd"))
    points = np.array(xyz).T
    mug = points[Classifier(run)(points).labels == 1]
    assert len(mug) > 10_000 and np.ptp(mug, axis=0).max() < 0.16


def test_a_lone_view_keeps_its_points_and_gets_the_evaluations_class(view_set, run):
    views, classify = (
        Views(objects_in(view_set, "test"), CLASSES),
        Classifier(run, "cpu", "float32"),
    )
    for row in range(0, len(views), 2):
        summary = classify(views.axes(row).T + views.centres[row]).summary
        assert summary["points"]["background"] == 0
        if row % 25 == 8:
            chances = load_network(run).guess([views.axes(row).T]).probabilities[0]
            assert [summary["probabilities"][c] for c in CLASSES] == pytest.approx(
                chances, abs=0.02
            )


def test_frames_units_and_the_direction(run):
    eye = 2.2 * ViewOptions().directions()[12] + (0, 0, 0.45)
    made, classify = (
        seen(furniture("chair", 42), slab(*FLOOR), eye=eye, aim=(0, 0, 0.45)),
        Classifier(run),
    )
    points = made.points()["xyz"].astype(float)
    rolled = Rotation.from_euler("z", 25, degrees=True).apply(points)
    first = classify(points).summary
    assert np.dot(first["direction"]["vector"], ViewOptions().directions()[12]) > 0.8
    for cloud, how in (
        (points * 1000, {"unit": "mm"}),
        (points * (1, -1, -1), {}),  # OpenGL's camera
        (points[:, (2, 0, 1)] * (1, -1, -1), {}),  # a robot's
        (rolled, {}),
        (made.points(world=True)["xyz"] + np.float64(1e5), {"sensor": eye + 1e5, "up": (0, 0, 1)}),
    ):
        summary = classify(cloud, **how).summary
        assert summary["probabilities"] == pytest.approx(first["probabilities"], abs=0.1)
        assert summary["points"]["object"] == pytest.approx(first["points"]["object"], rel=0.05)


def test_the_predict_command(run, tmp_path):
    made = seen(furniture("chair", 43), slab(*FLOOR), sensor="tof")
    (tmp_path / "in").mkdir()
    np.save(tmp_path / "in" / "room.npy", made.xyz())
    np.save(tmp_path / "in" / "dot.npy", np.ones((500, 3)))
    flags = f"input={tmp_path / 'in'}", f"output={tmp_path / 'out'}", f"checkpoint={run}"
    result = run_module("synmotor_ml.predict", *flags)
    assert result.returncode == 1 and "dot.npy: its 500 points all lie at one" in result.stderr
    summary = json.loads((tmp_path / "out" / "room.json").read_text())
    assert summary["class"] == "chair"
    assert sum(summary["probabilities"].values()) == pytest.approx(1, abs=1e-4)
    labels = PlyData.read(tmp_path / "out" / "room.ply")["vertex"]["label"]
    assert len(labels) == len(made.xyz()) and labels.sum() == summary["points"]["object"]
    assert (tmp_path / "out" / "room.png").exists()
    result = run_module("synmotor_ml.predict", *flags, "sensor=[1,2]")
    assert_one_line(result.returncode, result.stderr, "sensor must be")

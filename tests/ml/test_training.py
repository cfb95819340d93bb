import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from helpers import assert_one_line, digests, run_module
from PIL import Image
from plyfile import PlyData
from torch_geometric.data import Batch

from synmotor.dataset import Settings, generate
from synmotor.motor import CLASSES, COLUMNS
from synmotor_ml import schema
from synmotor_ml.config import ModelConfig, TrainConfig, compose_config
from synmotor_ml.data.crops import Crops, TrainingSamples
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.tasks.inference import predict_cloud
from synmotor_ml.tasks.network import Network
from synmotor_ml.tasks.runs import load_network, read_checkpoint
from synmotor_ml.train import train

TINY = ["points=128", "model.k=4", "batch_size=4", "steps_per_epoch=3", "max_minutes=null"]
# The generator and Blender are made unimportable, as they are where only synmotor-ml is installed.
WITHOUT_GENERATOR = (
    "import runpy, sys; sys.modules.update(bpy=None, synmotor=None, manifold3d=None, embreex=None);"
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def command(module, *arguments):
    return [sys.executable, "-c", WITHOUT_GENERATOR, f"synmotor_ml.{module}", *arguments]


@pytest.fixture(scope="module")
def run(small_set, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a"
    train(small_set, folder, [*TINY, "epochs=2"])
    return folder


def test_both_packages_mean_the_same_by_the_files(small_set):
    assert (schema.CLASSES, schema.COLUMNS) == (CLASSES, COLUMNS)
    crops = Crops(read_splits(small_set)["test"])
    vertex = PlyData.read(crops.motors.crop_paths[1])["vertex"]
    assert np.array_equal(crops.points(1).xyz[:, 2], vertex["z"])
    assert np.array_equal(crops.points(1).labels, vertex["label"])


def test_the_presets():
    published = compose_config("train", TrainConfig, ["model=dgcnn"])
    assert (published.points, published.model.k, published.batch_size) == (2048, 32, 16)
    assert (published.epochs, published.label_smoothing) == (100, 0.2)
    assert compose_config("train", TrainConfig, ["preset=cpu", "model=dgcnn"]).model.k == 16


def test_the_commands_with_a_time_budget_and_odd_paths(small_set, tmp_path):
    data = shutil.copytree(small_set, tmp_path / "my data, (v=2) ${x}")
    run = tmp_path / "läufe" / "1"
    flags = [f"data={data}", f"run={run}", "model=dgcnn", *TINY, "max_minutes=0.03"]
    subprocess.run(command("train", *flags, "epochs=100000"), check=True, cwd=tmp_path)
    assert read_checkpoint(run / "last.ckpt")["state"]["seconds"] >= 1.8
    flags = [f"data={data}", f"checkpoint={run}"]
    printed = subprocess.check_output(command("evaluate", *flags), text=True, cwd=tmp_path)
    metrics = json.loads((run / "metrics.json").read_text())
    for key in "sre", "gle_xyz", "gle_xz", "sle_xyz", "sle_xz", "mre", "miou", "screw_iou":
        assert any(
            line.split()[-2:] == [f"{metrics[key]:.3f}", f"{metrics['baseline'][key]:.3f}"]
            for line in printed.splitlines()
        )
    assert np.array(Image.open(run / "predictions.png")).std() > 10
    assert set(tmp_path.iterdir()) == {data, run.parent}
    assert digests(data) == digests(small_set)


def test_a_killed_run_ends_with_the_weights_of_one_left_alone(small_set, tmp_path):
    flags = [*TINY, "epochs=8", "device=cpu"]
    train(small_set, tmp_path / "whole", flags)
    process = subprocess.Popen(command("train", f"data={small_set}", f"run={tmp_path}/cut", *flags))
    while not (tmp_path / "cut" / "last.ckpt").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert read_checkpoint(tmp_path / "cut" / "last.ckpt")["state"]["steps"] < 24
    train(small_set, tmp_path / "cut", flags)
    for name in "last.ckpt", "best.ckpt":
        whole, cut = (read_checkpoint(tmp_path / run / name) for run in ("whole", "cut"))
        torch.testing.assert_close(cut["weights"], whole["weights"])


def test_a_finished_run_goes_on_only_with_more_budget(small_set, run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy")
    train(small_set, copy, [*TINY, "epochs=2"])
    assert digests(copy) == digests(run)
    train(small_set, copy, [*TINY, "epochs=3"])
    assert read_checkpoint(copy / "last.ckpt")["state"]["steps"] == 9


def test_training_never_reads_the_test_split(small_copy, run, tmp_path):
    test = read_splits(small_copy)["test"]
    for path in test.crop_paths:
        path.unlink()
    train(small_copy, tmp_path / "run", [*TINY, "epochs=2", "device=cpu"])
    assert load_network(tmp_path / "run").mean.equal(load_network(run).mean)
    with pytest.raises(InputError, match=r"crop\.ply is missing"):
        evaluate(small_copy, run)


def test_the_best_checkpoint_is_the_best_on_validation(small_set, tmp_path, monkeypatch):
    scores, weights = iter([3.0, 1.0, 2.0]), []
    monkeypatch.setattr("synmotor_ml.tasks.multitask.selection_score", lambda *_: next(scores))
    for epochs in 1, 2, 3:
        train(small_set, tmp_path, [*TINY, f"epochs={epochs}"])
        weights.append(read_checkpoint(tmp_path / "last.ckpt")["weights"])
    torch.testing.assert_close(read_checkpoint(tmp_path / "best.ckpt")["weights"], weights[1])


@pytest.fixture
def network_and_batch(small_set):
    torch.manual_seed(0)
    motors = read_splits(small_set)["train"]
    samples = TrainingSamples(Crops(motors), 128, 0)
    network = Network.for_data(motors, 7, ModelConfig(name="dgcnn", k=8, dropout=0.0), 128)
    return network, Batch.from_data_list([samples[row, 0] for row in range(len(motors))])


def test_all_four_tasks_can_be_overfitted(network_and_batch):
    network, batch = network_and_batch
    optimiser, history = torch.optim.Adam(network.parameters(), 1e-3), []
    for _ in range(40):
        losses = network.losses(batch, 0)
        history.append({name: loss.item() for name, loss in losses.items()})
        optimiser.zero_grad()
        sum(losses.values()).backward()
        optimiser.step()
    assert all(history[-1][name] < history[0][name] / 5 for name in history[0])


def test_a_masked_attribute_has_no_effect_on_the_loss(network_and_batch):
    network, batch = network_and_batch
    before = network.losses(batch, 0)["attributes"]
    batch.attributes[~batch.mask] = 1000
    assert network.losses(batch, 0)["attributes"] == before


def test_a_missed_screw_gets_its_training_mean(small_set, network_and_batch):
    motors, (network, _) = read_splits(small_set)["train"], network_and_batch
    fourth = COLUMNS.index("screw_4_x_cm")
    mean = motors.values[motors.masks[:, fourth], fourth].mean()
    motor_type = torch.tensor(motors.types[motors.screw_counts == 4][:1]).expand(2)
    three, four = network.eval().attributes(torch.ones(2, 1024), motor_type, torch.arange(2))
    assert three[fourth].item() == pytest.approx(mean)
    assert four[fourth].item() != pytest.approx(mean)


@pytest.mark.parametrize("count", [3, 300])
def test_every_point_is_labelled_wherever_the_cloud_lies(run, count):
    network, xyz = load_network(run), np.random.default_rng(0).normal(0, 0.05, (count, 3))
    near, far = predict_cloud(network, xyz), predict_cloud(network, xyz + 1e5)
    assert near.labels.shape == (count,)
    assert np.array_equal(near.labels, far.labels)
    assert near.values == pytest.approx(far.values, abs=1e-4)


def test_dismantled_motors_bring_their_classes(tmp_path):
    settings = {"sensor": {"width": 160, "height": 120}, "dismantle": {"cover_off": 0.5}}
    generate(tmp_path / "data", 10, outputs=["crops"], settings=Settings.from_dict(settings))
    train(tmp_path / "data", tmp_path / "run", [*TINY, "epochs=1"])
    network = load_network(tmp_path / "run")
    assert (network.classes, network.fewest_screws) == (11, 0)
    assert "iou_lower_gear" in evaluate(tmp_path / "data", tmp_path / "run", ["split=train"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["run=r"], "data=FOLDER is needed"),
        (["data=d", "run=r", "max_minuts=1"], "unknown key max_minuts"),
        (["data=d", "run=r", "model=resnet"], "known: dgcnn"),
        (["data=d", "run=r", "batch_size=0"], "batch_size must be from 2 to 1024, not 0"),
        (["data=d", "run=r", "max_minutes=soon"], "max_minutes"),
        (["data=d", "run=r", "points=16", "model.k=20"], "a sample has 16 points"),
        (["data=d", "run=r", "--fast"], "--fast"),
        (["data=nowhere", "run=r"], "nowhere does not exist"),
    ],
)
def test_bad_arguments(tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    result = run_module("synmotor_ml.train", *flags)
    assert_one_line(result.returncode, result.stderr, words)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", [None, 0, 60, -3])
@pytest.mark.parametrize(
    "name", ["samples/000000/crop.ply", "attributes.csv", "masks.csv", "splits.csv", "dataset.json"]
)
def test_a_missing_or_cut_off_file_is_named(small_copy, tmp_path, name, size):
    path = small_copy / name
    if size is None:
        path.unlink()
    else:
        os.truncate(path, size % path.stat().st_size)
    with pytest.raises(InputError, match=name):
        train(small_copy, tmp_path / "run", [*TINY, "epochs=1"])
    assert not (tmp_path / "run").exists()


def test_a_run_is_never_overwritten(small_set, small_copy, run, tmp_path):
    before = digests(run)
    with pytest.raises(InputError, match="points=128, not 256"):
        train(small_set, run, [*TINY, "epochs=2", "points=256"])
    table = small_copy / "attributes.csv"
    table.write_text(table.read_text().replace("-2.953", "-2.9"))
    with pytest.raises(InputError, match="other data"):
        train(small_copy, run, [*TINY, "epochs=2"])
    assert digests(run) == before
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "config.yaml").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train(small_set, tmp_path / "mine", [*TINY, "epochs=2"])
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["mine"]


def test_a_bad_checkpoint_is_named(small_set, run, tmp_path):
    (tmp_path / "cut.ckpt").write_bytes((run / "best.ckpt").read_bytes()[:5000])
    torch.save({"weights": 1}, tmp_path / "other.ckpt")
    for name, words in ("cut.ckpt", "cut off"), ("other.ckpt", "not a check"), ("no", "not exist"):
        with pytest.raises(InputError, match=words):
            evaluate(small_set, tmp_path / name)

import json
import os
import re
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
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from synmotor.dataset import Settings, generate
from synmotor.motor import CLASSES, COLUMNS
from synmotor_ml import schema
from synmotor_ml.data.crops import Crops
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.tasks.runs import load_network, read_checkpoint
from synmotor_ml.train import train

SHORT = ["batch_size=4", "steps_per_epoch=3", "max_minutes=null"]
TINY = ["model=dgcnn", "points=128", "model.k=4", *SHORT]
TINY_MOTORNET = ["model.width=8", *SHORT, "batch_size=2"]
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


def test_the_commands_with_a_time_budget_and_odd_paths(small_set, tmp_path):
    data = shutil.copytree(small_set, tmp_path / "my data, (v=2) ${x}")
    run = tmp_path / "läufe" / "1"
    flags = [f"data={data}", f"run={run}", *TINY, "max_minutes=0.03"]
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


@pytest.mark.parametrize("model", [TINY, TINY_MOTORNET], ids=["dgcnn", "motornet"])
def test_a_killed_run_ends_with_the_weights_of_one_left_alone(small_set, tmp_path, model):
    flags = [*model, "epochs=8", "device=cpu"]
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


def test_a_run_leaves_its_curves_and_one_report(small_set, run, tmp_path):
    curves = EventAccumulator(str(run / "curves")).Reload()
    assert len(curves.Scalars("val/miou")) == 2 and curves.Scalars("loss/attributes")
    metrics = evaluate(small_set, run, output=tmp_path)
    low, high = metrics["intervals"]["sre"]
    assert low <= metrics["sre"] <= high
    page = (tmp_path / "report.html").read_text()
    for part in f"{low:.3f} to {high:.3f}", "<td>5.810</td>", "true \\ predicted", "The worst":
        assert part in page  # 5.81 is the paper's SRE for this experiment


def test_a_run_s_name_stays_text_in_its_report(small_set, run, tmp_path):
    evaluate(small_set, named := shutil.copytree(run, tmp_path / "<b>$name"))
    assert "<h1>&lt;b&gt;$name" in (named / "report.html").read_text()


def test_a_checkpoint_that_names_no_tasks_or_scheme_is_the_parallel_one(small_set, run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy")
    for name in "best.ckpt", "last.ckpt":
        stored = read_checkpoint(copy / name)
        for part in stored["network"], stored.get("config", {}):
            part["model"] = {"name": "dgcnn", "k": 4, "dropout": 0.5}
        torch.save({key: stored[key] for key in read_checkpoint(copy / name)}, copy / name)
    assert evaluate(small_set, copy) == evaluate(small_set, run, output=tmp_path)
    train(small_set, copy, [*TINY, "epochs=3"])
    assert read_checkpoint(copy / "last.ckpt")["state"]["steps"] == 9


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
    monkeypatch.setattr(
        "synmotor_ml.tasks.motors.training.selection_score", lambda *_: next(scores)
    )
    for epochs in 1, 2, 3:
        train(small_set, tmp_path, [*TINY, f"epochs={epochs}"])
        weights.append(read_checkpoint(tmp_path / "last.ckpt")["weights"])
    torch.testing.assert_close(read_checkpoint(tmp_path / "best.ckpt")["weights"], weights[1])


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
        (["data=d", "run=r", "model=dgcnn", "points=16", "model.k=20"], "a sample has 16 points"),
        (["data=d", "run=r", "points=16"], "unknown key points"),
        (["data=d", "run=r", "model=dgcnn", "preset=finetune"], "dgcnn has no preset finetune"),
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


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_tables_that_a_spreadsheet_saved_again(small_set, small_copy, separator, encoding):
    for path in small_copy.glob("*.csv"):
        text = re.sub(r"(?m)^0{1,5}", "", path.read_text()).replace(",", separator)
        text = f"Prüfstand 3\n\n{text.replace('.', ',').upper()}{separator * 2}\n"
        path.write_text(text, encoding, newline="\r\n")
    for split, motors in read_splits(small_copy).items():
        clean = read_splits(small_set)[split]
        assert motors.fingerprint() == clean.fingerprint() and (motors.masks == clean.masks).all()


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

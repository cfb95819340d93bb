import hashlib
import json
import os

import numpy as np
import pytest
from helpers import assert_one_line, digests

from synmotor.cli import main
from synmotor.dataset import check
from synmotor.dataset.cloud_formats import read_ply, write_ply

SAMPLE = "samples/000001"


def edit_record(folder, change):
    path = folder / SAMPLE / "sample.json"
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


def edit_crop(folder, change):
    """With a checksum to match, as a faulty generator would have written it."""
    path = folder / SAMPLE / "crop.ply"
    points = read_ply(path)
    change(points)
    with path.open("wb") as file:
        write_ply(file, points)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    edit_record(folder, lambda record: record["files"]["crop.ply"].update(sha256=digest))


def relabel(old, label, instance):
    def change(points):
        own = points["instance"] == old
        points["label"][own], points["instance"][own] = label, instance

    return change


def replace_in(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def test_a_whole_set(small_set, capsys):
    before = digests(small_set)
    assert main(["check", str(small_set)]) == 0
    assert "10 samples, whole and right" in capsys.readouterr().out
    assert digests(small_set) == before


FAULTS = {
    "cover.obj is missing": lambda f: (f / SAMPLE / "mesh/cover.obj").unlink(),
    "scene.ply is cut off": lambda f: os.truncate(f / SAMPLE / "scene.ply", 999),
    "motor.obj was changed": lambda f: replace_in(f / SAMPLE / "mesh/motor.obj", b"v 0", b"v 1"),
    "sample.json: No such file": lambda f: (f / SAMPLE / "sample.json").unlink(),
    "sample.json is damaged": lambda f: edit_record(f, lambda r: r.pop("boxes")),
    "not those of its spec": lambda f: edit_record(
        f, lambda r: r["spec"].update(bottom_length_cm=5)
    ),
    "box of motor does not fit": lambda f: edit_record(
        f, lambda r: r["boxes"][0].update(size=[1] * 3)
    ),
    "labelled connector lie on it": lambda f: edit_crop(f, relabel(4, 3, 3)),
    "background's points lie on": lambda f: edit_crop(f, relabel(4, 0, 0)),
    "classes and instances disagree": lambda f: edit_crop(f, relabel(4, 2, 4)),
    "lie on their parts": lambda f: edit_crop(
        f, lambda p: np.multiply(p["xyz"], 1.05, out=p["xyz"])
    ),
    "sample 000000, column screw_4_x_cm: 1, not 0": lambda f: replace_in(
        f / "masks.csv", b"1,0,", b"1,1,"
    ),
    "sample 000002, column split: train, not test": lambda f: replace_in(
        f / "splits.csv", b"test", b"train"
    ),
    "column screw_1_y_cm: -2.9, not -2.953": lambda f: replace_in(
        f / "attributes.csv", b"-2.953", b"-2.9"
    ),
    "no row for sample 000004": lambda f: replace_in(f / "splits.csv", b"000004,train\n", b""),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named(small_copy, capsys, words):
    FAULTS[words](small_copy)
    assert main(["check", str(small_copy)]) == 1
    *problems, _ = capsys.readouterr().out.splitlines()
    assert any(words in problem for problem in problems), problems
    assert all("000001" in problem or ".csv" in problem for problem in problems)


def test_a_mirrored_cloud_is_found(small_copy):
    edit_crop(small_copy, lambda points: np.multiply(points["xyz"], (-1, 1, 1), out=points["xyz"]))
    assert any("lie on" in problem for problem in check(small_copy))


@pytest.mark.parametrize("command", ["check", "report"])
def test_what_is_no_data_set(tmp_path, capsys, command):
    assert_one_line(
        main([command, str(tmp_path)]), capsys.readouterr().err, "not a SynMotor data set"
    )

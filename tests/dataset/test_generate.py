import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from threading import Event

import numpy as np
import pytest
import trimesh
from helpers import assert_one_line, digests, run_module
from hypothesis import given
from hypothesis import strategies as st

from synmotor.cli import main
from synmotor.dataset import Cancelled, generate, read_settings
from synmotor.dataset.tables import splits_of
from synmotor.errors import SynMotorError


@pytest.fixture
def command(small_config, capsys):
    """`synmotor generate` with the small camera; gives the status and what went to stderr."""

    def run(out, *flags):
        status = main(["generate", str(out), "--config", str(small_config), *map(str, flags)])
        return status, capsys.readouterr().err

    return run


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_layout(small_set):
    names = {"attributes.csv", "masks.csv", "splits.csv", "dataset.json", "samples"}
    assert {path.name for path in small_set.glob("[!.]*")} == names
    sample = small_set / "samples" / "000009"
    assert {p.name for p in sample.iterdir()} == {"sample.json", "mesh", "scene.ply", "crop.ply"}
    table = rows(small_set / "attributes.csv")
    assert [row["id"] for row in table] == [f"{index:06d}" for index in range(10)]
    assert len(table[0]) == 31
    assert len({row["bottom_length_cm"] for row in table}) == 10
    assert Counter(row["split"] for row in rows(small_set / "splits.csv")) == {
        "train": 7, "val": 1, "test": 2
    }  # fmt: skip


def test_a_fifth_of_each_type_is_for_the_test():
    types = [index % 5 for index in range(1000)]
    counts = Counter(zip(types, splits_of(types), strict=True))
    assert {(s, n) for (_, s), n in counts.items()} == {("train", 140), ("val", 20), ("test", 40)}


@given(st.lists(st.integers(0, 4)), st.lists(st.integers(0, 4)))
def test_more_samples_never_move_one_to_another_split(first, more):
    assert [*splits_of(first + more)][: len(first)] == [*splits_of(first)]


@pytest.mark.parametrize("kinds", range(1, 6))
def test_ten_samples_fill_three_splits(kinds):
    assert len(set(splits_of([index % kinds for index in range(10)]))) == 3


def test_the_same_bytes_however_the_set_was_made(small_set, tmp_path, command):
    assert command(tmp_path, "--count", 3, "--workers", 1, "--outputs", "crops")[0] == 0
    assert not list(tmp_path.rglob("*.obj"))
    assert command(tmp_path, "--count", 10, "--workers", 3)[0] == 0
    assert digests(tmp_path) == digests(small_set)


def test_the_same_bytes_on_a_processor_with_fewer_instructions(
    small_set, small_config, tmp_path, monkeypatch
):
    """As on another node of a cluster."""
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    monkeypatch.setenv("NPY_DISABLE_CPU_FEATURES", " ".join(found))  # for the workers
    generate(tmp_path, 10, settings=read_settings(small_config))
    assert digests(tmp_path) == digests(small_set)


def test_a_smaller_count_loses_nothing(small_set, small_copy, command):
    assert command(small_copy, "--count", 2)[0] == 0
    assert digests(small_copy) == digests(small_set)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_is_finished_by_the_next(small_set, small_config, tmp_path, command, how):
    flags = ["generate", tmp_path, "--count", "10", "--config", small_config]
    process = subprocess.Popen([sys.executable, "-m", "synmotor", *flags], stderr=subprocess.PIPE)
    while not (tmp_path / "samples" / "000001").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(how)
    assert b"Traceback" not in process.communicate()[1]
    assert not (tmp_path / "splits.csv").exists()
    first = (tmp_path / "samples" / "000001" / "crop.ply").stat().st_mtime_ns
    assert command(tmp_path, "--count", 10)[0] == 0
    assert digests(tmp_path) == digests(small_set)
    assert (tmp_path / "samples" / "000001" / "crop.ply").stat().st_mtime_ns == first


def test_cancel_and_progress_and_one_run_at_a_time(tmp_path, small_config):
    cancel, seen, settings = Event(), [], read_settings(small_config)

    def progress(done, total):
        seen.append((done, total))
        with pytest.raises(SynMotorError, match="another run"):
            generate(tmp_path, 1, settings=settings)
        if done == 2:
            cancel.set()

    with pytest.raises(Cancelled):
        generate(tmp_path, 50, settings=settings, progress=progress, cancel=cancel)
    assert seen == [(0, 50), (1, 50), (2, 50)]
    assert 2 <= len(list((tmp_path / "samples").iterdir())) < 50


def test_deleted_files_are_made_again(small_set, small_copy, command):
    for name in "000001/crop.ply", "000002/mesh/cover.obj", "000003/sample.json":
        (small_copy / "samples" / name).unlink()
    shutil.rmtree(small_copy / "samples" / "000004")
    (small_copy / "masks.csv").unlink()
    assert command(small_copy, "--count", 10)[0] == 0
    assert digests(small_copy) == digests(small_set)


@pytest.mark.parametrize(
    "name", ["samples/000004/crop.ply", "samples/000004/sample.json", "dataset.json"]
)
def test_a_cut_off_file_is_named_and_kept(small_copy, command, name):
    os.truncate(small_copy / name, 200)
    before = digests(small_copy)
    assert_one_line(*command(small_copy, "--count", 10), name, "cut off")
    assert digests(small_copy) == before


@pytest.mark.parametrize("name", ["notes.txt", "dataset.json", "samples/000000/crop.ply"])
def test_a_foreign_folder_is_refused_and_left_alone(tmp_path, command, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text('{"mine": true}')
    before = set(tmp_path.rglob("*")), digests(tmp_path)
    assert_one_line(*command(tmp_path, "--count", 1), "not a SynMotor data set")
    assert (set(tmp_path.rglob("*")), digests(tmp_path)) == before


def test_another_seed_setting_or_geometry_is_refused_by_name(small_set, small_copy, command):
    assert_one_line(*command(small_copy, "--seed", 1), "seed 0, not 1")
    with pytest.raises(SynMotorError, match=r"sensor\.width 320, not None"):
        generate(small_copy, 10)
    assert_one_line(*command(small_copy, "--from-table", small_set / "attributes.csv"), "a table's")
    assert digests(small_copy) == digests(small_set)
    manifest = json.loads((small_copy / "dataset.json").read_text())
    (small_copy / "dataset.json").write_text(json.dumps(manifest | {"geometry_version": 0}))
    assert_one_line(*command(small_copy), "geometry_version 0")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--count", "0"], "count must be a whole number from 1 to 1000000, not 0"),
        (["--count", "many"], "not 'many'"),
        (["--count", "2000000"], "from 1 to 1000000"),
        (["--seed", "-1"], "seed must be"),
        (["--outputs", "meshes,movies"], "meshes, scenes, crops"),
        (["--colour"], "--colour"),
        (["--config", "nowhere.toml"], "nowhere.toml: No such file"),
        (["--from-table", "nowhere.csv"], "nowhere.csv: No such file"),
    ],
)
def test_bad_flags(tmp_path, command, flags, words):
    assert_one_line(*command(tmp_path / "out", *flags), words)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[sensor]\nwidht = 3", "[sensor] unknown key 'widht' (did you mean 'width'?)"),
        ("[motor]\nbottom_length_cm = [8, 6]", "bottom_length_cm must be"),
        ("[dismantle]\ncover_off = 2", "from 0 to 1"),
        ("camera = 3", "must be a table"),
        ("[camera", "bad.toml"),
    ],
)
def test_bad_settings(tmp_path, command, text, words):
    (tmp_path / "bad.toml").write_text(text)
    assert_one_line(*command(tmp_path / "out", "--config", tmp_path / "bad.toml"), words)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_saves_them(tmp_path, small_config, encoding):
    text = "# Größe der Kamera\n[Sensor]\nWidth = 320\nheight = 240.0\n"
    (tmp_path / "scene.toml").write_text(text, encoding, newline="\r\n")
    assert read_settings(tmp_path / "scene.toml") == read_settings(small_config)


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").write_text("mine")
    for out in tmp_path / "file", tmp_path / "file" / "below":
        result = run_module("synmotor", "generate", out, "--count", 1)
        assert_one_line(result.returncode, result.stderr, str(out))
    assert (tmp_path / "file").read_text() == "mine"


def test_a_seed_keeps_its_motors_and_scenes(small_set):
    """These figures are of geometry version 1. A change to them needs a new version."""
    assert json.loads((small_set / "dataset.json").read_text())["geometry_version"] == 1
    for sample, volume_cm3 in ("000000", 142.0613), ("000003", 83.9394):
        mesh = trimesh.load_mesh(small_set / "samples" / sample / "mesh" / "motor.obj")
        assert mesh.volume * 1e6 == pytest.approx(volume_cm3, abs=2e-3)
    record = json.loads((small_set / "samples" / "000003" / "sample.json").read_text())
    assert record["world_from_camera"][2][3] == pytest.approx(0.7936221125)
    assert record["noise_sigma_m"] == 0.0004315

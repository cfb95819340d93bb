import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_one_line, digests, pixels, record_of
from plyfile import PlyData

from synmotor.cli import main
from synmotor.dataset import OUTPUTS, Settings, check, generate, read_settings
from synmotor.errors import SynMotorError


@pytest.fixture
def make(image_set, image_config, tmp_path):
    def make(*outputs, count=1, **image):
        settings = read_settings(image_config)
        settings = replace(settings, image=replace(settings.image, **image))
        return generate(tmp_path, count, outputs=outputs, settings=settings, workers=1)

    return make


@pytest.fixture
def sample(tmp_path):
    return tmp_path / "samples" / "000000"


@pytest.fixture
def whole(image_set):
    return digests(image_set / "samples" / "000000")


def test_images_added_later_by_one_worker_give_the_same_bytes(make, image_set, tmp_path):
    make("meshes", "scenes", "crops", count=3)
    assert not (tmp_path / "annotations").exists()
    assert (make("images", count=3), make(*OUTPUTS, count=3)) == (3, 0)
    assert digests(tmp_path / "samples").items() <= digests(image_set / "samples").items()
    assert check(tmp_path) == []


def test_clouds_added_later_take_the_colours_of_the_image_that_is_there(make, sample, whole):
    make("images")
    rendered = (sample / "rgb.png").stat().st_mtime_ns
    make("meshes", "scenes", "crops", quality="high")
    assert (digests(sample), (sample / "rgb.png").stat().st_mtime_ns) == (whole, rendered)
    (sample / "depth.tiff").unlink()
    assert (make("images"), digests(sample)) == (1, whole)


def test_a_smaller_image_agrees_but_at_edges(make, sample, tmp_path):
    make("crops")
    make("images", image_width=160)
    points, image = PlyData.read(sample / "crop.ply")["vertex"], record_of(sample)["image"]
    projected = np.array(image["K"]) @ [points[axis] for axis in "xyz"]
    at = tuple(np.rint(projected[1::-1] / projected[2]).astype(int))
    assert pixels(sample, "rgb.png").shape == (120, 160, 3)
    assert (pixels(sample, "segmentation.png")[at] == points["label"]).mean() > 0.96
    assert np.median(np.abs(pixels(sample, "rgb.png")[at][:, 0] - points["red"].astype(int))) <= 2
    assert check(tmp_path) == []


def test_other_image_settings_are_refused_only_once_there_are_images(make):
    make("crops", quality="high")
    make("images", quality="draft")
    make("meshes")
    with pytest.raises(SynMotorError, match=r"image\.quality draft, not standard"):
        make("images", count=2)


def test_a_set_from_before_there_were_images_takes_them(image_set, tmp_path):
    settings = read_settings(preset="randomized")
    generate(tmp_path, 1, outputs=["meshes"], settings=settings)
    manifest = json.loads((tmp_path / "dataset.json").read_text())
    del manifest["settings"]["image"]
    (tmp_path / "dataset.json").write_text(json.dumps(manifest))
    flags = "--preset=randomized", "--count=1", "--outputs=images", "--image-width=96"
    assert main(["generate", str(tmp_path), *flags]) == 0
    assert check(tmp_path) == []


@pytest.mark.parametrize("fatal", ["scene.ply", "crop.ply"])
def test_a_kill_while_clouds_are_replaced_loses_nothing(make, sample, whole, monkeypatch, fatal):
    make("meshes", "scenes", "crops")
    move = Path.replace

    def move_and_die(self, target):
        move(self, target)
        if self.name == fatal:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", move_and_die)
        make("images")
    assert all(PlyData.read(sample / name)["vertex"].count for name in ("scene.ply", "crop.ply"))
    assert "not finished" in check(sample.parents[1])[0]
    make("crops")
    assert digests(sample) == whole


def test_a_cloud_that_the_user_changed_is_not_replaced(make, sample):
    make("crops")
    edited = (sample / "crop.ply").read_bytes()[:-1] + b"\x07"
    (sample / "crop.ply").write_bytes(edited)
    with pytest.raises(SynMotorError, match=r"crop\.ply was changed"):
        make("images")
    assert (sample / "crop.ply").read_bytes() == edited


def test_check_finds_a_wrong_annotation(image_set, tmp_path):
    copy = shutil.copytree(image_set, tmp_path / "copy")
    record = record_of(sample := copy / "samples" / "000001")
    record["image"]["annotations"][0]["bbox"][0] += 1
    record["image"]["K"][0][2] += 2
    (sample / "sample.json").write_text(json.dumps(record))
    problems = "\n".join(check(copy))
    assert "an annotation does not fit" in problems and "depth.tiff and its masks" in problems
    shutil.copy(image_set / "samples/000001/sample.json", sample)
    (copy / "annotations" / "val.json").write_text("{}")
    assert "val.json is not the samples' annotations" in check(copy)[0]


def test_a_lidar_has_no_images(image_set, tmp_path):
    settings = Settings.from_dict({"sensor": {"name": ["vlp16"]}})
    with pytest.raises(SynMotorError, match="not a lidar"):
        generate(tmp_path / "out", 1, outputs=["images"], settings=settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "synmotor[images]"),
        (["--renderer", "blenderproc"], "synmotor[blenderproc]"),
        (["--blender", "no such file"], "no such file is not a program"),
    ],
)
def test_without_a_renderer_it_says_what_to_install(tmp_path, capsys, monkeypatch, flags, words):
    monkeypatch.setattr("synmotor.dataset.workers._installed", lambda module: False)
    status = main(["generate", str(tmp_path / "out"), "--outputs", "images", *flags])
    assert_one_line(status, capsys.readouterr().err, words)
    assert not (tmp_path / "out").exists()

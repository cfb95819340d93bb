import importlib.util
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from helpers import ROOT, digests, pixels, psnr, record_of
from scipy import ndimage

from synmotor.cli import main
from synmotor.dataset import export_data_set, generate, read_settings
from synmotor.motor import INSTANCES

needs_blenderproc = pytest.mark.skipif(
    not importlib.util.find_spec("blenderproc"), reason="BlenderProc is not installed"
)


def render_passes(renderer, config, folder):
    script = Path(__file__).with_name("render_passes.py")
    result = subprocess.run([sys.executable, script, renderer, config, folder], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


def first_sample(config, folder, *flags):
    flags = "--count", 1, "--outputs", "images", "--config", config, *flags
    assert main(["generate", *map(str, (folder, *flags))]) == 0
    return folder / "samples" / "000000"


def angles(a, b):
    cosines = (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


@pytest.fixture(scope="module")
def ours(image_set):
    return image_set / "samples" / "000000"


@pytest.fixture(scope="module")
def high(image_set, image_config, tmp_path_factory):
    sample = first_sample(image_config, tmp_path_factory.mktemp("high"), "--quality", "high")
    return pixels(sample, "rgb.png")


def test_cycles_own_passes_are_our_labels(ours, image_config, tmp_path):
    render_passes("cycles", image_config, tmp_path)
    theirs, instances = np.load(tmp_path / "passes.npz"), pixels(ours, "instances.png")
    # A ray that grazes an edge may go either way.
    assert np.count_nonzero(theirs["IndexOB"][..., 0] != instances) <= 3
    off = np.abs(theirs["Depth"][..., 0] - pixels(ours, "depth.tiff"))
    assert np.count_nonzero(off > 1e-4) <= 10
    in_camera = theirs["Normal"] @ np.array(record_of(ours)["world_from_camera"])[:3, :3]
    apart = angles(in_camera, pixels(ours, "normals.png") / 127.5 - 1)
    # Cycles' are smoothed, and averaged over the pixel.
    assert np.median(apart) < 0.5 and np.median(apart[instances > 0]) < 6


@needs_blenderproc
def test_blenderprocs_own_files_are_ours(ours, image_set, image_config, tmp_path):
    render_passes("blenderproc", image_config, tmp_path)
    export_data_set(image_set, tmp_path / "export", "hdf5")
    theirs, exported = h5py.File(tmp_path / "0.hdf5"), h5py.File(tmp_path / "export/train/0.hdf5")
    assert set(theirs) - {"blender_proc_version"} == set(exported)
    assert np.array_equal(exported["colors"], pixels(ours, "rgb.png"))
    assert np.count_nonzero(np.abs(theirs["depth"][:] - exported["depth"]) > 3e-4) <= 10
    assert (
        np.count_nonzero(theirs["category_id_segmaps"][:] != exported["category_id_segmaps"]) <= 3
    )
    assert np.median(angles(theirs["normals"][:] - 0.5, exported["normals"][:] - 0.5)) < 0.5

    def masks(file):
        maps = json.loads(file["instance_attribute_maps"][()])
        return {
            m["name"]: file["instance_segmaps"][:] == m["idx"] for m in maps if m["category_id"]
        }

    assert masks(theirs).keys() == masks(exported).keys()
    assert all((mask != masks(theirs)[name]).sum() <= 3 for name, mask in masks(exported).items())
    found = json.loads((tmp_path / "coco_annotations.json").read_text())["annotations"]
    screws = record_of(ours)["image"]["annotations"][1:]
    assert sorted(a["bbox"] for a in found if a["category_id"] in (5, 6)) == sorted(
        screw["bbox"] for screw in screws
    )
    assert {INSTANCES[screw["instance"]][:4] for screw in screws} == {"side", "cove"}


@needs_blenderproc
def test_blenderproc_gives_the_same_files_and_nearly_the_same_image(
    ours, high, image_config, tmp_path
):
    theirs = first_sample(image_config, tmp_path, "--renderer", "blenderproc")
    differing = {name for name, sum in digests(theirs).items() if digests(ours)[name] != sum}
    assert differing == {"rgb.png", "boxes.jpg", "sample.json"}
    assert record_of(theirs)["image"] == record_of(ours)["image"]
    assert psnr(pixels(theirs, "rgb.png"), high) > 33


@needs_blenderproc
def test_the_blenderproc_example_renders_three_labelled_motors(tmp_path):
    script = ROOT / "examples" / "blenderproc_motors.py"
    subprocess.run([sys.executable, script, tmp_path], check=True, capture_output=True, timeout=120)
    parts = json.loads(h5py.File(tmp_path / "0.hdf5")["instance_attribute_maps"][()])
    assert sum(part["category_id"] == 1 for part in parts) == 3
    assert sum(part["category_id"] == 6 for part in parts) >= 9


def test_each_level_is_nearer_to_the_next_and_none_is_shifted(ours, high, image_config, tmp_path):
    draft = pixels(first_sample(image_config, tmp_path, "--quality", "draft"), "rgb.png")
    motor = ndimage.find_objects(np.uint8(pixels(ours, "instances.png") > 0))[0]
    standard = pixels(ours, "rgb.png")
    assert psnr(standard[motor], high[motor]) > psnr(draft[motor], high[motor]) + 2 > 28
    for image in draft, standard:
        shifted = (np.roll(image, step, axis) for axis in (0, 1) for step in (-1, 1))
        assert psnr(image, high) > max(psnr(other, high) for other in shifted) + 3


def test_without_a_denoiser_the_image_is_clean(high, image_config, tmp_path, monkeypatch):
    if not (blender := shutil.which("blender", path="/usr/bin")):
        pytest.skip("Debian's Blender is not installed")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    sample = first_sample(image_config, tmp_path, "--blender", blender)
    image = pixels(sample, "rgb.png").mean(axis=2)
    grain = np.abs(image - ndimage.median_filter(image, 3))
    assert np.percentile(grain, 80) < 1  # of 255
    assert psnr(pixels(sample, "rgb.png"), high) > 25  # its shaders differ a little


def test_the_randomized_look_changes_the_image_and_no_label(ours, image_config, tmp_path):
    look = read_settings(preset="randomized").image
    generate(
        tmp_path, 2, outputs=["images"], settings=replace(read_settings(image_config), image=look)
    )
    first, second = sorted((tmp_path / "samples").iterdir())
    assert digests(first)["instances.png"] == digests(ours)["instances.png"]
    assert psnr(pixels(first, "rgb.png"), pixels(ours, "rgb.png")) < 22
    looks = [record_of(sample)["image"]["look"] for sample in (first, second)]
    assert all(value != looks[1][name] for name, value in looks[0].items())

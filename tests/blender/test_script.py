"""The scripts for `blender -b -P`, in a real Blender."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from helpers import ROOT, assert_one_line, digests


def generate(host, *flags, checkout=ROOT, path=None):
    command = [host.command[0], "-b", "-P", "blensor_scripts/generate.py", "--", *map(str, flags)]
    environment = host.environment | ({"PATH": path} if path else {})
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


@pytest.fixture
def checkout_without_venv(tmp_path):
    shutil.copytree(ROOT / "blensor_scripts", tmp_path / "checkout" / "blensor_scripts")
    return tmp_path / "checkout"


@pytest.mark.parametrize("path", [None, os.environ["PATH"]], ids=["plain PATH", "the user's PATH"])
def test_with_the_checkouts_venv(bare_executable, small_set, small_config, tmp_path, path):
    if not (ROOT / ".venv").exists():
        pytest.skip("the checkout has no .venv")
    result = generate(bare_executable, tmp_path, "--count", 10, "--config", small_config, path=path)
    assert result.returncode == 0, result.stderr
    assert digests(tmp_path) == digests(small_set)


def test_with_the_installed_addon(
    executable, small_set, small_config, tmp_path, checkout_without_venv
):
    flags = tmp_path / "out", "--count", 10, "--config", small_config
    result = generate(executable, *flags, checkout=checkout_without_venv)
    assert result.returncode == 0, result.stderr
    assert digests(tmp_path / "out") == digests(small_set)


def test_with_neither_it_says_what_to_install(bare_executable, tmp_path, checkout_without_venv):
    result = generate(
        bare_executable, tmp_path / "out", "--count", 1, checkout=checkout_without_venv
    )
    assert result.returncode != 0
    assert "make setup" in result.stderr


def test_a_failure_is_blenders_exit_status(executable, tmp_path):
    result = generate(executable, tmp_path, "--count", 0)
    assert result.returncode != 0
    assert "count must be" in result.stderr
    assert "Traceback" not in result.stderr


def test_views_gives_the_commands_bytes(executable, mesh_folder, view_set, tmp_path):
    script = ROOT / "blensor_scripts" / "views.py"
    command = [executable.command[0], "-b", "-P", script, "--", mesh_folder, tmp_path]
    subprocess.run(command, env=executable.environment, check=True)
    assert digests(tmp_path) == digests(view_set)


def scan(host, *flags, before=()):
    command = [host.command[0], "-b", *before, "-P", ROOT / "blensor_scripts" / "scan.py", "--"]
    return subprocess.run([*command, *flags], env=host.environment, capture_output=True, text=True)


@pytest.fixture
def cube_file(bare_executable, tmp_path):
    """Blender's start-up scene."""
    save = f"import bpy; bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'cube.blend')!r})"
    command = [bare_executable.command[0], "-b", "--python-expr", save]
    subprocess.run(command, env=bare_executable.environment, check=True, capture_output=True)
    return tmp_path / "cube.blend"


def test_scanning_a_blend_file_with_the_addon_or_the_venv(
    executable, bare_executable, cube_file, tmp_path
):
    flags = "--sensor", "tof", "--clean", "--world", "--out"
    result = scan(executable, *flags, tmp_path / "a.npy", before=[cube_file])
    assert result.returncode == 0, result.stderr
    points = np.load(tmp_path / "a.npy")
    assert np.abs(points[:, :3]).max(1) == pytest.approx(1, abs=1e-4)
    if (ROOT / ".venv" / "lib" / "python3.11").exists():
        result = scan(bare_executable, cube_file, "--frames", "3-4", *flags, tmp_path / "b.npy")
        assert result.returncode == 0, result.stderr
        assert np.array_equal(np.load(tmp_path / "b_0004.npy"), points)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--camera", "Nobody"], "no object called Nobody"),
        (["--frames", "9-1"], "frames must be"),
        (["--sensor", "kinect"], "out of the sensor's range"),
        (["missing.blend"], "missing.blend"),
    ],
)
def test_a_failed_scan_is_blenders_exit_status(executable, cube_file, tmp_path, flags, words):
    result = scan(executable, *flags, "--out", tmp_path / "a.ply", before=[cube_file])
    assert_one_line(result.returncode, result.stderr, words)


def test_the_script_renders_with_its_own_blender(
    bare_executable, image_set, image_config, tmp_path
):
    flags = "--count", 1, "--config", image_config, "--outputs", "images", "--quality", "draft"
    result = generate(bare_executable, tmp_path, *flags)
    assert result.returncode == 0, result.stderr
    ours, theirs = (digests(folder / "samples" / "000000") for folder in (image_set, tmp_path))
    assert all(theirs[name] == ours[name] for name in ("instances.png", "depth.tiff"))

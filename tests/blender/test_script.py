"""`blender -b -P blensor_scripts/generate.py`, in a real Blender."""

import os
import shutil
import subprocess

import pytest
from helpers import ROOT, digests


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

"""The built zips, installed in clean profiles."""

import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import ROOT


@dataclass
class Host:
    """A Blender with a profile of its own. `command` runs the script that follows it."""

    command: list[str]
    environment: dict[str, str]
    zip: Path | None = None

    def run(self, script, *arguments):
        command = [*self.command, str(script), "--", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def install(self, zip):
        self.zip = zip
        result = self.run(Path(__file__).parent / "inside" / "install.py", zip)
        assert result.returncode == 0, result.stdout + result.stderr
        return self


def clean_profile(folder):
    # Blender trusts PWD over its real working folder.
    ours = "PYTHON", "BLENDER", "XDG", "PWD"
    kept = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
    # Debian's Blender finds its Python through PATH.
    return kept | {"HOME": str(folder), "BLENDER_USER_RESOURCES": str(folder), "PATH": os.defpath}


def only_bpy(folder):
    """A Python that can import bpy and numpy, and nothing else."""
    if python := os.environ.get("BPY_PYTHON"):
        return python
    bpy = importlib.util.find_spec("bpy")
    if bpy is None:
        pytest.skip("bpy is not installed")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    installed = Path(bpy.origin).parents[1]
    for path in *installed.glob("numpy*"), installed / "bpy":
        (packages / path.name).symlink_to(path)
    return str(folder / "bin" / "python")


@pytest.fixture(scope="session")
def zips(tmp_path_factory):
    """(the extension, the legacy add-on or None)"""
    out = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, ROOT / "tools" / "build_addon.py", "--out", out], check=True)
    return next(out.glob("*64.zip")), next(out.glob("*-legacy.zip"), None)


@pytest.fixture(scope="session")
def bpy_module(zips, tmp_path_factory):
    python = only_bpy(tmp_path_factory.mktemp("python"))
    return Host([python], clean_profile(tmp_path_factory.mktemp("profile"))).install(zips[0])


def _executable(profile):
    blender = shutil.which("blender")
    if blender is None:
        pytest.skip("no Blender executable is on PATH")
    return Host([blender, "-b", "--python-exit-code", "1", "-P"], clean_profile(profile))


@pytest.fixture
def bare_executable(tmp_path_factory):
    return _executable(tmp_path_factory.mktemp("profile"))


@pytest.fixture(scope="session")
def executable(zips, tmp_path_factory):
    host = _executable(tmp_path_factory.mktemp("profile"))
    version = subprocess.check_output([host.command[0], "--version"], text=True).split()[1]
    return host.install(zips[tuple(map(int, version.split(".")[:2])) < (4, 2)])

"""Each distribution by itself, outside the checkout. `make test-installs` names the Pythons."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import ROOT, digests, record_of

PYTHONS = os.environ.get("PYTHONS", "").split()
PACKAGES = {"blender_addon": "blender_addon", "synmotor_ml": "synmotor_ml/src"}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    built = {folder: tmp_path_factory.mktemp("wheel") for folder in PACKAGES}
    for folder, out in built.items():
        pip = sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps"
        subprocess.run([*pip, "--wheel-dir", out, ROOT / folder], check=True)
    return {folder: next(out.glob("*.whl")) for folder, out in built.items()}


@pytest.mark.parametrize("folder", PACKAGES)
def test_a_wheel_has_every_file_of_its_package(wheels, folder):
    root = ROOT / PACKAGES[folder]
    files = (path for path in root.glob("synmotor*/**/*") if path.is_file())
    wanted = {path.relative_to(root).as_posix() for path in files if path.suffix != ".pyc"}
    names = zipfile.ZipFile(wheels[folder]).namelist()
    assert {name for name in names if ".dist-info/" not in name} == wanted
    assert any(name.endswith("LICENSE") for name in names)


def installed(python, folder, wheels, place):
    """Yields its command runner twice: with the wheel, and with the last commit."""

    def run(*command):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        program = place / "env" / "bin" / command[0]
        subprocess.run([program, *map(str, command[1:])], cwd=place, env=environment, check=True)

    subprocess.run([python, "-m", "venv", place / "env"], check=True)
    for source in wheels[folder], f"git+{ROOT.as_uri()}#subdirectory={folder}":
        run("pip", "install", "--quiet", source)
        run("pip", "check")
        yield run
        run("pip", "uninstall", "--quiet", "--yes", wheels[folder].name.split("-")[0])


@pytest.mark.parametrize("python", PYTHONS)
def test_the_generator(python, wheels, small_set, small_config, tmp_path):
    for out, run in enumerate(installed(python, "blender_addon", wheels, tmp_path)):
        run("synmotor", "generate", out, "--count=10", "--config", small_config)
        run("synmotor", "check", out)
        run("synmotor", "report", out)
        run("synmotor", "scan", f"{out}/samples/000000/mesh/motor.obj", f"--out={out}.pcd")
        assert digests(tmp_path / str(out) / "samples") == digests(small_set / "samples")


@pytest.mark.parametrize("python", PYTHONS)
def test_the_ml_package(python, wheels, small_set, full_size_set, tmp_path):
    sample = full_size_set / "samples" / "000000"
    for out, run in enumerate(installed(python, "synmotor_ml", wheels, tmp_path)):
        keys = f"data={small_set}", f"run={out}", "epochs=1", "steps_per_epoch=2"
        run("python", "-m", "synmotor_ml.train", *keys)
        run("python", "-m", "synmotor_ml.evaluate", keys[0], f"checkpoint={out}")
        for name in "crop.ply", "rgb.png":
            run("python", "-m", "synmotor_ml.predict", f"input={sample / name}", f"output={out}")
            found = json.loads((tmp_path / str(out) / name).with_suffix(".json").read_text())
            assert found["type"] == record_of(sample)["attributes"]["type"]
    shutil.rmtree(tmp_path / "env")  # gigabytes, which pytest would keep

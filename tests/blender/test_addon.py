import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

INSIDE = Path(__file__).parent / "inside"
CHECKS = [
    name
    for path in sorted(INSIDE.glob("checks_*.py"))
    for name in re.findall(r"^def (check_\w+)", path.read_text(), re.MULTILINE)
]


@pytest.fixture(scope="module", params=["bpy_module", "executable"])
def results(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "results.json"
    result = request.getfixturevalue(request.param).run(INSIDE / "run_checks.py", path)
    assert path.exists(), result.stdout[-3000:] + result.stderr
    return json.loads(path.read_text())


@pytest.mark.parametrize("name", CHECKS)
def test_in_the_installed_addon(results, name):
    if results[name]:
        pytest.fail(results[name], pytrace=False)


def test_bpy_module_validates_the_extension(bpy_module):
    python = bpy_module.command[0]
    tool = next(
        Path(python)
        .parents[1]
        .glob("lib/*/site-packages/bpy/*/scripts/*/bl_pkg/cli/blender_ext.py")
    )
    result = subprocess.run([python, tool, "validate", bpy_module.zip], capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_extension_has_wheels_for_both_pythons(zips):
    names = zipfile.ZipFile(zips[0]).namelist()
    for library in "manifold3d", "embreex":
        tags = {name.split("-")[2] for name in names if name.startswith(f"wheels/{library}")}
        assert tags == {"cp311", "cp313"}


def test_a_script_that_leaves_the_addon_registered_ends(bpy_module):
    script = "import bpy, synmotor; synmotor.register(); bpy.ops.synmotor.generate_motor()"
    result = subprocess.run([sys.executable, "-c", script], env=bpy_module.environment, timeout=60)
    assert result.returncode == 0

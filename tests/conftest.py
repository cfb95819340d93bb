import importlib.util
import os
import shutil

import pytest
from helpers import SMALL_CAMERA, furniture
from hypothesis import HealthCheck, settings

from synmotor.dataset import OUTPUTS, generate, make_views, read_settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def small_config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "small.toml"
    path.write_text(SMALL_CAMERA)
    return path


@pytest.fixture(scope="session")
def small_set(tmp_path_factory, small_config):
    """Ten samples from a small camera. Tests must not change it."""
    folder = tmp_path_factory.mktemp("sets") / "small"
    generate(folder, 10, settings=read_settings(small_config))
    return folder


@pytest.fixture
def small_copy(small_set, tmp_path):
    return shutil.copytree(small_set, tmp_path / "copy")


@pytest.fixture(scope="session")
def mesh_folder(tmp_path_factory):
    """Three classes in ModelNet's layout, with four objects to train on and two to test."""
    folder = tmp_path_factory.mktemp("meshes") / "my shapes"
    for kind in "bottle", "chair", "side_table":
        for number in range(6):
            path = folder / kind / ("train" if number < 4 else "test") / f"{number}.off"
            path.parent.mkdir(parents=True, exist_ok=True)
            furniture(kind, number).export(path)
    return folder


@pytest.fixture(scope="session")
def view_set(tmp_path_factory, mesh_folder):
    """Tests must not change it."""
    make_views(mesh_folder, folder := tmp_path_factory.mktemp("sets") / "views")
    return folder


@pytest.fixture(scope="session")
def image_config(tmp_path_factory):
    """A camera without noise, whose pixels are not square and whose axis is off the centre."""
    path = tmp_path_factory.mktemp("config") / "clean.toml"
    clean = "sigma_m = 0\njitter_across_m = 0\njitter_along_m = 0\n"
    path.write_text(f"{SMALL_CAMERA}{clean}intrinsics = [560, 530, 150, 105]\n")
    return path


@pytest.fixture(scope="session")
def image_set(tmp_path_factory, image_config):
    """Ten samples with every output. Tests must not change it."""
    if not importlib.util.find_spec("bpy"):
        pytest.skip("bpy is not installed")
    folder = tmp_path_factory.mktemp("sets") / "with images"
    generate(folder, 10, outputs=list(OUTPUTS), settings=read_settings(image_config))
    return folder


@pytest.fixture(scope="session")
def full_size_set(tmp_path_factory):
    """Two samples with images, of a seed that the package's networks have not met."""
    if not importlib.util.find_spec("bpy"):
        pytest.skip("bpy is not installed")
    generate(folder := tmp_path_factory.mktemp("sets") / "full", 2, 77, outputs=["crops", "images"])
    return folder

import os
import shutil

import pytest
from helpers import SMALL_CAMERA
from hypothesis import HealthCheck, settings

from synmotor.dataset import generate, read_settings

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

"""Each reader gives a result or one of our errors, whatever has happened to its file."""

import contextlib
import io
import json
import shutil

import numpy as np
import pytest
import trimesh
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from synmotor.dataset import read_meshes, read_sensor, read_settings, read_table
from synmotor.dataset.claims import Shard
from synmotor.dataset.cloud_formats import read_ply
from synmotor.dataset.stored import open_data_set
from synmotor.errors import SynMotorError
from synmotor.motor import MotorSpec
from synmotor.sensors.catalogue import SensorChanges
from synmotor_ml.arguments import compose_config
from synmotor_ml.config import PredictConfig, TrainConfig
from synmotor_ml.data.camera import read_intrinsics
from synmotor_ml.data.clouds import map_cloud
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.data.records import read_finding
from synmotor_ml.data.scans import read_scan
from synmotor_ml.data.view_sets import objects_in
from synmotor_ml.errors import InputError

STORED = ROOT / "tests" / "stored"
XYZ = np.random.default_rng(0).normal(size=(5, 3)).round(2)
ROWS = "".join(f"{x} {y} {z}\n" for x, y, z in XYZ)
PCD = (
    "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 5\nHEIGHT 1\nPOINTS 5\n"
)
TOML = """preset = "randomized"
[motor]
type = [0, 1]
bottom_length_cm = [5, 10]
[sensor]
name = "vlp16"
elevations_deg = [2, 0]
"""
WORDS = [
    *(bytes([byte]) for byte in b"\n\r\t ,;|\"'#-.0e[]{}=\0\xff"),
    *(
        b"nan",
        b"1e999",
        b"99999999999",
        b"-1",
        b"null",
        b"true",
        b"x",
        b"type",
        "ü\N{EN DASH}".encode(),
    ),
]
EDITS = st.lists(
    st.tuples(
        st.floats(0, 1), st.sampled_from([0, 1, 2, 8, 10**6]), st.sampled_from([b"", *WORDS])
    ),
    min_size=1,
    max_size=3,
)
TYPED = st.lists(st.sampled_from([*WORDS, b"1", b"/", b"${", b"a"]), max_size=6).map(
    lambda words: b"".join(words).decode(errors="surrogateescape")
)
OUR_ERRORS = SynMotorError, InputError


def edited(data, edits):
    """Most edits fall near the start, where the headers are."""
    for place, removed, inserted in edits:
        start = int(place * min(len(data), 400 if removed % 2 else len(data)))
        data = data[:start] + inserted + data[start + removed :]
    return data


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def box(kind, **options):
    return trimesh.creation.box().export(file_type=kind, **options)


FILES = {
    "cloud.csv": ("x;y;z\n" + ROWS.replace(" ", ";").replace(".", ","), read_scan),
    "cloud.xyz": (ROWS, read_scan),
    "text.pcd": (f"{PCD}DATA ascii\n{ROWS}", read_scan),
    "binary.pcd": (f"{PCD}DATA binary\n".encode() + XYZ.astype("f4").tobytes(), read_scan),
    "text.ply": (box("ply", encoding="ascii"), read_scan),
    "binary.ply": (box("ply"), read_scan),
    "cloud.npy": (npy(XYZ), read_scan),
    "camera.json": (json.dumps({"K": [[9, 0, 4], [0, 9, 3], [0, 0, 1]]}), read_intrinsics),
    "settings.toml": (TOML, read_settings),
    "sensor.toml": (TOML, read_sensor),
    "motors.csv": ("type,cover_screws,BL\n1,4,6.5\n3,3,\n", lambda p: read_table(p).motors()),
    **{
        f"mesh.{kind}": (box(kind), lambda path: read_meshes([path]))
        for kind in ("obj", "off", "stl", "ply", "glb")
    },
}
CROP = "data-set-1/samples/000000/crop.ply"
OF_SETS = {
    "splits.csv": ("data-set-1/splits.csv", lambda path: read_splits(path.parent)),
    "attributes.csv": ("data-set-1/attributes.csv", lambda path: read_splits(path.parent)),
    "manifest, to learn": ("data-set-1/dataset.json", lambda path: read_splits(path.parent)),
    "manifest": ("data-set-1/dataset.json", lambda path: open_data_set(path.parent)),
    "record": (
        CROP.replace("crop.ply", "sample.json"),
        lambda p: read_finding(p.with_name("crop.ply")),
    ),
    "crop": (CROP, read_ply),
    "crop, to learn": (CROP, map_cloud),
    "views.json": ("views-1/views.json", lambda path: objects_in(path.parent, "all")[0].read()),
}


def assert_read_or_named(read, path, folder):
    try:
        assert read(path) is not None
    except OUR_ERRORS as error:
        assert str(folder) in str(error)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(STORED, tmp_path_factory.mktemp("fuzzed") / "stored")


@pytest.mark.parametrize("name", FILES)
@given(edits=EDITS)
def test_a_users_file(folder, name, edits):
    data, read = FILES[name]
    (folder / name).write_bytes(edited(data.encode() if isinstance(data, str) else data, edits))
    assert_read_or_named(read, folder / name, folder)


@pytest.mark.parametrize("case", OF_SETS)
@given(edits=EDITS)
def test_a_file_of_a_set(folder, case, edits):
    name, read = OF_SETS[case]
    (folder / name).write_bytes(edited((STORED / name).read_bytes(), edits))
    try:
        assert_read_or_named(read, folder / name, folder)
    finally:
        shutil.copy(STORED / name, folder / name)


@given(text=TYPED)
def test_a_typed_flag(text):
    for name, declared in (MotorSpec.declared() | SensorChanges.declared()).items():
        try:
            value = declared.clean(name, declared.from_text(text))
            assert declared.clean(name, value) == value
        except SynMotorError as error:
            assert name in str(error)
    with contextlib.suppress(SynMotorError):
        assert Shard.named(text).number < Shard.named(text).of


@given(
    text=TYPED,
    key=st.sampled_from(["up", "unit", "sensor", "intrinsics", "model", "seed", "model.width", ""]),
)
def test_a_typed_key(text, key):
    for name, schema in ("predict", PredictConfig), ("train", TrainConfig):
        try:
            compose_config(name, schema, [f"{key}={text}"]).check_together()
        except InputError as error:
            assert str(error)

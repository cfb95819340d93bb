import json
import struct

import numpy as np
import pytest
import trimesh
from helpers import assert_one_line, digests
from plyfile import PlyData

from synmotor.cli import main
from synmotor.dataset import ExportOptions, export_motor
from synmotor.motor import MotorSpec, build_motor


@pytest.fixture(scope="module")
def motor():
    return build_motor(MotorSpec(type=3, pot_rust=1))


@pytest.mark.parametrize("format", ["obj", "stl", "ply"])
@pytest.mark.parametrize(("unit", "per_metre"), [("m", 1), ("mm", 1000)])
def test_every_format_has_the_same_closed_parts(motor, tmp_path, format, unit, per_metre):
    export_motor(motor, tmp_path, ExportOptions(format=format, unit=unit))
    assert {path.stem for path in tmp_path.glob(f"*.{format}")} == {"motor", *motor.parts}
    for name, part in motor.parts.items():
        mesh = trimesh.load_mesh(tmp_path / f"{name}.{format}")
        assert mesh.is_watertight, name
        assert mesh.bounds == pytest.approx(part.bounds * per_metre, abs=1e-6 * per_metre)
    whole = trimesh.load_mesh(tmp_path / f"motor.{format}")
    assert whole.bounds == pytest.approx(motor.bounds * per_metre, abs=1e-6 * per_metre)


def test_gltf_stands_upright_in_metres_with_its_materials(motor, tmp_path):
    export_motor(motor, tmp_path, ExportOptions(format="glb", files="joined"))
    scene = trimesh.load(tmp_path / "motor.glb")
    assert scene.bounds[:, 1] == pytest.approx(motor.bounds[:, 2], abs=1e-6)
    pot = scene.geometry["pole_pot"]
    assert pot.bounds == pytest.approx(motor.parts["pole_pot"].bounds, abs=1e-6)
    assert pot.visual.material.metallicFactor == 0  # rusty all over
    assert scene.geometry["cover_screw_1"].visual.material.metallicFactor == 1
    alike = np.einsum("fcx,fx->fc", pot.vertex_normals[pot.faces], pot.face_normals)
    assert alike.min() > np.cos(np.radians(51))
    assert (alike < 0.999).any()
    data = (tmp_path / "motor.glb").read_bytes()
    tree = json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])
    assert all("NORMAL" in mesh["primitives"][0]["attributes"] for mesh in tree["meshes"])


def test_colours_follow_the_finish(motor, tmp_path):
    export_motor(motor, tmp_path / "ply", ExportOptions(format="ply"))
    pot, gear = (
        PlyData.read(tmp_path / "ply" / f"{n}.ply")["vertex"][0] for n in ("pole_pot", "lower_gear")
    )
    assert pot["red"] > 1.5 * pot["green"] > 1.5 * pot["blue"]
    assert gear["blue"] > 200
    export_motor(build_motor(MotorSpec(finish="grey", pot_rust=1)), tmp_path / "grey")
    lines = (tmp_path / "grey" / "motor.mtl").read_text().splitlines()
    assert len({line for line in lines if line.startswith("Kd")}) == 1


def test_the_command_writes_what_python_does(motor, tmp_path):
    flags = ["--type", "3", "--pot-rust", "1", "--format", "stl", "--files", "parts"]
    assert main(["motor", str(tmp_path / "a"), *flags]) == 0
    export_motor(motor, tmp_path / "b", ExportOptions(format="stl", files="parts"))
    assert digests(tmp_path / "a") == digests(tmp_path / "b")
    assert not (tmp_path / "a" / "motor.stl").exists()


def test_no_file_is_replaced(tmp_path, capsys):
    (tmp_path / "masks.csv").write_text("mine")
    assert_one_line(main(["motor", str(tmp_path)]), capsys.readouterr().err, "masks.csv exists")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

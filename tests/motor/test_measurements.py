"""The attribute table against measurements that trimesh takes of the exported OBJ files."""

import csv
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import changed, specs
from hypothesis import given

from synmotor.dataset import export_motor
from synmotor.motor import COLUMNS, MotorRanges, MotorSpec, build_motor, sample_spec

CM = 0.01  # the tolerance
SCREW_HEAD_Y = (-2.953, -2.953, -2.62, -1.35, -1.35)


def exported(spec):
    """The parts in cm, and the valid attributes."""
    with tempfile.TemporaryDirectory() as folder:
        export_motor(build_motor(spec), folder)
        parts = {}
        for path in Path(folder).glob("*.obj"):
            mesh = trimesh.load_mesh(path, skip_materials=True)
            parts[path.stem] = trimesh.Trimesh(mesh.vertices * 100, mesh.faces)
        values, masks = (
            next(csv.DictReader((Path(folder) / name).read_text().splitlines()))
            for name in ("attributes.csv", "masks.csv")
        )
    assert all(float(values[column]) == 0 for column in COLUMNS if masks[column] == "0")
    valid = {column: float(values[column]) for column in COLUMNS if masks[column] == "1"}
    return parts, valid | {"cover_screws": int(values["cover_screws"])}


def point(values, name):
    return np.array([values[f"{name}_{axis}_cm"] for axis in "xyz"])


def outer_radii(mesh, centre, up, height):
    """Round the axis `up` through `centre`, at that height: how far out the mesh reaches."""
    origin = centre + up * (height - centre @ up)
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)[:, None]
    across = np.cross(up, (0, 0, 1))
    outwards = np.cos(angles) * across + np.sin(angles) * np.array([0, 0, 1])
    hits, rays, _ = mesh.ray.intersects_location(origin + 20 * outwards, -outwards, False)
    return np.einsum("ij,ij->i", hits - origin, outwards[rays])


def check(spec):
    parts, values = exported(spec)
    turn = np.radians(spec.head_turn_deg)
    up = np.array([np.sin(turn), -np.cos(turn), 0]).round()  # where the cover faces
    level = np.abs(up) < 0.5

    for name, mesh in parts.items():
        assert name == "motor" or (mesh.is_watertight and mesh.is_volume), name
    assert len(parts["motor"].faces) * 2 == sum(len(mesh.faces) for mesh in parts.values())

    assert ("pole_pot" in parts) == ("bottom_length_cm" in values)
    if "pole_pot" in parts:
        pot = parts["pole_pot"].vertices
        shoulder = pot[np.hypot(pot[:, 0], pot[:, 1]) > 0.6, 2].min()
        assert pot[:, 2].min() == pytest.approx(0, abs=CM)
        assert shoulder == pytest.approx(values["sub_bottom_length_cm"], abs=CM)
        assert pot[:, 2].max() - shoulder == pytest.approx(values["bottom_length_cm"], abs=CM)
        waist = parts["pole_pot"].section((0, 0, 1), (0, 0, shoulder + 2)).vertices
        assert np.ptp(waist, axis=0)[:2] == pytest.approx((3, 4), abs=CM)

    for gear, height in ("lower", -0.2), ("upper", 0.9):
        assert (f"{gear}_gear" in parts) == (f"{gear}_gear_z_cm" in values)
        if f"{gear}_gear" in parts:
            centre, mesh = point(values, f"{gear}_gear"), parts[f"{gear}_gear"]
            assert mesh.center_mass[level] == pytest.approx(centre[level], abs=CM)
            # Bosses, the shaft tube and the other well only ever add to a well's outline.
            radii = outer_radii(parts["gear_container"], centre, up, height)
            diameter = values[f"{gear}_gear_diameter_cm"]
            assert 2 * radii.min() == pytest.approx(diameter, abs=CM)
            assert np.mean(np.abs(2 * radii - diameter) < CM) > 0.25

    screws = [slot for slot in range(1, 6) if f"cover_screw_{slot}" in parts]
    assert screws == [slot for slot in range(1, 6) if f"screw_{slot}_z_cm" in values]
    assert len(screws) == values["cover_screws"]
    for slot in screws:
        mesh, position = parts[f"cover_screw_{slot}"], point(values, f"screw_{slot}")
        heights = mesh.vertices @ up
        head = mesh.vertices[heights > heights.max() - 0.34]
        assert (head.min(0) + head.max(0))[level] / 2 == pytest.approx(position[level], abs=CM)
        assert heights.max() == pytest.approx(position @ up, abs=CM)
        assert np.ptp(heights) == pytest.approx(1.65, abs=CM)
    return parts, values


@given(specs(("motor", "screws", "dismantle")))
def test_attributes_are_true_of_any_motor(spec):
    check(spec)


@pytest.mark.parametrize("index", range(10))
def test_benchmark_motors_follow_the_published_layout(index):
    spec = sample_spec(7, index)
    parts, values = check(spec)
    two_gears, top = spec.type < 3, spec.bottom_length_cm + spec.sub_bottom_length_cm
    assert len(parts) == 11 + two_gears + spec.cover_screws
    radius, lower = values["lower_gear_diameter_cm"] / 2, point(values, "lower_gear")
    assert lower[:2] == pytest.approx((radius if two_gears else -radius, 1))
    assert 3.6 <= lower[2] - top <= 4.2
    if two_gears:
        z = lower[2] + values["upper_gear_diameter_cm"] / 2 + 0.2
        y = 0.5 if spec.type == 2 else 0.333
        assert point(values, "upper_gear") == pytest.approx((radius - 0.8, y, z))
    for slot in range(1, spec.cover_screws + 1):
        screw = point(values, f"screw_{slot}")
        assert screw[1] == SCREW_HEAD_Y[spec.type]
        gear = "upper" if two_gears and slot > 2 else "lower"
        distance = np.linalg.norm((screw - point(values, f"{gear}_gear"))[::2])
        if two_gears or slot != 3:
            assert distance == pytest.approx(
                values[f"{gear}_gear_diameter_cm"] / 2 + 0.36, abs=1e-4
            )
        else:
            assert screw[0] == 1.1


@pytest.mark.parametrize(("motor_type", "end"), list(product(range(5), (0, 1))))
def test_ends_of_the_benchmark_ranges(motor_type, end):
    ranges = {n: d.default for n, d in MotorRanges.declared().items() if d.kind == "span"}
    angles = {
        "screw_1_angle_deg": (190, 230), "screw_2_angle_deg": (310, 350),
        "screw_3_angle_deg": (0, 70), "screw_4_angle_deg": (85, 140),
        "screw_5_angle_deg": (154, 210), "one_gear_screw_1_angle_deg": (210, 225),
        "one_gear_screw_2_angle_deg": (70, 110), "one_gear_screw_3_offset_cm": (1.7, 4.0),
        "one_gear_screw_4_angle_deg": (130, 190),
    }  # fmt: skip
    ends = {name: span[end] for name, span in (ranges | angles).items()}
    check(MotorSpec(type=motor_type, cover_screws=(5, 5, 5, 4, 3)[motor_type], **ends))


LENGTHS = [n for n, d in MotorSpec.declared().items() if d.unit == "cm" and d.group != "dismantle"]


@pytest.mark.parametrize(("name", "end"), list(product(LENGTHS, ("low", "high"))))
def test_ends_of_the_allowed_ranges(name, end):
    declared = MotorSpec.declared()[name]
    tried = (
        changed(sample_spec(seed, motor_type), **extra | {name: getattr(declared, end)})
        for seed in range(20)
        for motor_type in declared.types or range(5)
        for extra in ({}, {"lower_gear_offset_cm": 5.5})
    )
    check(next(filter(None, tried)))

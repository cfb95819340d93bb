"""The motor could be put together. Solids are in cm."""

from itertools import combinations

import numpy as np
import pytest
import trimesh
from helpers import changed, specs
from hypothesis import given

from synmotor.motor import MotorSpec, attributes_of, build_motor, sample_spec
from synmotor.motor.layout import Layout
from synmotor.motor.solids import union

NOTHING = 5e-5  # cm^3: what rounding leaves between two flush faces


def solid(motor, name):
    return union(body.solid for body in motor.parts[name].bodies)


def overlap(a, b):
    return (a ^ b).volume()


def turned_about(shape, centre, axis, degrees):
    return shape.translate(-centre).rotate(axis * degrees).translate(centre)


@given(specs(("motor", "screws", "dismantle")))
def test_no_two_parts_overlap_and_none_falls_apart(spec):
    motor = build_motor(spec)
    named = [(part.name, body) for part in motor.parts.values() for body in part.bodies]
    for (a, first), (b, second) in combinations(named, 2):
        assert overlap(first.solid, second.solid) < NOTHING, (a, b)
    for part in motor.parts.values():
        assert len(part.bodies[0].solid.decompose()) == 1, part.name


@given(specs())
def test_screws_sit_in_their_holes_and_can_be_reached(spec):
    motor, up = build_motor(spec), Layout(spec).motor_from_head[:, 2]
    container = solid(motor, "gear_container")
    for part in motor.parts.values():
        if part.kind.endswith("screw"):
            on_cover = part.kind == "cover_screw"
            held = solid(motor, "cover" if on_cover else "pole_pot")
            out = up if on_cover else np.array([0, 0, -1.0])
            screw, across = part.bodies[0].solid, np.roll(out, 1)
            assert overlap(screw.translate(-0.02 * out), held) > 1e-3  # the head is down
            for side in across, -across, np.cross(out, across), -np.cross(out, across):
                assert overlap(screw.translate(0.04 * side), container) > 1e-4  # the hole is tight
            way_out = (screw + screw.translate(0.01 * out)).hull().translate(1.7 * out)
            assert overlap(way_out, held) < NOTHING


@given(specs())
def test_gears_mesh_with_their_neighbours(spec):
    """Turned by a part of a tooth, a gear strikes its neighbour: so their teeth interleave."""
    motor, layout = build_motor(spec), Layout(spec)
    axis, lower = layout.motor_from_head[:, 2], solid(motor, "lower_gear")
    neighbours = {"lower": motor.parts["armature"].bodies[0].solid, "upper": lower}
    for well in layout.wells:
        gear, centre = solid(motor, f"{well.name}_gear"), layout.to_motor(well.centre, 0)
        for direction in 1, -1:
            degrees = direction * np.degrees(0.1 / well.radius)
            struck = overlap(turned_about(gear, centre, axis, degrees), neighbours[well.name])
            assert struck > 10 * NOTHING


def test_the_seed_changes_the_detail_but_no_attribute():
    first, second = MotorSpec(seed=1), MotorSpec(seed=2)
    assert attributes_of(first) == attributes_of(second)
    a, b = build_motor(first), build_motor(second)
    for name in "cover", "gear_container", "connector", "pole_pot", "cover_screw_1":
        assert solid(a, name).volume() != pytest.approx(solid(b, name).volume(), rel=1e-3)


def test_the_four_drives_differ():
    screws = [build_motor(MotorSpec(screw_drive=d)) for d in ("torx", "slot", "cross", "hex")]
    assert len({round(solid(motor, "cover_screw_1").volume(), 4) for motor in screws}) == 4


def test_mirroring_flips_the_head():
    spec = sample_spec(0, 1)
    plain, mirrored = (build_motor(changed(spec, mirrored=m)) for m in (False, True))
    centres = [
        trimesh.Trimesh(motor.parts["cover"].vertices, motor.parts["cover"].faces).center_mass
        for motor in (plain, mirrored)
    ]
    assert centres[1] == pytest.approx(centres[0] * (-1, 1, 1), abs=1e-6)


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        ({"screw_2_state": "missing"}, {"cover_screw_2"}),
        ({"side_screw_1_state": "missing"}, {"side_screw_1"}),
        ({"cover_off": True}, {"cover", "cover_screw_1", "cover_screw_2", "cover_screw_3"}),
        (
            {"gears_out": True},
            {"cover", "lower_gear", "upper_gear", *(f"cover_screw_{n}" for n in (1, 2, 3))},
        ),
        ({"pot_off": True}, {"pole_pot", "magnet_1", "magnet_2", "side_screw_1", "side_screw_2"}),
    ],
)
def test_dismantling_removes_these_parts(change, gone):
    whole, rest = (set(build_motor(MotorSpec(**values)).parts) for values in ({}, change))
    assert whole - rest == gone


def test_a_removed_screw_keeps_its_slot_and_a_loose_one_stands_proud():
    whole = attributes_of(MotorSpec())
    opened = attributes_of(MotorSpec(screw_1_state="missing", screw_3_state="backed_out"))
    assert opened.cover_screws == 2
    assert "screw_1_x_cm" not in opened.values
    assert opened.values["screw_2_x_cm"] == whole.values["screw_2_x_cm"]
    assert opened.values["screw_3_y_cm"] == pytest.approx(-2.953 - 0.4)

from collections import Counter

import pytest

from synmotor.errors import SynMotorError
from synmotor.motor import MotorRanges, MotorSpec, Population, sample_spec


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"bottom_length_cm": 70}, "bottom_length_cm must be a number from 4 to 12 cm, not 70"),
        ({"bottom_length_cm": float("nan")}, "bottom_length_cm"),
        ({"bottom_length_cm": "7"}, "bottom_length_cm"),
        ({"type": 5}, "type must be one of 0, 1, 2, 3, 4"),
        ({"cover_screws": 3.5}, "whole number"),
        ({"mirrored": "yes"}, "true or false"),
        ({"type": 4, "cover_screws": 5}, "one-gear motor has 3 or 4"),
        ({"screw_1_angle_deg": 325}, "screws 1 and 2 are 0.206 cm apart"),
        ({"screw_3_angle_deg": 280}, "screw 3 stands in the lower gear well"),
        ({"lower_gear_diameter_cm": 5, "lower_gear_offset_cm": 3.3}, "at least 3.65"),
        ({"type": 4, "one_gear_screw_2_angle_deg": 10}, "runs into the worm"),
        ({"type": 4, "one_gear_screw_3_offset_cm": 6}, "past the end of the shaft tube"),
    ],
)
def test_a_bad_spec_is_refused_with_the_reason(values, reason):
    with pytest.raises(SynMotorError, match=reason):
        MotorSpec(**values)


def test_an_unknown_key_gets_a_hint():
    with pytest.raises(SynMotorError, match="did you mean 'bottom_length_cm'"):
        MotorSpec.from_dict({"bottom_lenght_cm": 7})


def test_draws_follow_the_benchmark():
    drawn = [sample_spec(0, index) for index in range(2000)]
    assert len(set(drawn)) == 2000
    assert drawn[:5] == [sample_spec(0, index) for index in range(5)]
    assert set(Counter(spec.type for spec in drawn).values()) == {400}
    counts = Counter(spec.cover_screws for spec in drawn if spec.type < 3)
    assert [counts[n] / 1200 for n in (3, 4, 5)] == pytest.approx([0.25, 0.5, 0.25], abs=0.04)
    assert sum(s.cover_screws == 4 for s in drawn if s.type == 3) == pytest.approx(200, abs=30)
    assert {spec.cover_screws for spec in drawn if spec.type == 4} == {3}
    for name, low, high in (
        ("bottom_length_cm", 6.2, 8),
        ("sub_bottom_length_cm", 0.6, 2),
        ("lower_gear_diameter_cm", 3.5, 4.5),
        ("upper_gear_diameter_cm", 5, 6.5),
    ):
        values = sorted(getattr(spec, name) for spec in drawn)
        quartiles = [low + (high - low) * share for share in (0, 0.25, 0.5, 0.75, 1)]
        assert [*values[::500], values[-1]] == pytest.approx(quartiles, abs=0.05)


def test_ranges_that_give_no_motor_say_why():
    ranges = MotorRanges(lower_gear_diameter_cm=5, lower_gear_offset_cm=3.2)
    with pytest.raises(SynMotorError, match=r"gave no motor .* runs into the block"):
        sample_spec(0, 0, Population(motor=ranges))

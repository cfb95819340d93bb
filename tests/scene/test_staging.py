import numpy as np
import pytest
from helpers import specs
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from synmotor.errors import SynMotorError
from synmotor.motor import MotorSpec, build_motor, sample_spec
from synmotor.motor.solids import rotated, union
from synmotor.scene import stage
from synmotor.sensors import SENSORS

SEATED = np.column_stack([(0, -1, 0), (0, 0, -1), (1, 0, 0)])


def posed(scene):
    matrix = scene.world_from_motor
    return rotated(union(b.solid for b in scene.motor.bodies), matrix[:3, :3], matrix[:3, 3] * 100)


def test_poses_and_cameras_follow_the_benchmark():
    motor = build_motor(MotorSpec())
    scenes = [stage(motor, 0, index) for index in range(150)]
    rolls = []
    for scene in scenes:
        turn = Rotation.from_euler("xyz", scene.rotation_deg, degrees=True).as_matrix()
        assert scene.world_from_motor[:3, :3] == pytest.approx(turn @ SEATED, abs=1e-9)
        pivot = scene.world_from_motor @ (0, 0, 0.082, 1)
        assert abs(pivot[0]) <= 0.0025
        assert pivot[1:3] == pytest.approx((0, 0.23), abs=1e-9)
        camera = scene.world_from_camera
        to_seat = (0, 0, 0.23) - camera[:3, 3]
        assert 0.56 <= np.linalg.norm(to_seat) <= 0.64
        assert camera[:3, 2] == pytest.approx(to_seat / np.linalg.norm(to_seat), abs=1e-8)
        assert camera[2, 2] <= -np.cos(np.radians(15))
        assert np.linalg.det(camera) == pytest.approx(1)
        rolls.append(np.degrees(np.arctan2(camera[0, 0], camera[1, 0])))
        assert len(scene.lamps) == 3
    assert np.abs([s.rotation_deg for s in scenes]).max(0) == pytest.approx((15, 5, 5), rel=0.05)
    assert (min(rolls), max(rolls)) == pytest.approx((-25, 25), abs=2)
    focal = 640 / np.tan(np.radians(21.8))
    expected = np.array([[focal, 0, 639.5], [0, focal, 479.5], [0, 0, 1]])
    assert np.array(SENSORS["benchmark"].camera_matrix) == pytest.approx(expected)


@given(specs(("motor", "screws", "dismantle")), st.integers(0, 1000))
def test_the_motor_is_never_inside_the_fixture(spec, index):
    try:
        scene = stage(build_motor(spec), 0, index)
    except SynMotorError as error:  # far outside the benchmark, a motor may not fit at all
        assert "inside the fixture" in str(error)
        return
    motor = posed(scene)
    assert all((motor ^ body.solid).volume() < 1e-5 for body in scene.fixture)


@pytest.mark.parametrize("index", range(5))
def test_the_jaws_grip_at_the_corners_of_the_pose_ranges(index):
    motor = build_motor(sample_spec(3, index))
    for signs in (1, 1, 1), (-1, 1, -1), (1, -1, -1), (-1, -1, 1):
        scene = stage(motor, rotation_deg=np.multiply(signs, (15, 5, 5)).tolist())
        for side in 0.03, -0.03:
            pushed = posed(scene).translate((0, side, 0))
            assert any((pushed ^ body.solid).volume() > 1e-6 for body in scene.fixture)


def test_a_pose_inside_the_fixture_is_refused():
    with pytest.raises(SynMotorError, match="inside the fixture"):
        stage(build_motor(MotorSpec()), rotation_deg=(0, 15, 0))

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from synmotor_ml.detection import average_precision, detection_metrics, matched
from synmotor_ml.geometry import Box


def cube(x=0.0, kind="motor", score=1.0):
    return Box(kind, np.array([x, 0, 0]), np.ones(3), np.eye(3), score)


@given(st.integers(0, 10**6), st.sampled_from([0, 1e-3, 0.05, 3]), st.sampled_from([0, 0.1, 1]))
def test_box_iou_is_that_of_a_mesh_intersection(seed, radians, apart):
    rng = np.random.default_rng(seed)
    one = Box(
        "", rng.normal(0, 50, 3), rng.uniform(0.3, 4, 3), Rotation.random(rng=rng).as_matrix()
    )
    turn = Rotation.from_rotvec(rng.normal(0, radians, 3)).as_matrix()
    size = one.size * rng.choice([0.5, 1, 1.2], 3)
    other = Box("", one.centre + rng.normal(0, apart, 3), size, turn @ one.rotation)
    a, b = (
        Manifold.cube(box.size, True).transform(np.c_[box.rotation, box.centre])
        for box in (one, other)
    )
    shared = (a ^ b).volume()
    wanted = pytest.approx(shared / (a.volume() + b.volume() - shared), abs=1e-5)
    assert one.iou(other) == wanted and other.iou(one) == wanted


def test_box_iou_in_closed_form():
    spun = replace(cube(), rotation=Rotation.from_euler("z", 45, degrees=True).as_matrix())
    found = [cube().iou(other) for other in (cube(), cube(0.5), cube(1), cube(9), spun)]
    assert found == pytest.approx([1, 1 / 3, 0, 0, 1 / np.sqrt(2)])


def test_average_precision_takes_the_envelope():
    # Ranked: hit, miss, miss, hit, hit. The last two both count at 3/5, and one box is not found.
    found = average_precision([0.1, 0.9, 0.5, 0.6, 0.2], [True, True, False, False, True], 4)
    assert found == pytest.approx(100 * (1 + 3 / 5 + 3 / 5) / 4)


def test_a_true_box_counts_once_and_only_for_its_kind():
    twice = [cube(score=0.9), cube(0.01, score=0.8)], [cube()]
    off = [cube(0.25, score=0.7)], [cube(), cube(kind="cover_screw")]  # an IoU of 0.6
    metrics = detection_metrics([matched(*twice), matched(*off), matched([], [])])
    assert metrics["ap3d70_motor"] == 50
    assert metrics["ap3d50_motor"] == pytest.approx(100 * (1 + 2 / 3) / 2)
    assert (metrics["ap3d25_cover_screw"], metrics["ap3d25_side_screw"]) == (0, None)
    assert metrics["map3d70"] == 25

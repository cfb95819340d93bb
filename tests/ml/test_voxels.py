import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from synmotor_ml.voxels import occupancy, point_counts

CLOUD = np.random.default_rng(0).normal(size=(3000, 3)) * (1, 0.2, 5)


def test_it_is_numpys_histogram_over_the_clouds_extent():
    assert np.array_equal(occupancy(CLOUD), np.histogramdd(CLOUD, 65)[0] > 0)


def test_place_size_and_missing_points_change_nothing():
    holes = np.vstack([CLOUD, [(np.nan, 0, 0), (0, np.inf, 900)]])
    assert np.array_equal(occupancy(holes * (3, 1000, 1) * 0.5 + 100_000), occupancy(CLOUD))


@pytest.mark.parametrize(
    ("points", "filled"),
    [
        (np.empty((0, 3)), []),
        (np.full((4, 3), np.nan), []),
        ([(1, 2, 3)], [[32, 32, 32]]),
        ([(1, 2, 3)] * 9, [[32, 32, 32]]),
        ([(0, 0, 5), (1, 0, 5 + 1e-7), (0, 2, 5)], [[0, 0, 32], [0, 64, 32], [64, 0, 32]]),
    ],
)
def test_clouds_without_a_volume(points, filled):
    assert np.argwhere(occupancy(points)).tolist() == filled
    assert point_counts(points, 48, 10).sum() == pytest.approx(len(points) * bool(filled))


def test_counts_keep_proportions_and_exact_depths():
    grid = point_counts([(0, 0, 0), (8, 2, 1), (4, 1, 0.3)], 16, 5)
    assert np.argwhere(grid.sum(axis=0)).tolist() == [[6, 0], [8, 8], [10, 15]]
    depths = np.tensordot(np.linspace(0, 8, 5), grid, 1)
    assert depths[[6, 8, 10], [0, 8, 15]] == pytest.approx([3.5, 3.8, 4.5])


@given(arrays(np.float32, st.tuples(st.integers(0, 30), st.just(3))))
def test_any_numbers_give_a_grid_with_each_finite_point(points):
    finite = np.isfinite(points).all(axis=1).sum()
    assert min(finite, 1) <= occupancy(points).sum() <= finite
    assert point_counts(points, 16, 4).sum() == pytest.approx(finite, abs=1e-3)

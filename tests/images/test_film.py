from dataclasses import replace

import numpy as np
import pytest
from helpers import wall

from synmotor.scene.look import ImageRanges, draw_look, light_colour
from synmotor.sensors import Sensor
from synmotor.sensors.film import develop
from synmotor.sensors.touch_up import antialiased, smoothed
from synmotor.sensors.truth import truth_of

PLAIN, RNG = draw_look(ImageRanges(), 0, 0, 0), np.random.default_rng(0)
CAMERA = Sensor(width=64, height=48, intrinsics=(100, 100, 31.5, 23.5))


def grey(levels):
    return np.float32(levels)[..., None].repeat(3, -1)


def test_more_light_is_never_darker_and_a_stop_doubles_it():
    light = grey([[0, *np.geomspace(1e-4, 1e6, 500)]])
    levels = develop(light, PLAIN, RNG)[0, :, 0].astype(int)
    assert (levels[0], levels[-1], np.diff(levels).min()) == (0, 255, 0)
    brighter = develop(light, replace(PLAIN, exposure_stops=1), RNG)
    assert np.abs(brighter.astype(int) - develop(2 * light, PLAIN, RNG)).max() <= 1


def test_noise_and_blur_have_their_spread():
    noisy = develop(grey(np.full((100, 100), 0.2)), replace(PLAIN, noise_levels=5), RNG)
    assert noisy.std() == pytest.approx(5, rel=0.03)
    edge = develop(grey(np.tile(np.arange(40) >= 20, (9, 1))), replace(PLAIN, blur_px=2), RNG)
    slope = np.diff(edge[4, :, 0].astype(float))
    assert np.sqrt(np.average((np.arange(39) - 19) ** 2, weights=slope)) == pytest.approx(2, 0.05)


def test_a_cooler_lamp_is_redder():
    assert light_colour(6500) == pytest.approx((1, 1, 1))
    assert light_colour(3000) == tuple(sorted(light_colour(3000), reverse=True))


def test_the_views_of_a_motor_share_its_materials():
    ranges = ImageRanges(materials=1)
    first, second, other = (draw_look(ranges, 0, view, view // 2).materials for view in range(3))
    assert first == second != other


@pytest.mark.parametrize("edge", np.linspace(-0.45, 0.45, 7))
def test_antialiasing_puts_an_edge_where_it_is(edge):
    truth = truth_of([wall(1, right=edge / 100), wall(2)], CAMERA, np.eye(4))
    covered = antialiased(grey(truth.surface == 0), truth)[10, :, 0].sum()
    assert covered == pytest.approx(32 + edge, abs=1 / 8)  # one ray of the eight


def test_smoothing_takes_noise_away_and_keeps_edges():
    truth = truth_of([wall(1, right=0), wall(2)], CAMERA, np.eye(4))
    clean = grey(truth.surface)
    left = smoothed(clean + RNG.normal(0, 0.1, clean.shape).astype("f4"), truth) - clean
    assert left.std() < 0.02 and np.abs(left).max() < 0.1

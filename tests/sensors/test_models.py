"""What each model does to the truth, by closed forms and by its statistics."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from helpers import surface_of, wall
from scipy import stats

from synmotor.motor.materials import Material
from synmotor.sensors import SENSORS, scan

HERE = np.eye(4)
WHITE = Material("white", (1, 1, 1), 0, 1)
SMALL_PROJECTOR = {"width": 400, "height": 300}


def scanned(name, *surfaces, seed=0, frame=0, **changes):
    return scan(surfaces, replace(SENSORS[name], **changes), HERE, seed, frame)


def range_error(cloud):
    noisy, clean = (np.linalg.norm(cloud.xyz(clean), axis=1) for clean in (False, True))
    return (noisy - clean).reshape(cloud.sensor.shape)


def depth_image(cloud):
    return cloud.xyz()[:, 2].reshape(cloud.sensor.shape)


@pytest.mark.parametrize(("name", "sigma"), [("tof", 0.004), ("vlp16", 0.01), ("line", 0.03)])
def test_range_noise(name, sigma):
    cloud = scanned(name, surface_of(trimesh.creation.icosphere(4, 5.0)))
    assert stats.kstest(range_error(cloud).ravel(), "norm", (0, sigma)).pvalue > 0.01
    assert np.abs(np.cross(cloud.xyz(), cloud.rays)).max() < 1e-5


def test_each_laser_keeps_its_bias_from_frame_to_frame():
    room = surface_of(trimesh.creation.box((9, 9, 9)))
    first, second, other = (
        range_error(scanned("hdl64", room, seed=seed, frame=frame))
        for seed, frame in ((0, 0), (0, 1), (1, 0))
    )
    assert stats.kstest(first.mean(1), "norm", (0, 0.078)).pvalue > 0.01
    assert first.std(1) == pytest.approx(0.01, rel=0.07)
    assert first.mean(1) == pytest.approx(second.mean(1), abs=0.0015)
    assert (first - second).std() == pytest.approx(0.01 * 2**0.5, rel=0.02)
    assert np.abs(first.mean(1) - other.mean(1)).mean() > 0.05


def test_time_of_flight_folds_back_at_half_its_range():
    assert range_error(scanned("tof", wall(12), sigma_m=0)) == pytest.approx(0, abs=1e-4)
    assert range_error(scanned("tof", wall(12), sigma_m=0, back_folding=True)) == pytest.approx(
        -10, abs=1e-4
    )
    assert range_error(scanned("tof", wall(7), sigma_m=0, back_folding=True)) == pytest.approx(
        0, abs=1e-4
    )
    corners_out = scanned("tof", wall(19)).kept().reshape(144, 176)
    assert corners_out[72, 88] and not corners_out[0, 0]


def test_time_of_flight_mixes_only_the_pixels_on_an_edge():
    fx = SENSORS["tof"].pinhole[0]
    step = wall(1, right=0.3 / fx), wall(2)  # the near wall has a third of column 88
    depth = depth_image(scanned("tof", *step, sigma_m=0))
    assert depth[:, :88] == pytest.approx(1, abs=1e-5)
    assert depth[:, 89:] == pytest.approx(2, abs=1e-5)
    # The near third returns four times the light: (4 * 1 + 2 * 2) / (4 + 2)
    assert depth[:, 88] == pytest.approx(4 / 3, abs=1e-3)
    sharp = depth_image(scanned("tof", *step, sigma_m=0, mixed_pixels=False))
    assert set(sharp.round(4).ravel()) == {1, 2}


def test_kinect_disparity_comes_in_eighths_and_its_noise_is_smooth():
    at_one_metre, spreads = SENSORS["kinect"].pinhole[0] * 0.075, []
    for distance in 1.5, 3:
        depth = depth_image(scanned("kinect", wall(distance)))
        eighths = 8 * at_one_metre / depth
        assert np.abs(eighths - eighths.round()).max() < 1e-3
        assert np.corrcoef(depth[:, 1:].ravel(), depth[:, :-1].ravel())[0, 1] > 0.8
        assert abs(np.corrcoef(depth[:, 30:].ravel(), depth[:, :-30].ravel())[0, 1]) < 0.1
        spreads.append(depth.std())
    in_pixels = np.sqrt(0.08**2 + (1 / 8) ** 2 / 12)
    assert spreads == pytest.approx(in_pixels * np.square([1.5, 3]) / at_one_metre, rel=0.08)


@pytest.mark.parametrize(
    ("name", "changes"), [("kinect", {}), ("structured_light", SMALL_PROJECTOR)]
)
def test_the_projectors_shadow_has_the_width_of_the_parallax(name, changes):
    cloud = scanned(
        name, wall(1, left=0, right=0.1, material=WHITE), wall(1.6, material=WHITE), **changes
    )
    (fx, _, cx, _), missing = cloud.sensor.pinhole, np.isnan(depth_image(cloud))
    shadow = np.flatnonzero(missing.mean(0) > 0.5)
    assert len(shadow) == pytest.approx(fx * cloud.sensor.baseline_m * (1 - 1 / 1.6), abs=1)
    assert shadow[-1] == int(cx)  # on the side away from the projector
    assert missing.sum() == len(shadow) * len(missing)
    assert len(cloud.points(clean=True)) == missing.size


def test_kinect_misses_what_is_thinner_than_its_window():
    pixel = 1 / SENSORS["kinect"].pinhole[0]
    posts = wall(1, 0, 2 * pixel, label=1), wall(1, 0.2, 0.2 + 9 * pixel, label=2)
    cloud = scanned("kinect", *posts, wall(2))
    assert set(cloud.points(clean=True)["label"]) == {0, 1, 2}
    assert set(cloud.points()["label"]) == {0, 2}


def test_structured_light_noise_grows_with_distance_and_on_dark_surfaces():
    def spread(distance, brightness):
        material = replace(WHITE, colour=(brightness,) * 3)
        cloud = scanned(
            "structured_light", wall(distance, material=material), outliers=0, **SMALL_PROJECTOR
        )
        return range_error(cloud).std()

    sigma = SENSORS["structured_light"].sigma_m[0]
    assert spread(0.6, 1) == pytest.approx(sigma, rel=0.06)
    assert spread(1.2, 1) == pytest.approx(4 * sigma, rel=0.06)
    assert spread(0.6, 0.25) == pytest.approx(2 * sigma, rel=0.06)


def test_structured_light_drops_dark_shiny_and_grazing_surfaces():
    def kept(material):
        ball = trimesh.creation.icosphere(5, 0.1).apply_translation((0, 0, 0.6))
        cloud = scanned(
            "structured_light", surface_of(ball, material=material), baseline_m=0, **SMALL_PROJECTOR
        )
        seen = cloud.kept(clean=True)
        normals = (cloud.xyz(True)[seen] - (0, 0, 0.6)) / 0.1
        rays = cloud.rays[seen] / np.linalg.norm(cloud.rays[seen], axis=1, keepdims=True)
        return cloud.kept()[seen], np.degrees(np.arccos(np.clip(-(normals * rays).sum(1), -1, 1)))

    white, incidence = kept(WHITE)
    assert white[incidence < 76].all() and not white[incidence > 80].any()
    black, _ = kept(Material("black", (0.004,) * 3, 0, 0.6))
    assert black[incidence < 15].mean() > 0.95 and black[incidence > 50].mean() < 0.2
    chrome, _ = kept(Material("chrome", (0.9,) * 3, 1, 0.15))
    assert not chrome[incidence < 1].any()  # burnt out
    assert chrome[(incidence > 6) & (incidence < 12)].all() and chrome[incidence > 40].mean() < 0.1


def test_structured_light_outliers():
    error = range_error(
        scanned("structured_light", wall(0.6, material=WHITE), outliers=0.01, **SMALL_PROJECTOR)
    )
    assert np.mean(np.abs(error) > 0.0003) == pytest.approx(0.01, rel=0.1)

import numpy as np
import pytest
import torch
from helpers import record_of
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation
from scipy.stats import binned_statistic_2d

from synmotor.dataset import Settings, generate
from synmotor_ml.arguments import compose_config
from synmotor_ml.config import TrainConfig
from synmotor_ml.data.crops import Crops
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.data.records import read_finding
from synmotor_ml.finding import recorded_boxes
from synmotor_ml.geometry import apply, shift, turn
from synmotor_ml.nn.height_maps import Binned, Grid, between_pixels
from synmotor_ml.nn.rigid_fit import fit_rigid
from synmotor_ml.tasks.motornet.recipe import MotornetRecipe


def tensor(array):
    return torch.tensor(array, dtype=torch.float32)


def test_the_rigid_fit_is_scipy_s_least_squares():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(0, 5, (200, 3)), rng.uniform(0.01, 1, (200, 3)) ** 2
    true = np.array([20.0, -130, 60, 3, -2, 8])

    def motion(six):
        return shift(six[3:]) @ turn(six[:3])

    targets = apply(motion(true), points) + rng.normal(0, 0.02, (200, 3)) / np.sqrt(weights)
    best = least_squares(
        lambda six: ((apply(motion(six), points) - targets) * np.sqrt(weights)).ravel(), true
    )
    ours = fit_rigid(*(tensor(each)[None] for each in (points, targets, weights)))[0]
    assert ours.numpy() == pytest.approx(motion(best.x), abs=1e-4)


@pytest.mark.parametrize("statistic", ["min", "max", "sum"])
def test_a_height_map_is_scipy_s_binning(statistic):
    points, placed = np.random.default_rng(0).normal(0, 2, (3000, 3)), turn((10, 50, -30))
    binned = Binned.of(tensor(points), tensor(placed), Grid(0.5, 8, 12, left=-3, top=-1))
    x, y, z = apply(placed, points).T
    theirs = binned_statistic_2d(z, x, y, statistic, (8, 12), [(-1, 3), (-3, 3)]).statistic
    ours = binned.image(binned.place[1], statistic)
    assert ours.numpy() == pytest.approx(np.nan_to_num(theirs), abs=1e-4)


def test_between_pixels_is_torch_s_grid_sample():
    torch.manual_seed(0)
    image, where = torch.randn(6, 9, 4), torch.rand(50, 2)
    place = torch.stack([9 * where[:, 0], where[:, 0], 6 * where[:, 1]])
    theirs = torch.nn.functional.grid_sample(
        image.permute(2, 0, 1)[None], 2 * where[None, None] - 1, "bilinear", "border", False
    )
    torch.testing.assert_close(between_pixels(image, place), theirs[0, :, 0].T, atol=0.01, rtol=0)


def test_the_targets_say_what_the_generator_s_tables_and_boxes_say(tmp_path):
    taken = {"screw_missing": 0.3, "screw_backed_out": 0.5, "cover_off": 0.3, "pot_off": 0.3}
    settings = {"sensor": {"width": 160, "height": 120}, "dismantle": taken}
    generate(tmp_path, 20, outputs=["crops"], settings=Settings.from_dict(settings))
    motors = read_splits(tmp_path)["train"]
    for crop, values, mask in zip(motors.crop_paths, motors.values, motors.masks, strict=True):
        motor = read_finding(crop)
        assert np.array_equal(np.isfinite(motor.values()), mask)
        assert motor.values()[mask] == pytest.approx(values[mask], abs=2e-3)
        for ours, true in zip(motor.boxes(), recorded_boxes(record_of(crop.parent)), strict=True):
            assert ours.kind == true.kind and ours.iou(true) > 0.97
        camera = Rotation.from_matrix(np.array(record_of(crop.parent)["world_from_camera"])[:3, :3])
        assert camera.apply(motor.down) == pytest.approx([0, 0, -1], abs=1e-5)


def test_it_can_overfit(small_set):
    torch.manual_seed(0)
    config = compose_config("train", TrainConfig, ["model.width=8"])
    recipe = MotornetRecipe(Crops(read_splits(small_set)["train"]), config, None)
    samples, optimisers, history = [recipe[0, 1], recipe[1, 2]], recipe.optimisers(), []
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = 0.01
    for _ in range(100):
        ((loss, parts),) = recipe.updates(samples, 0)
        history.append({name: part.item() for name, part in parts.items()})
        recipe.network.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
    assert all(weight.grad.any() for weight in recipe.network.parameters())
    for name in "labels", "heat", "type", "sighting", "on_motor", "slots":
        assert history[-1][name] < history[0][name] / 2, name

from importlib.resources import files

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch

from synmotor_ml.arguments import compose_config
from synmotor_ml.config import TrainConfig
from synmotor_ml.data.clouds import Cloud
from synmotor_ml.data.crops import Crops
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.evaluate import evaluate
from synmotor_ml.published import published_detector, published_for
from synmotor_ml.schema import COLUMNS
from synmotor_ml.tasks.dgcnn.recipe import DgcnnRecipe
from synmotor_ml.train import train

SMALL = ["points=128", "model.k=8", "model.dropout=0", "label_smoothing=0", "roll_deg=0"]
ENCODER = {"blocks", "embedding"}
SEGMENTATION, TYPE = {"from_local", "from_global", "label_head"}, {"type_head"}
META, ATTRIBUTES = TYPE | {"count_head"}, {"from_type", "from_count", "attribute_head"}


def first(heads):
    return {f"model.{part}" for part in ENCODER | heads}


SECOND = {f"regressor.{part}" for part in ENCODER | ATTRIBUTES}
# For each experiment, what each update changes: in a step early in the run, and in a late one.
UPDATES = {
    "classification": [first(TYPE)] * 2,
    "segmentation": [first(SEGMENTATION)] * 2,
    "both_sum": [first(TYPE | SEGMENTATION)] * 2,
    "both_geometric": [first(TYPE | SEGMENTATION)] * 2,
    "uncertainty": [first(META | SEGMENTATION | ATTRIBUTES) | {"log_variances"}] * 2,
}
for suffix, meta in ("", META), ("_seg", META | SEGMENTATION):
    UPDATES[f"separate{suffix}"] = [first(meta), SECOND] * 2
    UPDATES[f"pretrain{suffix}"] = [first(meta), SECOND]
    UPDATES[f"parallel{suffix}"] = [first(meta | ATTRIBUTES)] * 2
    UPDATES[f"iterative{suffix}"] = [first(meta), first(ATTRIBUTES)] * 2


@pytest.fixture(scope="module")
def crops(small_set):
    return Crops(read_splits(small_set)["train"])


def recipe_and_samples(crops, experiment="parallel_seg"):
    torch.manual_seed(0)
    config = compose_config("train", TrainConfig, [f"experiment={experiment}", *SMALL])
    recipe = DgcnnRecipe(crops, config)
    return recipe, [recipe[row, 0] for row in range(len(crops))]


def weights(module):
    return {name: weight.detach().clone() for name, weight in module.named_parameters()}


def test_the_presets():
    published = compose_config("train", TrainConfig, ["model=dgcnn"])
    assert (published.points, published.model.k, published.batch_size) == (2048, 32, 16)
    assert (published.epochs, published.label_smoothing) == (100, 0.2)
    for named in "model=dgcnn", "experiment=iterative":
        assert compose_config("train", TrainConfig, ["preset=cpu", named]).model.k == 16


def test_each_experiment_stands_beside_its_own_published_figures():
    named = {each.stem for each in (files("synmotor_ml.configs") / "experiment").iterdir()}
    detectors = {f"yolov5{scale}" for scale in "nsmlx"}
    assert named == set(UPDATES) | detectors
    for name in named - {"uncertainty"}:
        model = compose_config("train", TrainConfig, [f"experiment={name}"]).model
        assert (published_detector if name in detectors else published_for)(vars(model))[0] == name


@pytest.mark.parametrize("experiment", UPDATES)
def test_a_scheme_updates_exactly_its_weights(crops, experiment):
    recipe, samples = recipe_and_samples(crops, experiment)
    network, (optimiser,), changed = recipe.network, recipe.optimisers(), []
    for used in 0.1, 0.9:
        for loss, _ in recipe.updates(samples, used):
            before = weights(network)
            network.zero_grad()
            loss.backward()
            optimiser.step()
            names = (name for name, now in weights(network).items() if not now.equal(before[name]))
            changed.append({".".join(n.split(".")[:2]) for n in names})
    assert changed == UPDATES[experiment]


def test_pretraining_hands_its_encoder_over_once(crops):
    recipe, samples = recipe_and_samples(crops, "pretrain")
    meta, regressor = recipe.network.model.embedding, recipe.network.regressor.embedding
    assert not regressor.linear.weight.equal(meta.linear.weight)
    next(recipe.updates(samples, 0.5))
    torch.testing.assert_close(weights(regressor), weights(meta))
    regressor.linear.weight.data += 1
    next(recipe.updates(samples, 0.6))
    assert not regressor.linear.weight.equal(meta.linear.weight)


@pytest.mark.parametrize(
    "experiment",
    ["both_geometric", "uncertainty", *(name for name in UPDATES if name.endswith("_seg"))],
)
def test_a_scheme_can_overfit(crops, experiment):
    recipe, samples = recipe_and_samples(crops, experiment)
    (optimiser,), history = recipe.optimisers(), {}
    for used in np.linspace(0, 1, 60 if "pretrain" in experiment else 30):
        for loss, parts in recipe.updates(samples[:4], used):
            recipe.network.zero_grad()
            loss.backward()
            optimiser.step()
            for name, part in parts.items():
                history.setdefault(name, []).append(part.item())
    assert set(history) == set(recipe.config.model.tasks)
    assert all(values[-1] < values[0] / 4 for values in history.values()), history


def test_the_three_ways_to_join_losses(crops):
    losses = {"segmentation": torch.tensor(9.0), "type": torch.tensor(4.0)}
    summed, geometric, learned = (
        recipe_and_samples(crops, name)[0].network
        for name in ("both_sum", "both_geometric", "uncertainty")
    )
    assert (summed.total(losses), geometric.total(losses)) == (13, pytest.approx(6))
    optimiser = torch.optim.SGD([learned.log_variances], 0.1)
    for _ in range(200):
        optimiser.zero_grad()
        learned.total(losses).backward()
        optimiser.step()
    assert learned.log_variances.exp().tolist() == pytest.approx([9, 4, 1, 1], rel=1e-3)


def test_only_what_was_learnt_is_scored(small_set, tmp_path):
    train(small_set, tmp_path, ["experiment=segmentation", *SMALL, "steps_per_epoch=2", "epochs=1"])
    metrics = evaluate(small_set, tmp_path)
    assert metrics["miou"] > 0
    assert metrics["sre"] is metrics["type_accuracy"] is None


def test_a_masked_attribute_has_no_effect_on_the_loss(crops):
    recipe, samples = recipe_and_samples(crops)
    network, batch = recipe.network, Batch.from_data_list(samples)
    before = network.losses(network.model, batch, ["attributes"], 0)
    batch.attributes[~batch.mask] = 1000
    assert network.losses(network.model, batch, ["attributes"], 0) == before


def test_a_missed_screw_gets_its_training_mean(crops):
    motors, network = crops.motors, recipe_and_samples(crops)[0].network
    fourth = COLUMNS.index("screw_4_x_cm")
    mean = motors.values[motors.masks[:, fourth], fourth].mean()
    motor_type = torch.tensor(motors.types[motors.screw_counts == 4][:1]).expand(2)
    three, four = network.eval().attributes(torch.ones(2, 1024), motor_type, torch.arange(2))
    assert three[fourth].item() == pytest.approx(mean)
    assert four[fourth].item() != pytest.approx(mean)


@pytest.mark.parametrize("count", [3, 300])
def test_every_point_is_labelled_wherever_the_cloud_lies(crops, count):
    network = recipe_and_samples(crops)[0].network.eval()
    xyz = np.random.default_rng(0).normal(0, 0.05, (3, count))
    near, far = (network.predict(Cloud((*(xyz + away), np.zeros(count)))) for away in (0, 1e5))
    assert near.labels.shape == (count,)
    assert np.array_equal(near.labels, far.labels)
    assert near.values == pytest.approx(far.values, abs=1e-4)

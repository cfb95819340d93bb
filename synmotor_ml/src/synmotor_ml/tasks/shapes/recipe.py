"""Train a classifier on views, changed at random as its config says."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data

from ...config import ShapeTraining
from ...data.motors import Integers
from ...data.views import Views
from ..base import Losses, Recipe
from .disturbing import noisy, noisy_in_depth, occluded
from .network import MIRROR, ShapeNetwork

_NOISY, _IN_DEPTH, _OCCLUDED, _SPARSE = 0.4, 0.3, 0.2, 0.1  # shares of the samples
_DIRECTION_WEIGHT = 0.3
_SHARPNESS = 25.0  # of a direction's target: a neighbour at 32 degrees gets 2% of its weight


def _balanced(labels: Integers) -> Integers:
    most = np.bincount(labels).max()
    return np.concatenate([np.resize(np.flatnonzero(labels == n), most) for n in np.unique(labels)])


def _untrained(views: Views, config: ShapeTraining) -> ShapeNetwork:
    turns = {id(each.turns): each.turns for each in views.objects if each.turns is not None}
    towards = [-each[:, :, 2] for each in turns.values()]
    directions = np.unique(np.concatenate(towards).round(6) + 0.0, axis=0).tolist() if turns else []
    crop_m = None if turns else [float(views.sizes.min()), float(views.sizes.max())]
    mirror = config.mirror and bool(turns)  # a motor's mirror image may be of another type
    return ShapeNetwork(asdict(config.model), list(views.classes), directions, mirror, crop_m)


class ShapeRecipe(Recipe):
    network: ShapeNetwork
    config: ShapeTraining

    def __init__(self, views: Views, config: ShapeTraining) -> None:
        self.views, self.config, self.network = views, config, _untrained(views, config)
        self.drawn = _balanced(views.labels) if config.balanced else np.arange(len(views))
        self.rows = len(self.drawn)
        self.steps_per_epoch = config.steps_per_epoch or -(-len(views) // config.batch_size)

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        row, rng, config = self.drawn[draw[0]], np.random.default_rng(draw[1]), self.config
        axes, turn, towards = self.views.axes(row), self.views.turn(row), np.zeros(3)
        change = Rotation.from_rotvec(rng.normal(0, config.tilt_deg, 3), degrees=True).as_matrix()
        if turn is not None:
            towards = -turn @ change[2]
            change = change @ turn.T * (1 + config.stretch) ** rng.uniform(-1, 1, 3) @ turn
        if self.network.mirror and rng.random() < 0.5:
            # Which side of a mirror image is seen depends on where the object has its front.
            change, towards = MIRROR[:, None] * change, np.zeros(3)
        axes = change.astype(np.float32) @ axes
        if config.occlusion and rng.random() < _OCCLUDED:
            axes = occluded(axes, rng.uniform(0, config.occlusion), rng)
        if config.occlusion and rng.random() < _SPARSE:
            axes = axes[:, rng.random(axes.shape[1]) < rng.uniform(0.15, 1)]
        if config.noise and rng.random() < _NOISY:
            sigma = config.noise / 100 * self.views.sizes[row] * rng.random() ** 2
            axes = (noisy_in_depth if rng.random() < _IN_DEPTH else noisy)(axes, sigma, rng)
        encoded = torch.from_numpy(self.network.model.encode(axes.T, rng))
        return Data(x=encoded, y=int(self.views.labels[row]), towards=towards.tolist())

    def updates(self, samples: list[Data], used: float) -> Iterator[tuple[Tensor, Losses]]:
        scores = self.network.model(torch.stack([sample.x for sample in samples]))
        logits = scores.classes.float()
        labels = torch.tensor([sample.y for sample in samples], device=logits.device)
        smoothing = self.config.label_smoothing
        losses = {"class": functional.cross_entropy(logits, labels, label_smoothing=smoothing)}
        if scores.directions is not None:
            towards = np.array([sample.towards for sample in samples])
            target = logits.new_tensor(_SHARPNESS * towards @ self.network.anchors.T).softmax(1)
            target = target * logits.new_tensor(towards.any(axis=1, keepdims=True))
            error = functional.cross_entropy(scores.directions.float(), target)
            losses["direction"] = _DIRECTION_WEIGHT * error
        if scores.penalty is not None:
            losses["penalty"] = scores.penalty
        yield torch.stack(list(losses.values())).sum(), losses

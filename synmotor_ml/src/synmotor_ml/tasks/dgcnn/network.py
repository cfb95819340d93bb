"""DGCNN, together with what its training data taught about the targets."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, Data

from ...baseline import column_means
from ...config import DGCNN_TASKS, DgcnnConfig
from ...data.clouds import Cloud
from ...data.motors import Array, Motors
from ...models.dgcnn import DGCNN
from ...schema import COLUMNS, MOST_SCREWS, TYPES
from ..base import Losses
from ..motors.base import MotorNetwork, Prediction

_UNIT_METRES = 0.1
_FEWEST_SCREWS = 3  # of a complete motor
_LEAST_SPREAD = 0.25  # some columns are constants of the type
_BATCH_POINTS = {"cpu": 1 << 13}  # a CPU is fastest on what fits its cache
_GPU_BATCH_POINTS = 1 << 16


def network_positions(xyz: Array, centroid: Array) -> Tensor:
    """At one fixed scale, so that sizes survive."""
    return torch.from_numpy(((xyz - centroid) / _UNIT_METRES).astype(np.float32, order="C"))


class Dgcnn(MotorNetwork):
    """`model` does all tasks, unless the scheme gives the attributes a `regressor` of their own."""

    mean: Tensor
    spread: Tensor
    columns_of_type: Tensor
    columns_of_count: Tensor

    def __init__(
        self, model: dict[str, Any], points: int, classes: int, fewest_screws: int
    ) -> None:
        super().__init__()
        self.arguments = {
            "model": model, "points": points, "classes": classes, "fewest_screws": fewest_screws
        }  # fmt: skip
        self.points, self.classes, self.fewest_screws = points, classes, fewest_screws
        self.config, counts = DgcnnConfig(**model), MOST_SCREWS + 1 - fewest_screws
        sizes = classes, counts, self.config.k, self.config.dropout
        self.model = DGCNN(*sizes)
        self.regressor = DGCNN(*sizes) if self.config.scheme in ("separate", "pretrain") else None
        if self.config.loss == "uncertainty":
            self.log_variances = nn.Parameter(torch.zeros(len(DGCNN_TASKS)))
        self.register_buffer("mean", torch.zeros(len(COLUMNS)))
        self.register_buffer("spread", torch.ones(len(COLUMNS)))
        self.register_buffer("columns_of_type", torch.zeros(TYPES, len(COLUMNS), dtype=torch.bool))
        self.register_buffer(
            "columns_of_count", torch.zeros(counts, len(COLUMNS), dtype=torch.bool)
        )
        if self.config.scheme == "pretrain":
            self.register_buffer("pretrained", torch.tensor(False))

    @classmethod
    def for_data(cls, train: Motors, classes: int, model: DgcnnConfig, points: int) -> "Dgcnn":
        fewest = min(_FEWEST_SCREWS, int(train.screw_counts.min()))
        network = cls(asdict(model), points, classes, fewest)
        mean = column_means(train)
        variance = ((train.values - mean) ** 2 * train.masks).sum(0) / train.masks.sum(0).clip(1)
        network.mean[:] = torch.from_numpy(mean)
        network.spread[:] = torch.from_numpy(np.sqrt(variance).clip(_LEAST_SPREAD))
        for motor_type, count, mask in zip(
            train.types, train.screw_counts, train.masks, strict=True
        ):
            network.columns_of_type[motor_type] |= torch.from_numpy(mask)
            network.columns_of_count[count - fewest] |= torch.from_numpy(mask)
        return network

    def losses(self, model: DGCNN, batch: Batch, tasks: list[str], smoothing: float) -> Losses:
        """In training, and only there, the regression is told the true type and screw count."""
        output = model(batch, with_labels="segmentation" in tasks)
        count = batch.screw_count - self.fewest_screws
        classified = {
            "segmentation": (output.labels, batch.y),
            "type": (output.motor_type, batch.motor_type),
            "screw_count": (output.screw_count, count),
        }
        losses = {
            task: functional.cross_entropy(*pair, label_smoothing=smoothing)
            for task, pair in classified.items()
            if task in tasks
        }
        if "attributes" in tasks:
            values = model.regress(output.features, batch.motor_type, count)
            errors = (values - (batch.attributes - self.mean) / self.spread).square()
            losses["attributes"] = (errors * batch.mask).sum() / batch.mask.sum().clamp_min(1)
        return losses

    def total(self, losses: Losses) -> Tensor:
        stacked = torch.stack(list(losses.values()))
        if self.config.loss == "uncertainty":  # Kendall, Gal and Cipolla, 2018
            learned = self.log_variances[[DGCNN_TASKS.index(task) for task in losses]]
            return (stacked * (-learned).exp() + learned).sum()
        return stacked.log().mean().exp() if self.config.loss == "geometric" else stacked.sum()

    def attributes(self, features: Tensor, motor_type: Tensor, count_class: Tensor) -> Tensor:
        """[samples, 28], in cm and degrees.

        A screw or gear that this type and count do not have was missed: it gets its training mean.
        """
        there = self.columns_of_type[motor_type] & self.columns_of_count[count_class]
        values = (self.regressor or self.model).regress(features, motor_type, count_class)
        return self.mean + self.spread * there * values

    @torch.no_grad()
    def predict(self, cloud: Cloud) -> Prediction:
        """Runs on samples that cover the cloud, and averages the results."""
        device, tasks = self.mean.device, self.config.tasks
        pos = network_positions(cloud.xyz, cloud.centroid).to(device)
        shape = -(-len(pos) // self.points), self.points
        cover = np.resize(np.random.default_rng(0).permutation(len(pos)), shape)
        at_once = max(_BATCH_POINTS.get(device.type, _GPU_BATCH_POINTS) // self.points, 1)

        def run(model: DGCNN, with_labels: bool) -> list[Tensor]:
            outputs = [
                model(Batch.from_data_list([Data(pos=pos[one]) for one in samples]), with_labels)
                for samples in torch.from_numpy(cover).to(device).split(at_once)
            ]
            return [torch.cat(each) for each in zip(*outputs, strict=True)]

        logits, types, counts, features = run(self.model, "segmentation" in tasks)
        motor_type, count = (each.softmax(1).mean(0).argmax() for each in (types, counts))
        labels = values = None
        if "segmentation" in tasks:
            labels = np.empty(len(pos), np.int64)
            labels[cover.flatten()[: len(pos)]] = logits[: len(pos)].argmax(1).cpu().numpy()
        if "attributes" in tasks:
            features = run(self.regressor, False)[-1] if self.regressor else features
            told = motor_type.expand(len(cover)), count.expand(len(cover))
            values = self.attributes(features, *told).mean(0).cpu().double().numpy()
        return Prediction(
            int(motor_type) if "type" in tasks else None,
            int(count) + self.fewest_screws if "screw_count" in tasks else None,
            values,
            labels,
        )

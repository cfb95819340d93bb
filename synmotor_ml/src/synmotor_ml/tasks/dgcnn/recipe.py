"""The paper's samples, and its four schemes of training for several tasks."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import LinearTransformation

from ...config import DgcnnTraining
from ...data.clouds import Cloud
from ...data.crops import Crops
from ...errors import InputError
from ..base import Losses
from ..motors.base import MotorRecipe
from .network import Dgcnn, network_positions

_PRETRAINING = 0.5  # of the budget


class DgcnnRecipe(MotorRecipe):
    network: Dgcnn
    config: DgcnnTraining

    def __init__(self, crops: Crops, config: DgcnnTraining) -> None:
        if not crops.motors.masks.any():
            raise InputError("dgcnn needs a data set with attributes; motornet learns from labels")
        self.crops, self.config = crops, config
        self.network = Dgcnn.for_data(crops.motors, crops.classes, config.model, config.points)
        covering = math.ceil(crops.total_points / config.points / config.batch_size)
        self.rows = len(crops)
        self.steps_per_epoch = config.steps_per_epoch or covering

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        """A random subset of a crop's points, centred on the crop's centroid."""
        row, rng, size = draw[0], np.random.default_rng(draw[1]), self.config.points
        motors, points = self.crops.motors, self.crops.points(row)
        points = points[rng.choice(len(points), size, replace=len(points) < size)]
        data = Data(
            pos=network_positions(points.xyz, self.crops.centroids[row]),
            y=torch.from_numpy(points.labels),
            motor_type=torch.tensor([motors.types[row]]),
            screw_count=torch.tensor([motors.screw_counts[row]]),
            attributes=torch.tensor(motors.values[row : row + 1], dtype=torch.float32),
            mask=torch.tensor(motors.masks[row : row + 1]),
        )
        # Rolling the camera changes no label: the rotations are measured against the fixture.
        roll = np.radians(rng.uniform(-self.config.roll_deg, self.config.roll_deg))
        cos, sin = float(np.cos(roll)), float(np.sin(roll))
        return LinearTransformation(torch.tensor([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))(data)

    def progress(self, used: float) -> float:
        if self.config.model.scheme != "pretrain":
            return used
        first = used < _PRETRAINING
        return used / _PRETRAINING if first else (used - _PRETRAINING) / (1 - _PRETRAINING)

    def updates(self, samples: list[Data], used: float) -> Iterator[tuple[Tensor, Losses]]:
        network, batch, model = self.network, Batch.from_data_list(samples), self.config.model
        meta = network.model, [task for task in model.tasks if task != "attributes"]
        regression = network.regressor or network.model, ["attributes"]
        passes = (
            [(network.model, model.tasks)] if model.scheme == "parallel" else [meta, regression]
        )
        if model.scheme == "pretrain":
            pretrained = network.get_buffer("pretrained")
            if used >= _PRETRAINING and not pretrained:
                regression[0].copy_encoder(network.model)
                pretrained.fill_(True)
            passes = [regression if pretrained else meta]
        for module, tasks in passes:
            losses = network.losses(module, batch, tasks, self.config.label_smoothing)
            yield network.total(losses), losses

    def for_validation(self, cloud: Cloud, row: int) -> Cloud:
        size = min(self.config.validation_samples * self.config.points, len(cloud))
        return cloud[np.random.default_rng(row).choice(len(cloud), size, replace=False)]

"""A model together with what its training data taught about the targets."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch

from ..baseline import column_means
from ..config import ModelConfig
from ..data.motors import Motors
from ..models import build_model
from ..schema import COLUMNS, MOST_SCREWS, TYPES

_FEWEST_SCREWS = 3  # of a complete motor
_LEAST_SPREAD = 0.25  # some columns are constants of the type


class Network(nn.Module):
    """`arguments` and the state dict are all that a checkpoint needs to make it again."""

    mean: Tensor
    spread: Tensor
    columns_of_type: Tensor
    columns_of_count: Tensor

    def __init__(
        self, model: dict[str, Any], points: int, classes: int, fewest_screws: int
    ) -> None:
        super().__init__()
        self.arguments: dict[str, Any] = {
            "model": model, "points": points, "classes": classes, "fewest_screws": fewest_screws
        }  # fmt: skip
        self.points, self.classes, self.fewest_screws = points, classes, fewest_screws
        counts = MOST_SCREWS + 1 - fewest_screws
        self.model = build_model(**model, classes=classes, screw_counts=counts)
        self.register_buffer("mean", torch.zeros(len(COLUMNS)))
        self.register_buffer("spread", torch.ones(len(COLUMNS)))
        self.register_buffer("columns_of_type", torch.zeros(TYPES, len(COLUMNS), dtype=torch.bool))
        self.register_buffer(
            "columns_of_count", torch.zeros(counts, len(COLUMNS), dtype=torch.bool)
        )

    @classmethod
    def for_data(cls, train: Motors, classes: int, model: ModelConfig, points: int) -> "Network":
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

    def losses(self, batch: Batch, label_smoothing: float) -> dict[str, Tensor]:
        """In training, and only there, the regression is told the true type and screw count."""
        output, count = self.model(batch), batch.screw_count - self.fewest_screws
        values = self.model.regress(output.features, batch.motor_type, count)
        errors = (values - (batch.attributes - self.mean) / self.spread).square()

        def entropy(logits: Tensor, truth: Tensor) -> Tensor:
            return functional.cross_entropy(logits, truth, label_smoothing=label_smoothing)

        return {
            "segmentation": entropy(output.labels, batch.y),
            "type": entropy(output.motor_type, batch.motor_type),
            "screw_count": entropy(output.screw_count, count),
            "attributes": (errors * batch.mask).sum() / batch.mask.sum().clamp_min(1),
        }

    def attributes(self, features: Tensor, motor_type: Tensor, count_class: Tensor) -> Tensor:
        """[samples, 28], in cm and degrees.

        A screw or gear that this type and count do not have was missed: it gets its training mean.
        """
        there = self.columns_of_type[motor_type] & self.columns_of_count[count_class]
        return self.mean + self.spread * there * self.model.regress(
            features, motor_type, count_class
        )

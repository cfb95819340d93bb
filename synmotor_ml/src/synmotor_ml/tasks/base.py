"""What every model brings, so that one loop trains it and one command scores it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from ..config import TrainConfig
from ..data.clouds import Cloud
from ..data.motors import Array, Integers
from ..finding import Finding

Losses = dict[str, Tensor]


@dataclass(frozen=True, eq=False)
class Prediction:
    """What the network was not taught is None."""

    motor_type: int | None
    screw_count: int | None
    values: Array | None
    labels: Integers | None
    finding: Finding | None = None


class Network(nn.Module):
    """`arguments` and the state dict are all that a checkpoint needs to make it again."""

    arguments: dict[str, Any]
    detects = False  # whether it finds the motor in a whole scene

    def predict(self, cloud: Cloud) -> Prediction:
        raise NotImplementedError


class Recipe:
    """One way of training. As a data set, it is indexed by a crop's row and a seed."""

    network: Network
    config: TrainConfig
    steps_per_epoch: int

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        raise NotImplementedError

    def optimisers(self) -> list[torch.optim.Optimizer]:
        raise NotImplementedError

    def updates(self, samples: list[Data], used: float) -> Iterator[tuple[Tensor, Losses]]:
        """A loss and its parts for each update of this step; `used` is the share of the budget."""
        raise NotImplementedError

    def progress(self, used: float) -> float:
        """Along the learning rate's cosine."""
        return used

    def for_validation(self, cloud: Cloud, row: int) -> Cloud:
        """The points of a validation crop that are scored."""
        return cloud

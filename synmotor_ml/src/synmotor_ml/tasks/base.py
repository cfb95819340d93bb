"""What every model brings, so that one loop trains it and one command scores it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch import Tensor, nn

from ..config import PredictConfig, TrainConfig
from ..errors import InputError
from ..metrics import Metrics

if TYPE_CHECKING:  # its import takes two seconds, which a photo does not need
    from torch_geometric.data import Data

Losses = dict[str, Tensor]


class Network(nn.Module):
    """`arguments` and the state dict are all that a checkpoint needs to make it again."""

    arguments: dict[str, Any]


def muon_and_adamw(
    matrices: Iterable[Tensor], others: Iterable[Tensor], decay: float
) -> list[torch.optim.Optimizer]:
    return [
        torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True),
    ]


class Recipe:
    """One way of training. As a data set, it is indexed by one of its `rows` and a seed."""

    network: Network
    config: TrainConfig
    rows: int
    steps_per_epoch: int

    def __getitem__(self, draw: tuple[int, int]) -> "Data":
        raise NotImplementedError

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Muon for the weights that are called `matrix`, and AdamW for the others."""
        named = {name: of for name, of in self.network.named_parameters() if of.requires_grad}
        decay = self.config.weight_decay
        if not (matrices := [named.pop(name) for name in list(named) if name.endswith(".matrix")]):
            return [torch.optim.AdamW(named.values(), weight_decay=decay, fused=True)]
        return muon_and_adamw(matrices, named.values(), decay)

    def updates(self, samples: list["Data"], used: float) -> Iterator[tuple[Tensor, Losses]]:
        """A loss and its parts for each update of this step; `used` is the share of the budget."""
        raise NotImplementedError

    def progress(self, used: float) -> float:
        """Along the learning rate's cosine."""
        return used


class Validation(NamedTuple):
    score: float  # lower is better
    metrics: Metrics
    shown: Sequence[str]  # the metrics to print


@dataclass(frozen=True)
class Training:
    recipe: Recipe
    validate: Callable[[], Validation]
    fingerprint: str  # of the data
    summary: str


class FilePredictor:
    """From one input to its outputs, which have the `writes` endings."""

    reads: Sequence[str]
    writes: Sequence[str]
    noun = "scans"
    also_reads: Sequence[Path] = ()

    def check(self, source: Path, files: Sequence[Path], config: PredictConfig) -> None:
        """Before any work. Raises if it cannot take that file, or that folder with its `files`."""
        if config.depth:
            raise InputError("depth= goes with a photo, but that checkpoint reads scans")

    def __call__(self, source: Path, outputs: Sequence[Path]) -> dict[str, Any]:
        """It writes all but the last, the JSON file, and returns what belongs in that."""
        raise NotImplementedError

    def headline(self, summary: dict[str, Any]) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class Family:
    """Networks that read the same data, and are scored in the same way.

    Beside its `family.py` are `training.py` and `evaluation.py`, each with a function so named.
    """

    network: Callable[..., Network]  # from a checkpoint's arguments
    file_predictor: Callable[[Any, PredictConfig], FilePredictor]

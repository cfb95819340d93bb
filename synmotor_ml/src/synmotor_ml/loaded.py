"""What the predictors have in common."""

from pathlib import Path
from typing import Generic

import torch

from .runtime import autocast, choose_device
from .tasks.base import Network
from .tasks.runs import N, network_of

Checkpoint = Path | str | Network  # a file, a run's folder, or a network that is loaded already


class Loaded(Generic[N]):
    """A network of one `kind` on its device."""

    def __init__(self, checkpoint: Checkpoint, kind: type[N], device: str, precision: str) -> None:
        self._device, self._precision = choose_device(device), precision
        self.network = network_of(checkpoint, kind).to(self._device)

    def _in_its_precision(self) -> torch.autocast:
        return autocast(self._device, self._precision)

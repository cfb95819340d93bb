"""A network that says what a photo shows, and a recipe for one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from ...config import TrainConfig
from ...data.motors import Array, Motors
from ...data.sampling import kept
from ...data.shots import KEPT_IMAGES, PackedShot
from ..base import Network, Recipe


@dataclass(frozen=True, eq=False)
class Detection:
    kind: str  # one of CATEGORIES
    box: Array  # left, top, right and bottom, in the photo's pixels
    score: float
    drive: str | None = None
    drive_score: float | None = None


@dataclass(frozen=True, eq=False)
class Sight:
    """What the network was not taught is None. Doubtful detections are kept, for the mAP."""

    detections: Sequence[Detection] = field(default_factory=list)
    labels: NDArray[np.uint8] | None = None
    motor_type: int | None = None  # -1 where no motor is found
    type_score: float | None = None


class PhotoNetwork(Network):
    least_score: float  # of a screw that is reported
    least_motor_score: float
    labels_pixels = False

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def sure_of(self, sight: Sight) -> list[Detection]:
        least = {"motor": self.least_motor_score}
        return [f for f in sight.detections if f.score >= least.get(f.kind, self.least_score)]

    def see(self, photo: Image.Image) -> Sight:
        raise NotImplementedError


def as_tensor(image: Image.Image) -> Tensor:
    """[height, width, channels], of bytes."""
    return torch.from_numpy(np.array(image))


def as_batch(images: Tensor) -> Tensor:
    """[N, height, width, 3] of bytes -> [N, 3, height, width] from 0 to 1, channels last."""
    return images.permute(0, 3, 1, 2).float().div_(255)


class PhotoRecipe(Recipe):
    network: PhotoNetwork

    def __init__(self, motors: Motors, config: TrainConfig, network: Any) -> None:
        self.paths, self.config, self.network = motors.crop_paths, config, network
        self.rows = len(motors)
        self.steps_per_epoch = config.steps_per_epoch or -(-self.rows // config.batch_size)

    def __getstate__(self) -> dict[str, Any]:
        """For a loader's process, where a YOLO would import ultralytics with its own defaults."""
        return {name: vars(self)[name] for name in ("paths", "config", "rows")}

    @cached_property
    def _packed(self) -> Callable[[Path], PackedShot]:
        return kept(PackedShot.of, KEPT_IMAGES)

    def packed(self, row: int) -> PackedShot:
        return self._packed(self.paths[row])

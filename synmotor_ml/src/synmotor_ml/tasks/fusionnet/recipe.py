"""Train FusionNet as MotorNet is trained, with its PhotoNet held still."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from torch_geometric.data import Data

from ...data.sampling import kept
from ...data.shots import KEPT_IMAGES, photo_beside
from ...nn.painting import Painting
from ..motornet.recipe import MotornetRecipe
from .network import NO_PAINT, Fusionnet, Paint

_WITHOUT_PHOTO, _MISALIGNED = 0.1, 0.2  # shares of the samples
_MISALIGNMENT_CM = 0.05  # a spread: two cameras are never calibrated exactly


class FusionnetRecipe(MotornetRecipe):
    network: Fusionnet

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        sample, rng = super().__getitem__(draw), np.random.default_rng([draw[1], 1])
        sample.photo_row = -1 if rng.random() < _WITHOUT_PHOTO else draw[0]
        sample.off_cm = (rng.normal(0, _MISALIGNMENT_CM, 3) * (rng.random() < _MISALIGNED)).tolist()
        return sample

    @cached_property
    def _paint(self) -> Callable[[int], Paint]:
        paths = self.crops.motors.crop_paths
        return kept(lambda row: self.network.paint(*photo_beside(paths[row])), KEPT_IMAGES)

    def painting(self, sample: Data) -> Painting:
        # Here and not in the loaders, whose processes have no network.
        paint = NO_PAINT if sample.photo_row < 0 else self._paint(sample.photo_row)
        projection = paint.projection.copy()
        projection[:, 3] += projection[:, :3] @ sample.off_cm
        return Paint(paint.maps, projection).on(sample.pos.device)

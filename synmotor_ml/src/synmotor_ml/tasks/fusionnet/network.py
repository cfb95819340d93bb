"""FusionNet: a MotorNet that also gets PhotoNet's classes, at each place and each point."""

from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ...data.clouds import Cloud
from ...data.motors import Array
from ...models.photonet import CLOSE_UP_SIZE, whole_image
from ...nn.painting import Painting
from ...schema import OUTER_CLASSES
from ..images.base import as_tensor
from ..motornet.network import Motornet
from ..photonet.network import Photonet

_CHANNELS = OUTER_CLASSES + 1  # and the brightness
_STRENGTH = 3 / 255  # of the maps, beside MotorNet's own features


class Paint(NamedTuple):
    """A painting in bytes, for a cloud in its camera's frame."""

    maps: Tensor
    projection: Array

    def on(self, device: torch.device) -> Painting:
        projection = torch.tensor(self.projection, dtype=torch.float32, device=device)
        return Painting(self.maps.to(device) * _STRENGTH, projection)


NO_PAINT = Paint(torch.zeros(_CHANNELS, 1, 1, dtype=torch.uint8), np.eye(4)[:3])


def _widened(weight: Tensor, taps: int) -> Tensor:
    """With zeros for the painted channels, which come last at each tap."""
    return functional.pad(weight.unflatten(1, (taps, -1)), (0, _CHANNELS)).flatten(1)


class Fusionnet(Motornet):
    needs_photos = True

    def __init__(self, model: dict[str, Any], widths: dict[str, int]) -> None:
        super().__init__({"width": widths["motornet"]}, _CHANNELS)
        self.arguments = {"model": model, "widths": widths}
        self.photonet = Photonet({"name": "photonet", "width": widths["photonet"]})
        self.photonet.requires_grad_(False)

    @classmethod
    def joining(cls, motornet: Motornet, photonet: Photonet) -> "Fusionnet":
        """At first it predicts just what that `motornet` does."""
        parts = {"motornet": motornet, "photonet": photonet}
        joined = cls(
            {"name": "fusionnet"}, {k: v.arguments["model"]["width"] for k, v in parts.items()}
        )
        weights = motornet.state_dict()
        for name, taps in ("measurer.down.0.0.matrix", 9), ("point_head.lins.0.weight", 1):
            weights[f"model.{name}"] = _widened(weights[f"model.{name}"], taps)
        joined.load_state_dict(weights | photonet.state_dict(prefix="photonet."))
        return joined.eval()

    def paint(self, photo: Image.Image, matrix: Array) -> Paint:
        if not (seen := self.photonet.close_up(photo)):
            return NO_PAINT
        chances = whole_image(seen.parts).float().softmax(0)[:OUTER_CLASSES].cpu()
        maps = torch.cat([(255 * chances).round().byte(), as_tensor(seen.image.convert("L"))[None]])
        width, height = CLOSE_UP_SIZE
        normalised = np.array([[2 / width, 0, -1], [0, 2 / height, -1], [0, 0, 1]])
        corners_at_whole_numbers = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        onto = normalised @ np.linalg.inv(seen.window.matrix) @ corners_at_whole_numbers @ matrix
        return Paint(maps, np.c_[onto, np.zeros(3)])

    def painting(self, cloud: Cloud) -> Painting:
        return (self.paint(*cloud.photo()) if cloud.photo else NO_PAINT).on(self.mean.device)

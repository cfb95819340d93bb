"""A classifier with the names of its classes, from points to probabilities."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...data.motors import Array
from ...models.classifier import ViewClassifier
from ...models.par3dnet import Par3DNet
from ...models.pointnet import PointNet
from ...models.viewnet import ViewNet
from ...voxels import Floats
from ..base import Network

MIRROR = np.array([-1, 1, 1], np.float32)
_NEIGHBOURS_COS = 0.7  # the directions this near to the likeliest are averaged with it


class Guesses(NamedTuple):
    """A row for each view."""

    probabilities: Array
    directions: Array | None  # from the object to the sensor, in the object's frame


class ShapeNetwork(Network):
    """`crop_m` is the range of its training clouds' sizes, if they held their surroundings."""

    def __init__(
        self,
        model: dict[str, Any],
        classes: list[str],
        directions: list[list[float]],
        mirror: bool,
        crop_m: list[float] | None,
    ) -> None:
        super().__init__()
        self.arguments = {"model": model, "classes": classes, "directions": directions}
        self.arguments |= {"mirror": mirror, "crop_m": crop_m}
        self.classes, self.mirror, self.crop_m = classes, mirror, crop_m
        self.anchors = np.reshape(directions, (-1, 3))
        sizes = {key: value for key, value in model.items() if key != "name"}
        self.model: ViewClassifier
        if model["name"] == "viewnet":
            self.model = ViewNet(len(classes), len(directions), **sizes)
        else:
            kind = {"par3dnet": Par3DNet, "pointnet": PointNet}[model["name"]]
            self.model = kind(len(classes), **sizes)

    def _directions(self, logits: Tensor) -> Array:
        chances = logits.float().softmax(1).cpu().numpy()
        near = self.anchors[chances.argmax(1)] @ self.anchors.T > _NEIGHBOURS_COS
        mean = (chances * near) @ self.anchors
        return np.asarray(mean / np.linalg.norm(mean, axis=1, keepdims=True))

    @torch.inference_mode()
    def guess(self, views: Sequence[Floats]) -> Guesses:
        """Each is [points, 3]. A network that was trained on mirror images looks at those too."""
        both = [*views, *(view * MIRROR for view in views if self.mirror)]
        encoded = np.stack([self.model.encode(view, np.random.default_rng(0)) for view in both])
        scores = self.model(torch.from_numpy(encoded).to(next(self.parameters()).device))
        chances = scores.classes.float().softmax(1).unflatten(0, (-1, len(views))).mean(0)
        found = scores.directions
        directions = None if found is None else self._directions(found[: len(views)])
        return Guesses(chances.cpu().double().numpy(), directions)

"""Train a YOLO on the looks that it will take."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image
from torch import Tensor, nn
from torch_geometric.data import Data

from ...config import YoloTraining
from ...data.motors import Array
from ...data.shots import PackedShot
from ...runtime import exactly
from ...window import Window, box_round, extent, middle
from ..base import Losses, muon_and_adamw
from ..images.base import PhotoRecipe, as_batch, as_tensor
from ..images.varying import varied
from . import library
from .framing import TILES, round_motor, round_screw, tile_corner, tiled
from .network import Yolo

_LOOK_SHARES = {1: (1,), 2: (0.2, 0.8), 3: (0.14, 0.46, 0.4)}
_ASKEW, _NO_MOTOR = 0.25, 0.08  # shares of the samples
_LEAST_SHOWN = 0.5  # of a box that a look cuts
_SCREWS_FROM = 0.6  # of the side: where the motor is shorter, a later look finds its screws
_SIDE_SCREW, _HIDDEN, _COVER_SCREW, _ELSEWHERE = 3, 1.2, 0.9, 0.4  # chances of a tile
_IMAGES_TILED = 2
_MOMENTUM = 0.937  # YOLOv5's
Labelled = tuple[Image.Image, Array]  # a row is a category and a box


def _turned(window: Window, rng: Generator) -> Window:
    """Mostly by right angles, which keep the boxes exact."""
    degrees = rng.uniform(0, 360) if rng.random() < _ASKEW else 90 * rng.integers(4)
    return replace(window, degrees=degrees, mirrored=rng.random() < 0.5)


def _jittered(window: Window, scale: float, shift: float, rng: Generator) -> Window:
    centre = window.centre + rng.normal(0, shift * window.size[0] * window.step, 2)
    return replace(window, centre=centre, step=window.step * math.exp(rng.normal(0, scale)))


def _labelled(packed: PackedShot, photo: Image.Image, window: Window, rng: Generator) -> Labelled:
    rows = np.reshape([(of, *box_round(window.from_image(h))) for of, h in packed.hulls], (-1, 5))
    whole = extent(rows[:, 1:]).prod(1)
    rows[:, 1:] = rows[:, 1:].clip(0, window.size[0])
    return varied(packed, photo, window, rng), rows[
        extent(rows[:, 1:]).prod(1) > _LEAST_SHOWN * whole
    ]


class YoloRecipe(PhotoRecipe):
    network: Yolo
    config: YoloTraining

    def _whole(self, packed: PackedShot, rng: Generator) -> Labelled:
        photo, side, hull = packed.photo(), self.config.model.size, packed.motor_hull
        window = _jittered(_turned(Window.whole(photo, side), rng), 0.25, 0.08, rng)
        if self.config.model.looks == 1:
            return _labelled(packed, photo, window, rng)
        window = _jittered(window, 0.3, 0.3 if rng.random() < _NO_MOTOR else 0.08, rng)
        image, rows = _labelled(packed, photo, window, rng)
        large = (
            hull is not None and np.ptp(window.from_image(hull), axis=0).max() > _SCREWS_FROM * side
        )
        return image, rows if large else rows[rows[:, 0] == 0]

    def _motor(self, packed: PackedShot, rng: Generator) -> Labelled:
        assert packed.motor_hull is not None
        turned = _turned(Window(np.zeros(2), 1, (0, 0)), rng)
        window = round_motor(
            box_round(turned.from_image(packed.motor_hull)), self.config.model.size
        )
        window = replace(
            turned, centre=turned.to_image(window.centre), step=window.step, size=window.size
        )
        return _labelled(packed, packed.photo(), _jittered(window, 0.06, 0.02, rng), rng)

    def _tiles(self, packed: PackedShot, rng: Generator) -> Iterator[Labelled]:
        if (hull := packed.motor_hull) is None:
            return
        photo, motor, shot = packed.photo(), box_round(hull), packed.shot
        places: list[tuple[float, Any]] = [
            (_ELSEWHERE, rng.dirichlet(np.full(len(hull), 0.05), 4) @ hull),
            (_HIDDEN, shot.side_screws),  # also where none shows, which is as hard to tell
            (_SIDE_SCREW, map(middle, shot.boxes("side_screw"))),
            (_COVER_SCREW, map(middle, shot.boxes("cover_screw"))),
        ]
        table = np.array([(chance, *centre) for chance, of_kind in places for centre in of_kind])
        chances, centres = table[:, 0], table[:, 1:]
        for centre in rng.choice(centres, TILES**2 // _IMAGES_TILED, p=chances / chances.sum()):
            window = _turned(round_screw(centre, motor, self.config.model.size), rng)
            image, rows = _labelled(packed, photo, _jittered(window, 0.12, 0.06, rng), rng)
            yield image, rows[rows[:, 0] > 0]

    def _screws(self, packed: PackedShot, rng: Generator) -> Labelled:
        others = map(self.packed, rng.integers(self.rows, size=_IMAGES_TILED - 1).tolist())
        tiles = [tile for each in (packed, *others) for tile in self._tiles(each, rng)]
        side = self.config.model.size
        rows = [of + np.r_[0, np.tile(tile_corner(n, side), 2)] for n, (_, of) in enumerate(tiles)]
        return tiled([image for image, _ in tiles], side), np.concatenate(rows)

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        packed, rng = self.packed(draw[0]), np.random.default_rng(draw[1])
        shares = _LOOK_SHARES[1 if packed.motor_hull is None else self.config.model.looks]
        image, rows = (self._whole, self._motor, self._screws)[rng.choice(len(shares), p=shares)](
            packed, rng
        )
        boxes = np.hstack([middle(rows[:, 1:]), extent(rows[:, 1:])]) / self.config.model.size
        return Data(
            image=as_tensor(image),
            y=torch.tensor(rows[:, 0]).float(),
            boxes=torch.tensor(boxes).float(),
        )

    def optimisers(self) -> list[torch.optim.Optimizer]:
        weights, decay = library.convolutions(self.network.model), self.config.weight_decay
        mixing = set(weights)
        others = [
            each for each in self.network.parameters() if each not in mixing and each.requires_grad
        ]
        if self.config.optimiser == "sgd":
            groups: list[dict[str, Any]] = [
                {"params": weights, "weight_decay": decay},
                {"params": others},
            ]
            return [torch.optim.SGD(groups, momentum=_MOMENTUM, nesterov=True)]
        # Muon takes only matrices. These share the memory of the weights, which are channels last.
        matrices = [
            nn.Parameter(each.detach().permute(0, 2, 3, 1).view(len(each), -1)) for each in weights
        ]

        def take_gradients(*_: object) -> None:
            for matrix, weight in zip(matrices, weights, strict=True):
                matrix.grad = (
                    None if weight.grad is None else weight.grad.permute(0, 2, 3, 1).flatten(1)
                )

        optimisers = muon_and_adamw(matrices, others, decay)
        optimisers[0].register_step_pre_hook(take_gradients)
        return optimisers

    def progress(self, used: float) -> float:
        """With SGD the rate falls along a line, as in the paper."""
        return math.acos(1 - 2 * used) / math.pi if self.config.optimiser == "sgd" else used

    @cached_property
    def _criterion(self) -> Callable[..., tuple[Tensor, Losses]]:
        return library.criterion(self.network.model)

    def updates(self, samples: list[Data], used: float) -> Iterator[tuple[Tensor, Losses]]:
        raw = library.outputs(self.network.model, as_batch(torch.stack([s.image for s in samples])))
        truth = {
            "batch_idx": torch.cat([torch.full_like(s.y, n) for n, s in enumerate(samples)]),
            "cls": torch.cat([sample.y for sample in samples]),
            "bboxes": torch.cat([sample.boxes for sample in samples]),
        }
        with exactly(raw["boxes"]):
            loss, parts = self._criterion(raw, truth)
        yield loss.sum(), parts

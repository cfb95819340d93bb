"""Train PhotoNet on an overview, a close-up and the screws' heads of each image."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data

from ...config import PhotonetTraining
from ...data.motors import Array
from ...data.sampling import kept
from ...data.shots import KEPT_IMAGES, PackedShot
from ...models.photonet import CLOSE_UP_SIZE, HEAD_SIDE, OVERVIEW_SIDE, classes_at
from ...runtime import exactly
from ...schema import SCREW_CLASSES
from ...window import Window, box_round, extent, middle
from ..base import Losses
from ..images.base import PhotoRecipe, as_batch, as_tensor
from ..images.varying import varied
from .framing import round_head, upright
from .network import Photonet

_MOTOR_IN_OVERVIEW = (0.13, 1.1)  # its length, as a share of the side
_OVERVIEWS, _ELSEWHERE = 3, 0.5  # of each image, and their share in other surroundings
_HEAD_UP, _MISPLACED, _NO_MOTOR, _MIRRORED = 0.1, 0.05, 0.08, 0.25  # shares of the samples
# The pixels in the loss go by place and not by label, and so add no bias.
_ANYWHERE, _NEAR_BORDER, _NEAR_SCREW = 2000, 2000, 2500
_MARGIN = 4  # pixels, which count as near a screw
_WEIGHTS = {"labels": 6, "hull": 3, "type": 0.3, "drive": 0.3}


class _Places(NamedTuple):
    """Of one image. The pixels are [N, x and y]."""

    close_up: Window | None
    near_border: NDArray[np.int16]
    near_screw: NDArray[np.int16]


def _filled(hull: Array, side: int) -> NDArray[np.bool_]:
    ImageDraw.Draw(canvas := Image.new("1", (side, side))).polygon((hull - 0.5).ravel().tolist(), 1)
    return np.array(canvas)


def _places(packed: PackedShot) -> _Places:
    labels, close_up = np.pad(packed.labels, _MARGIN), None
    border = ndimage.maximum_filter(labels, 3) > ndimage.minimum_filter(labels, 3)
    screws = (labels >= SCREW_CLASSES.start) & (labels < SCREW_CLASSES.stop)
    if (hull := packed.motor_hull) is not None:
        box = box_round(hull)
        near = Window(middle(box), extent(box).max() / 90, (100, 100))
        close_up = upright(
            near.to_image(np.argwhere(_filled(near.from_image(hull), 100))[:, ::-1] + 0.5)
        )
    pixels = (
        (np.argwhere(mask)[:, ::-1] + packed.origin - _MARGIN).astype(np.int16)
        for mask in (border, ndimage.maximum_filter(screws, 2 * _MARGIN + 1))
    )
    return _Places(close_up, *pixels)


def _overview(
    packed: PackedShot, photo: Image.Image, near: Window, rng: Generator
) -> tuple[Tensor, Tensor]:
    length = near.step * CLOSE_UP_SIZE[1]
    side = length / np.exp(rng.uniform(*np.log(_MOTOR_IN_OVERVIEW)))
    aside = rng.uniform(-0.5, 0.5, 2) * max(side - 0.7 * length, 0.2 * length)
    if rng.random() < _NO_MOTOR:
        aside = rng.choice([-1, 1], 2) * (side + length) * rng.uniform(0, 0.5, 2) ** 0.5
    degrees = rng.uniform(0, 360) if rng.random() < 0.5 else 90 * rng.integers(4)
    window = Window(near.centre + aside, side / OVERVIEW_SIDE, (OVERVIEW_SIDE,) * 2, degrees)
    window = replace(window, mirrored=rng.random() < 0.5)
    hull = packed.motor_hull
    inside = _filled(
        np.full((3, 2), -9.0) if hull is None else window.from_image(hull), OVERVIEW_SIDE
    )
    image = as_tensor(varied(packed, photo, window, rng, _ELSEWHERE))
    return image, functional.avg_pool2d(torch.from_numpy(inside)[None].float(), 2)[0]


def _jittered(near: Window, rng: Generator) -> Window:
    """As the overviews would place it."""
    error = rng.choice([0.5, 1, 2], p=[0.5, 0.35, 0.15])
    return Window(
        near.centre + rng.normal(0, 9 * near.step * error, 2),
        near.step * np.exp(rng.normal(0, 0.05 * error)),
        near.size,
        near.degrees + rng.normal(0, 4 * error) + 180 * (rng.random() < _HEAD_UP),
        rng.random() < _MIRRORED,
    )


def _labelled_pixels(
    packed: PackedShot, places: _Places, window: Window, size: tuple[int, int], rng: Generator
) -> tuple[Tensor, Tensor]:
    """The image's own pixels, as points of the window, so that no label is resampled."""
    anywhere = np.floor(window.to_image(rng.random((_ANYWHERE, 2)) * window.size)).astype(int)
    chosen = (
        near[rng.integers(len(near), size=min(count, len(near)))]
        for near, count in ((places.near_border, _NEAR_BORDER), (places.near_screw, _NEAR_SCREW))
        if len(near)
    )
    pixels = np.concatenate([anywhere, *chosen])
    points = window.from_image(pixels + 0.5)
    shown = ((points > 0) & (points < window.size) & (pixels >= 0) & (pixels < size)).all(axis=1)
    x, y = (pixels[shown] - packed.origin).T
    known = (x >= 0) & (y >= 0) & (x < packed.labels.shape[1]) & (y < packed.labels.shape[0])
    labels = packed.labels[y * known, x * known] * known
    return torch.from_numpy(points[shown]).float(), torch.from_numpy(labels).long()


def _heads(packed: PackedShot, photo: Image.Image, rng: Generator) -> Tensor:
    heads = [torch.empty(0, HEAD_SIDE, HEAD_SIDE, 3, dtype=torch.uint8)]
    for head in map(round_head, packed.shot.boxes("cover_screw")):
        centre = head.centre + rng.normal(0, 0.7 * head.step, 2)
        step = head.step * np.exp(rng.normal(0, 0.06))
        window = Window(centre, step, head.size, rng.uniform(0, 360), rng.random() < 0.5)
        heads.append(as_tensor(varied(packed, photo, window, rng))[None])
    return torch.cat(heads)


def _hull_loss(logits: Tensor, true: Tensor) -> Tensor:
    """With each image's Dice score, in which a small motor counts as much as a large one."""
    chances = logits.sigmoid()
    dice = (2 * (chances * true).sum((1, 2)) + 5) / ((chances + true).sum((1, 2)) + 5)
    return functional.binary_cross_entropy_with_logits(logits, true) + (1 - dice).mean() / 4


class PhotonetRecipe(PhotoRecipe):
    network: Photonet
    config: PhotonetTraining

    @cached_property
    def _places(self) -> Callable[[int], _Places]:
        return kept(lambda row: _places(self.packed(row)), KEPT_IMAGES)

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        packed, places, rng = (
            self.packed(draw[0]),
            self._places(draw[0]),
            np.random.default_rng(draw[1]),
        )
        photo = packed.photo()
        near = places.close_up or Window(np.divide(photo.size, 2), 1, CLOSE_UP_SIZE)
        overviews = [_overview(packed, photo, near, rng) for _ in range(_OVERVIEWS)]
        images, hulls = map(torch.stack, zip(*overviews, strict=True))
        sample, window = Data(overviews=images, hulls=hulls), _jittered(near, rng)
        if misplaced := rng.random() < _MISPLACED:
            window = replace(window, centre=rng.random(2) * photo.size, degrees=rng.uniform(0, 360))
        sample.close_up = as_tensor(varied(packed, photo, window, rng))
        sample.pos, sample.y = _labelled_pixels(packed, places, window, photo.size, rng)
        sample.motor_type = -1 if misplaced or not places.close_up else packed.shot.motor_type
        sample.heads = _heads(packed, photo, rng)
        sample.drives = torch.full((len(sample.heads),), packed.shot.drive)
        return sample

    def updates(self, samples: list[Data], used: float) -> Iterator[tuple[Tensor, Losses]]:
        def joined(name: str) -> Tensor:
            return torch.cat([sample[name] for sample in samples])

        # A few images would give BatchNorm statistics that fit nothing else.
        model = self.network.train(not self.config.fine_tune).model
        hulls = model.hulls(as_batch(joined("overviews")))
        parts, types = model.parts(as_batch(torch.stack([s.close_up for s in samples])))
        heads = joined("heads")
        drives = model.drives(as_batch(heads)) if len(heads) else None
        with exactly(hulls):
            logits = torch.cat(
                [classes_at(*each) for each in zip(parts, (s.pos for s in samples), strict=True)]
            )
            true_types = torch.tensor([s.motor_type for s in samples], device=types.device)
            losses = {
                "hull": _hull_loss(hulls, joined("hulls")),
                "labels": functional.cross_entropy(logits, joined("y"), reduction="sum")
                / max(len(logits), 1),
                "type": functional.cross_entropy(
                    types, true_types, ignore_index=-1, reduction="none"
                ).mean(),
            }
            if drives is not None:
                losses["drive"] = functional.cross_entropy(drives, joined("drives"))
        yield torch.stack([loss * _WEIGHTS[name] for name, loss in losses.items()]).sum(), losses

"""MotorNet: find and straighten the motor in an overview, then measure it in a close-up. In cm."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..finding import KINDS
from ..nn.height_maps import CLOSE_UP_CHANNELS, OVERVIEW_CHANNELS, Grid, View, between_pixels
from ..nn.rigid_fit import fit_rigid, moved
from ..nn.unet import Conv, UNet
from ..runtime import exactly
from ..schema import CLASSES, MOST_SCREWS, TYPES

OVERVIEW_CELL = 0.5
CLOSE_UP = Grid(0.125, rows=208, columns=128, left=-8, top=-12)  # in the pivot frame
KEY_GRID = CLOSE_UP.halved()
# What each pixel says of the key point of each kind that is near it, and of a screw besides
OFFSET, HEIGHT, DIAMETER, VOTE = slice(0, 2), 2, 3, 4
SIZE, AXIS, SLOT, OF_SCREW = slice(0, 3), slice(3, 6), slice(6, None), 6 + MOST_SCREWS
_RARE = -5.0  # the logit that heat maps start from
_USUAL_DIAMETER = 5.0


class Matches(NamedTuple):
    """For each pixel, where its point of the surface lies in another frame, and how surely."""

    surface: Tensor  # [samples, pixels, 3]
    there: Tensor
    log_spread: Tensor
    trust: Tensor  # [samples, pixels]

    @classmethod
    def of(cls, surface: Tensor, there: Tensor, raw_spread: Tensor, trust: Tensor) -> "Matches":
        return cls(surface, there, 5 * (raw_spread / 5).tanh(), trust)

    def fit(self) -> Tensor:
        weights = self.trust[..., None].square() * (-2 * self.log_spread).exp()
        return fit_rigid(self.surface, self.there, weights)

    def agreeing(self, within: float = 0.5) -> Tensor:
        """The trust, lowered for the pixels that the fit does not take to their places."""
        off = (moved(self.fit(), self.surface) - self.there).square().sum(2)
        return self.trust / (1 + off / within**2)


class Sighting(NamedTuple):
    on_motor: Tensor  # logits, [samples, pixels]
    motor: Matches


class Measures(NamedTuple):
    """From close-ups. The pixels are those of KEY_GRID."""

    on_motor: Tensor
    motor: Matches
    fixture: Matches
    heat: Tensor  # logits, [samples, pixels, kinds]
    votes: Tensor  # [samples, pixels, kinds, VOTE]
    of_screw: Tensor  # [samples, pixels, OF_SCREW]
    is_motor: Tensor  # logits, [samples]: whether the close-up shows one, and straight
    motor_type: Tensor
    bounds: Tensor
    sizes: Tensor
    has_size: Tensor
    fine: Tensor  # [samples, rows, columns, channels] of CLOSE_UP, for `label`


def _stacked(views: Sequence[View]) -> tuple[Tensor, Tensor, Tensor]:
    """The images are channels last, which is fastest."""
    features, surface, seen = (torch.stack(each) for each in list(zip(*views, strict=True))[2:5])
    return features.contiguous(memory_format=torch.channels_last), surface, seen


def _rows(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1).flatten(1, 2).float()


class _PointHead(nn.Module):
    """Not PyG's MLP, whose import would be a third of the time of `predict`."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.lins = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.lins[:-1]:
            x = layer(x).relu_()
        return self.lins[-1](x)


class MotorNet(nn.Module):
    def __init__(self, width: int = 32, painted: int = 0) -> None:
        """`painted` counts the channels that an image adds."""
        super().__init__()
        widths = [width * halves // 2 for halves in (2, 3, 4, 6, 8)]
        self.finder = UNet(OVERVIEW_CHANNELS, widths, (0, 1, 1, 2, 1))
        self.finder_head = nn.Linear(widths[0], 7)
        self.measurer = UNet(CLOSE_UP_CHANNELS + painted, widths, (0, 1, 2, 2, 2))
        self.key_features = Conv(widths[1], 2 * widths[1], 1)
        self._key_parts = [1, 3, 3, 3, 3, len(KINDS), len(KINDS) * VOTE, OF_SCREW]
        self.key_head = nn.Linear(2 * widths[1], sum(self._key_parts))
        self._whole_parts = [1, TYPES, 6, 4, 4]
        self.whole_head = nn.Linear(widths[-1], sum(self._whole_parts))
        self.point_head = _PointHead(widths[0] + 4 + painted, 2 * width, 2 * width, len(CLASSES))
        with torch.no_grad():
            for head in self.finder_head, self.key_head, self.whole_head:
                head.weight *= 0.1

    def sight(self, views: Sequence[View]) -> Sighting:
        images, surface, seen = _stacked(views)
        features = _rows(self.finder(images)[0][0])
        with exactly(features):
            on_motor, there, spread = self.finder_head(features).split([1, 3, 3], 2)
            trust = on_motor[..., 0].sigmoid().detach() * seen
            return Sighting(on_motor[..., 0], Matches.of(surface, 3 * there, spread, trust))

    def measure(self, views: Sequence[View]) -> Measures:
        images, surface, seen = _stacked(views)
        (fine, middle, *_), summary = self.measurer(images)
        features = _rows(self.key_features(middle))
        with exactly(features):
            on_motor, there, spread, fixed, fixed_spread, heat, votes, of_screw = self.key_head(
                features
            ).split(self._key_parts, 2)
            is_motor, motor_type, bounds, sizes, has_size = self.whole_head(summary.float()).split(
                self._whole_parts, 1
            )
            votes = votes.unflatten(2, (len(KINDS), VOTE)) * surface.new_tensor([0.5, 0.5, 1, 1])
            share = on_motor[..., 0].sigmoid().detach()
            return Measures(
                on_motor[..., 0],
                # Whole coordinates: a correction to the pixel's own would stay near 0.
                Matches.of(surface, there * surface.new_tensor([2, 2, 4]), spread, share * seen),
                Matches.of(surface, 2 * fixed, fixed_spread, (1 - share) * seen),
                heat + _RARE,
                votes + surface.new_tensor([0, 0, 0, _USUAL_DIAMETER]),
                of_screw,
                is_motor[:, 0],
                motor_type,
                4 * bounds.unflatten(1, (2, 3)),
                2 * sizes,
                has_size,
                fine.permute(0, 2, 3, 1),
            )

    def label(self, fine: Tensor, view: View, points: Tensor) -> Tensor:
        """The class logits of those `points` of a close-up, each by its own place and depth."""
        with exactly(fine):
            place = view.binned.place[:, points]
            depths = 2 * view.features[:3].flatten(1).index_select(1, view.binned.pixel[points]).T
            below = ((place[1, :, None] - depths) / 0.4).asinh()
            inputs = [between_pixels(fine.float(), place), place[1, :, None], below]
            inputs += [view.painting.at(place).T] if view.painting else []
        return self.point_head(torch.cat(inputs, 1)).float()

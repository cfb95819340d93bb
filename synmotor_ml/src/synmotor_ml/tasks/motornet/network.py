"""MotorNet from a cloud to a motor: search, straighten, measure, label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...data.clouds import Cloud
from ...data.motors import Array, Integers
from ...finding import CM_PER_METRE, Finding
from ...geometry import shift
from ...models.motornet import CLOSE_UP, KEY_GRID, Measures, MotorNet
from ...nn.height_maps import View, close_up, widened
from ...nn.painting import Painting
from ...runtime import exactly
from ...schema import COLUMNS, SIZES
from ..motors.base import MotorNetwork, Prediction
from .decoding import finding_of
from .searching import for_overview, likely_views, sightings

FEWEST_POINTS = 1000
CAMERA_VIEW = np.array([0.0, 0, 1])
_CANDIDATES = 3  # for each axis that the cloud may have been seen along
_PASSES, _MOST_PASSES = 2, 6  # of close-ups, each straightened by the one before
_SETTLED_CM = 0.25  # a pass that moves the motor's ends by less needs no other after it
_LEAST_SCORE, _HOPELESS = 0.9, 0.02
_LEAST_CM2 = 25.0  # of the close-up that is on the motor
_LEAST_AGREEMENT = 0.3  # of that area, which must lie where the fitted pose expects it
_MAYBE_MOTOR = 0.01  # pixels with a lower chance, and with no such neighbour, are background
_POINTS_AT_ONCE = 1 << 13


class Motornet(MotorNetwork):
    mean: Tensor
    detects = True

    def __init__(self, model: dict[str, Any], painted: int = 0) -> None:
        super().__init__()
        self.arguments, self.model = {"model": model}, MotorNet(model["width"], painted)
        self.register_buffer("mean", torch.zeros(len(COLUMNS)))

    @property
    def usual_top(self) -> float:
        """For a motor without its pot."""
        return float(self.mean[SIZES][:2].sum())

    def painting(self, cloud: Cloud) -> Painting | None:
        """What an image adds, for the cloud in cm."""
        return None

    def _labels(self, found: Measures, view: View) -> Integers:
        maybe = widened((found.motor.trust > _MAYBE_MOTOR).view(KEY_GRID.rows, -1), 3)
        maybe = functional.interpolate(maybe[None, None], scale_factor=2.0)
        points = view.binned.at_points(maybe).nonzero()[:, 0]
        labels, fine = torch.zeros_like(view.binned.pixel), found.fine[0].float()
        for some in points.split(_POINTS_AT_ONCE):
            labels[some] = self.model.label(fine, view, some).argmax(1)
        return labels.cpu().numpy()

    def _look_closely(
        self, pos: Tensor, guess: Array, painting: Painting | None
    ) -> tuple[Finding, Integers] | None:
        for done in range(1, _MOST_PASSES + 1):
            view = close_up(pos, pos.new_tensor(guess), CLOSE_UP, painting)
            found = self.model.measure([view])
            score, area = found.is_motor.sigmoid(), found.motor.trust.sum() * KEY_GRID.cell**2
            if area < _LEAST_CM2 or (done > 1 and score < _HOPELESS):
                return None
            with exactly(pos):
                better = found.motor.fit()[0].cpu().double().numpy()
                travel = np.abs((better - np.eye(4)) @ (3, 0, 10, 1)).max()
                if done == _MOST_PASSES or (done >= _PASSES and travel < _SETTLED_CM):
                    break
            guess = better @ guess
        with exactly(pos):
            agreement = found.motor.agreeing().sum() / found.motor.trust.sum()
            if score < _LEAST_SCORE or agreement < _LEAST_AGREEMENT:
                return None
            return finding_of(found, better, guess), self._labels(found, view)

    @torch.no_grad()
    def find(
        self, cloud: Cloud, view: Array | None = None
    ) -> tuple[Finding, Integers, Array] | None:
        """The motor, each point's class, and the direction of the view; None if there is no motor.

        Without a `view`, the cloud may be in any rigid frame.
        """
        if len(cloud) < FEWEST_POINTS:
            return None
        few = for_overview(len(cloud), np.random.default_rng(0))
        middle = np.median(cloud[few[::16]].xyz, axis=0) * CM_PER_METRE
        pos = torch.from_numpy(cloud.centimetres(middle)).to(self.mean.device)
        sparse, painting = pos[few], self.painting(cloud)
        painting = painting and painting.after(pos.new_tensor(shift(middle)))
        axes: Sequence[Sequence[Array]] = [[view]] if view is not None else [
            (axis, -axis) for axis in likely_views(sparse.cpu().numpy())
        ]  # fmt: skip
        for sides in axes:
            seen = [(*each, side) for side in sides for each in sightings(self.model, sparse, side)]
            for _, guess, side in sorted(seen, key=lambda each: -each[0])[:_CANDIDATES]:
                if found := self._look_closely(pos, guess, painting):
                    placed = shift(middle) @ found[0].cloud_from_pivot
                    return replace(found[0], cloud_from_pivot=placed), found[1], side
        return None

    def predict(self, cloud: Cloud) -> Prediction:
        """What it does not find gets its training mean."""
        mean = self.mean.cpu().double().numpy()
        if not (found := self.find(cloud, CAMERA_VIEW if cloud.from_camera else None)):
            return Prediction(-1, 0, mean, np.zeros(len(cloud), np.int64))
        motor, labels, _ = found
        values = replace(motor, top=np.nan_to_num(motor.top, nan=self.usual_top)).values()
        values = np.where(np.isnan(values), mean, values)
        return Prediction(
            motor.motor_type, len(motor.of_kind("cover_screw")), values, labels, motor
        )

"""Train MotorNet: on a data set's poses and attributes, or on scans that have only labels."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch_geometric.data import Data

from ...baseline import column_means
from ...config import TrainConfig
from ...data.clouds import Cloud
from ...data.crops import Crops
from ...data.records import read_finding, scene_of
from ...data.sampling import kept
from ...errors import InputError
from ...finding import KINDS, SCREW_KINDS, Finding, KeyPoint
from ...geometry import apply
from ...nn.painting import Painting
from ...schema import CLASSES
from ..base import Losses
from ..motors.base import MotorRecipe
from .losses import losses_of
from .network import CAMERA_VIEW, Motornet
from .samples import Known, training_sample
from .searching import for_overview

_OF_SCENES = 0.3  # the share of overviews, where a data set has its scenes
_KEPT_SCENES = 800  # of 1.5 MB each; reading a whole one takes as long as ten samples
_SCREW_CELL_CM, _SAME_SCREW_CM = 0.1, 0.7


def _thinned_scene(crop: Path) -> Cloud | None:
    scene = scene_of(crop)
    return scene and scene[for_overview(len(scene), np.random.default_rng(0))]


def _as_labelled(motor: Finding, cloud: Cloud) -> Finding:
    """With the cover screws that the cloud's labels show, in place of those that were found."""
    on_screws = cloud[np.flatnonzero(cloud.labels == CLASSES.index(SCREW_KINDS[0]))]
    points = apply(np.linalg.inv(motor.cloud_from_pivot), on_screws.centimetres())
    points, screws = points[np.abs(points).max(1, initial=0) < 20], []
    cells = tuple((points[:, ::2] / _SCREW_CELL_CM + 200).astype(int).T)
    covered = np.zeros((400, 400), bool)
    covered[cells] = True
    heads = ndimage.label(ndimage.binary_dilation(covered))[0][cells]
    for head in (points[heads == number] for number in np.unique(heads)):
        low, high = np.percentile(head, (2, 98), axis=0)
        position = np.array(
            [(low[0] + high[0]) / 2, np.percentile(head[:, 1], 25), (low[2] + high[2]) / 2]
        )
        same = (
            s
            for s in motor.of_kind(SCREW_KINDS[0])
            if np.linalg.norm(s.position - position) < _SAME_SCREW_CM
        )
        if np.ptp(head[:, ::2], axis=0).max() > _SAME_SCREW_CM / 2:
            screws.append(next(same, KeyPoint(SCREW_KINDS[0], position)))
    return replace(motor, points=motor.of_kind(*(k for k in KINDS if k != SCREW_KINDS[0])) + screws)


class MotornetRecipe(MotorRecipe):
    """Where a scan has no record, what the `start` network finds in it stands in for one."""

    network: Motornet

    def __init__(self, crops: Crops, config: TrainConfig, start: Motornet | None) -> None:
        self.crops, self.config, self.fine_tuning = crops, config, start is not None
        self.rows = len(crops)
        self.steps_per_epoch = config.steps_per_epoch or -(-len(crops) // config.batch_size)
        self.network = start or Motornet(asdict(config.model))
        if not start:
            self.network.mean[:] = torch.from_numpy(column_means(crops.motors))
        # Records are read again as they are drawn, since there may be a million.
        self._found = {row: self._find(row) for row in range(len(crops)) if not self._recorded(row)}

    @cached_property
    def _kept_scene(self) -> Callable[[Path], Cloud | None]:
        return kept(_thinned_scene, _KEPT_SCENES)

    def _recorded(self, row: int) -> Known | None:
        motor = read_finding(self.crops.motors.crop_paths[row])
        return Known(motor, CAMERA_VIEW) if motor else None

    def _find(self, row: int) -> Known:
        path = self.crops.motors.crop_paths[row]
        if not self.fine_tuning:
            raise InputError(
                f"{path} has no sample.json with its poses, which motornet needs to learn from "
                "scratch; use preset=finetune, or model=dgcnn"
            )
        cloud = self.crops.points(row)
        # Its labels say where the motor is, if an unfamiliar cell hides it.
        if not (
            found := self.network.find(cloud)
            or self.network.find(cloud[np.flatnonzero(cloud.labels)])
        ):
            raise InputError(
                f"no motor is found in {path}, so it cannot be tuned on; is unit= right?"
            )
        return Known(_as_labelled(found[0], cloud), found[2])

    def __getitem__(self, draw: tuple[int, int]) -> Data:
        row, rng = draw[0], np.random.default_rng(draw[1])
        path = self.crops.motors.crop_paths[row]
        scene = self._kept_scene(path) if rng.random() < _OF_SCENES else None
        known = self._recorded(row) or self._found[row]
        return training_sample(self.crops.points(row), scene, known, rng)

    def painting(self, sample: Data) -> Painting | None:
        return None

    def updates(self, samples: list[Data], used: float) -> Iterator[tuple[Tensor, Losses]]:
        # A few scans would give BatchNorm statistics that fit nothing else.
        self.network.train(not self.fine_tuning)
        yield losses_of(self.network.model, samples, map(self.painting, samples))

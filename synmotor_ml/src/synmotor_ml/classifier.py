"""From a user's points to the class of the object that they show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .config import BACKGROUNDS
from .data.motors import Array, Integers
from .data.scans import columns_of, measured_rows, per_metre
from .data.views import thinned
from .errors import InputError
from .loaded import Checkpoint, Loaded
from .picture import draw_view, sheet
from .tasks.shapes.isolating import isolated
from .tasks.shapes.network import ShapeNetwork

FEWEST_POINTS = 50
_FARTHEST_SENSOR = 300  # radii of a cloud; an origin that is farther off is not its sensor
_CROP_SIZES = (0.6, 1.4)  # of the smallest and the largest in training
_FLOOR_COS = 0.5  # a plane is a floor or a table if its normal is this near to the usual up


@dataclass(frozen=True, eq=False)
class Classified:
    """`labels` has an entry for each row of the input: 1 on the object, and else 0."""

    labels: Integers
    summary: dict[str, Any]  # what the JSON file holds
    _seen: Array  # all points, from the sensor
    _on_object: NDArray[np.bool_]

    def picture(self) -> Image.Image:
        """The whole cloud, and the object that was classified."""
        name = self.summary["class"]
        title = f"{name} {self.summary['probabilities'][name]:.2f}"
        panels = [(title, draw_view(self._seen[self._on_object], None, 480))]
        if not self._on_object.all():
            panels.append(("the whole cloud", draw_view(self._seen, self._on_object, 480, True)))
        return sheet([panels], [])


def _camera_from_cloud(forward: Array, up: Array) -> Array:
    right = np.cross(forward, up)
    if np.linalg.norm(right) < 1e-6 * np.linalg.norm(forward):  # it looks straight down or up
        right = np.cross(forward, np.eye(3)[np.abs(forward).argmin()])
    axes = np.array([right, np.cross(forward, right), forward])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def _forward_and_up(points: Array, at_origin: bool) -> tuple[Array, Array]:
    """The usual up is that of OpenCV's cameras, of OpenGL's, or else z, as a robot has it."""
    if not at_origin:
        return np.array([0.0, 0, 1]), np.array([0.0, -1, 0])
    low, high, median = points.min(axis=0), points.max(axis=0), np.median(points, axis=0)
    ahead = np.eye(3)[axis := np.abs(median).argmax()] * np.sign(median)
    up = np.array([0, -ahead[2], 0] if axis == 2 else [0, 0, 1.0])
    on_axis = np.delete((low <= 0) & (high >= 0), axis).all()
    return (ahead if on_axis else (low + high) / 2), up


class Classifier(Loaded[ShapeNetwork]):
    """Loads a run of `par3dnet`, `pointnet` or `viewnet` once, for many clouds."""

    def __init__(
        self, checkpoint: Checkpoint, device: str = "auto", precision: str = "auto"
    ) -> None:
        super().__init__(checkpoint, ShapeNetwork, device, precision)

    def __call__(
        self,
        points: ArrayLike,
        unit: str = "m",
        up: ArrayLike | None = None,
        sensor: ArrayLike | None = None,
        background: str = "auto",
    ) -> Classified:
        """`points` are [N, 3], as a sensor at `sensor`, or else at the origin, saw them."""
        if background not in BACKGROUNDS:
            raise InputError(
                f"background must be one of {', '.join(BACKGROUNDS)}, not {background}"
            )
        xyz = columns_of(points)
        rows, labels = measured_rows(xyz), np.zeros(len(xyz[0]), np.int64)
        if len(rows) < FEWEST_POINTS:
            raise InputError(f"it has {len(rows)} points, too few; a view needs {FEWEST_POINTS}")
        cloud = np.array([axis.take(rows) for axis in xyz], float).T
        cloud -= (0, 0, 0) if sensor is None else np.asarray(sensor, float)
        few = thinned(cloud.T).T
        if not (size := float(np.linalg.norm(np.ptp(few, axis=0)))):
            raise InputError(f"its {len(rows)} points all lie at one place")
        middle = np.median(few[:: len(few) // 500 + 1], axis=0)
        radius, away = np.median(np.linalg.norm(few - middle, axis=1)), np.linalg.norm(middle)
        at_origin = bool(radius < away < _FARTHEST_SENSOR * radius or (sensor is not None and away))
        forward, upward = _forward_and_up(few, at_origin)
        upward = upward if up is None else np.asarray(up, float) / np.linalg.norm(up)
        on_object = np.ones(len(cloud), bool)
        if self.network.crop_m:
            self._check_crop(size, unit)
        elif background != "keep" and at_origin:
            turn = _camera_from_cloud(forward, upward)
            if found := isolated((turn @ cloud.T).T, background == "auto"):
                on_object, normals = found.on_object, found.normals @ turn
                few = thinned(cloud[on_object].T).T
                forward = (few.min(axis=0) + few.max(axis=0)) / 2
                if up is None and (normals @ upward).max() > _FLOOR_COS:
                    upward = normals[(normals @ upward).argmax()]
        turn = _camera_from_cloud(forward, upward)
        with self._in_its_precision():
            view = (turn @ (few - few.mean(axis=0)).T).astype(np.float32).T
            probabilities, directions = self.network.guess([view])
        labels[rows] = on_object
        summary = self._summary(probabilities[0], None if directions is None else directions[0])
        summary["points"] = {"object": int(on_object.sum()), "background": int((~on_object).sum())}
        return Classified(labels, summary, (turn @ cloud.T).T, on_object)

    def _check_crop(self, size: float, unit: str) -> None:
        low, high = self.network.crop_m or (0, np.inf)
        size /= per_metre(unit)
        if not _CROP_SIZES[0] * low < size < _CROP_SIZES[1] * high:
            raise InputError(
                f"with unit={unit} it is {size:.3g} m across, and this network knows only crops "
                f"of {low:.2g} to {high:.2g} m; give a crop, in the right unit"
            )

    def _summary(self, probabilities: Array, towards: Array | None) -> dict[str, Any]:
        ranked = np.argsort(-probabilities, kind="stable")
        chances = {self.network.classes[n]: round(float(probabilities[n]), 6) for n in ranked}
        summary: dict[str, Any] = {"class": next(iter(chances)), "probabilities": chances}
        if towards is not None:
            angles = np.arctan2(towards[1], towards[0]), np.arcsin(towards[2].clip(-1, 1))
            azimuth, elevation = np.degrees(angles).round(1).tolist()
            summary["direction"] = {"vector": towards.round(4).tolist(), "azimuth_deg": azimuth}
            summary["direction"]["elevation_deg"] = elevation
        return summary

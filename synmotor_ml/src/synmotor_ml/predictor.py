"""From a user's points to what they show."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .data.camera import points_in_view
from .data.clouds import Cloud
from .data.motors import Array, Integers
from .data.photos import as_shown
from .data.scans import Axes, columns_of, measured_rows, per_metre
from .errors import InputError
from .finding import CM_PER_METRE, SCREW_KINDS, Finding
from .geometry import Box, apply, shift
from .loaded import Checkpoint, Loaded
from .picture import draw_points, sheet, window_round
from .schema import CLASSES, COLUMNS, UNITS_PER_METRE
from .tasks.dgcnn.in_any_frame import second_opinion
from .tasks.motornet.network import CAMERA_VIEW, FEWEST_POINTS, Motornet
from .tasks.motors.base import MotorNetwork
from .tasks.runs import SHIPPED, load_network


@dataclass(frozen=True, eq=False)
class Result:
    """`labels` has a class for each row of the input; 0 where the row is no point."""

    labels: Integers
    summary: dict[str, Any]  # what the JSON file holds
    _cloud: Cloud
    _motor: Finding

    def picture(self) -> Image.Image:
        """From the cover's side, with the screws ringed."""
        motor, cloud = self._motor, self._cloud
        frame, origin = np.linalg.inv(motor.cloud_from_pivot), motor.cloud_from_pivot[:3, 3]
        points, labels, frame = cloud.centimetres(origin), cloud.labels, frame @ shift(origin)
        window = window_round(points[labels > 0], frame)
        marks = [
            (str(screw.slot or "side"), apply(motor.cloud_from_pivot, screw.position) - origin)
            for screw in motor.of_kind(*SCREW_KINDS)
        ]
        title = f"type {motor.motor_type}, {self.summary['cover_screws']} cover screws"
        drawn = draw_points(points, labels, frame, window, 720, marks)
        return sheet([[(title, drawn)]], np.flatnonzero(np.bincount(labels)).tolist())


def _summary(motor: Finding, labels: Integers, unit: str, usual_top: float) -> dict[str, Any]:
    def lengths(cm: Array) -> Any:
        return (np.round(cm, 4) * UNITS_PER_METRE[unit] / CM_PER_METRE).round(6).tolist()

    def described(box: Box) -> dict[str, Any]:
        turn = box.rotation.round(6).tolist()
        return {"center": lengths(box.centre), "size": lengths(box.size), "rotation": turn}

    placed, (whole, *boxes) = motor.cloud_from_pivot, motor.boxes()
    origin = apply(placed, (0, 0, -np.nan_to_num(motor.top, nan=usual_top)))
    screws = [
        {
            "kind": screw.kind.removesuffix("_screw"),
            "slot": screw.slot or None,
            "position": lengths(apply(placed, screw.position)),
            "axis": (placed[:3, :3] @ np.asarray(screw.axis)).round(6).tolist(),
            "score": round(screw.score, 4),
            "box": described(box),
        }
        for screw, box in zip(motor.of_kind(*SCREW_KINDS), boxes, strict=True)
    ]
    values = zip(COLUMNS, motor.values().round(4).tolist(), strict=True)
    rows = zip(placed[:3, :3].round(6).tolist(), lengths(origin), strict=True)
    return {
        "unit": unit,
        "score": round(motor.score, 4),
        "type": motor.motor_type,
        "type_score": round(motor.type_score, 4),
        "cover_screws": len(motor.of_kind("cover_screw")),
        "attributes": {column: value for column, value in values if not np.isnan(value)},
        "pose": [*([*row, along] for row, along in rows), [0, 0, 0, 1]],
        "box": described(whole),
        "screws": sorted(screws, key=lambda screw: (screw["kind"], screw["slot"] or 0)),
        "points": {CLASSES[label]: int(n) for label, n in enumerate(np.bincount(labels)) if n},
    }


class Predictor(Loaded[MotorNetwork]):
    """Loads a network once, for many clouds. Without a `checkpoint`, it is the package's own."""

    def __init__(
        self, checkpoint: Checkpoint | None = None, device: str = "auto", precision: str = "auto"
    ) -> None:
        super().__init__(checkpoint or SHIPPED, MotorNetwork, device, precision)
        # DGCNN cannot find a motor, so the package's own network does that for it.
        finder = self.network if self.network.detects else load_network(SHIPPED).to(self._device)
        assert isinstance(finder, Motornet)
        self._finder = finder

    def _why_not(self, cloud: Cloud, unit: str, view: Array | None) -> str:
        for other in UNITS_PER_METRE:
            rescaled = replace(cloud, scale=(1 / per_metre(other),) * 3)
            if other != unit and self._finder.find(rescaled, view):
                return f"no motor is found in {unit}, but one is in {other}; give unit={other}"
        low, high = np.percentile(
            cloud[np.arange(0, len(cloud), len(cloud) // FEWEST_POINTS)].xyz, (1, 99), axis=0
        )
        return (
            f"no motor is found in it. With unit={unit} it is {(high - low).max():.3g} m across; "
            "a motor is about 0.2 m long, and must show its cover's side"
            + (" to up=" if view is not None else "")
        )

    def __call__(
        self,
        points: ArrayLike,
        unit: str = "m",
        up: ArrayLike | None = None,
        photo: Image.Image | NDArray[Any] | None = None,
        intrinsics: ArrayLike | None = None,
    ) -> Result:
        """`points` are [N, 3], in any rigid frame. `up` is the side that they were seen from.

        A fusionnet also takes a `photo`; the points are then in its camera's frame.
        """
        if photo is None:
            return self.of_columns(columns_of(points), unit, up)
        if not self.network.needs_photos:
            raise InputError("only a checkpoint of fusionnet takes a photo beside the points")
        xyz, matrix = points_in_view(photo, points, intrinsics)
        return self.of_columns(xyz, unit, up, (as_shown(photo), matrix))

    def of_columns(
        self,
        xyz: Axes,
        unit: str,
        up: ArrayLike | None,
        photo: tuple[Image.Image, Array] | None = None,
    ) -> Result:
        scale = (1 / per_metre(unit),) * 3
        rows, labels = measured_rows(xyz), np.zeros(len(xyz[0]), np.int64)
        if len(rows) < FEWEST_POINTS:
            raise InputError(f"it has {len(rows)} points, too few; a motor needs {FEWEST_POINTS:,}")
        cloud = Cloud((*xyz, labels), scale, from_camera=False)
        cloud = cloud[rows] if len(rows) < len(labels) else cloud
        view = None if up is None else -np.asarray(up, float) / np.linalg.norm(up)
        if photo:
            cloud, view = replace(cloud, photo=lambda: photo), CAMERA_VIEW
        with self._in_its_precision():
            if not (found := self._finder.find(cloud, view)):
                raise InputError(self._why_not(cloud, unit, view))
            motor, classes, _ = found
            if self.network is not self._finder:
                motor, classes = second_opinion(self.network, cloud, motor)
        labels[rows] = classes
        cloud = replace(cloud, columns=(*cloud.columns[:3], classes))
        return Result(labels, _summary(motor, classes, unit, self._finder.usual_top), cloud, motor)

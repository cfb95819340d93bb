"""From a user's photo to what it shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .data.camera import pixels_of, points_in_view, rays_through
from .data.motors import Array
from .data.photos import as_shown
from .data.scans import Axes, per_metre
from .errors import InputError
from .loaded import Checkpoint, Loaded
from .schema import CLASSES, UNITS_PER_METRE
from .tasks.images.base import Detection, PhotoNetwork
from .tasks.images.drawing import drawn
from .tasks.runs import SHIPPED_FOR_PHOTOS
from .window import Window, extent, middle

_DRAWN_SIDES = (800, 1600)  # the least and the most pixels of the picture's longer side
_MOTOR_M = (0.05, 0.6)  # across the box of any motor; the units are ten times apart
# Where a head's top is, in radii of its box: outside its drive, and off its edge. Failing that,
# with its drive. What lies round a screw may be centimetres deeper, so that is never taken.
_RINGS = ((0.55, 0.85), (0, 0.85))
_FEWEST_POINTS = 3


@dataclass(frozen=True, eq=False)
class PhotoResult:
    """`labels` has a class for each pixel of the upright photo; a detector gives None."""

    labels: NDArray[np.uint8] | None
    summary: dict[str, Any]  # what the JSON file holds
    _photo: Image.Image
    _found: list[Detection]

    def picture(self) -> Image.Image:
        step = max(self._photo.size) / np.clip(max(self._photo.size), *_DRAWN_SIDES)
        width, height = (max(round(side / step), 1) for side in self._photo.size)
        window = Window(np.divide(self._photo.size, 2), step, (width, height))
        return drawn(self._photo, window, self._found, self.labels)


def _on_motor(xyz: Axes, matrix: Array, box: Array, unit: str) -> Array:
    """The points in and near the motor's box. Its size there shows whether the unit is right."""
    x, y, z = xyz
    low, high = (rays_through(middle(box) + side * extent(box), matrix) for side in (-0.55, 0.55))
    inside = (x > low[0] * z) & (x < high[0] * z) & (y > low[1] * z) & (y < high[1] * z)
    if len(points := np.stack([axis[inside] for axis in xyz], 1, dtype=float)) == 0:
        raise InputError("the depth has no point on the motor; it must be in the camera's frame")
    across = np.percentile(points[:, 2], 25) * np.hypot(*extent(box) / matrix.diagonal()[:2])
    fitting = [
        u for u, per_m in UNITS_PER_METRE.items() if _MOTOR_M[0] < across / per_m < _MOTOR_M[1]
    ]
    if unit not in fitting:
        advice = f"give unit={fitting[0]}" if fitting else "check the depth's scale and intrinsics="
        raise InputError(f"by its depth the motor is {across:.3g} {unit} across; {advice}")
    return points


def _position(screw: Detection, points: Array, pixels: Array, matrix: Array) -> list[float] | None:
    radii = np.linalg.norm((pixels - middle(screw.box)) / (extent(screw.box) / 2), axis=1)
    for inner, outer in _RINGS:
        if len(depths := points[(radii >= inner) & (radii <= outer), 2]) >= _FEWEST_POINTS:
            return list(
                (rays_through(middle(screw.box), matrix) * np.median(depths)).round(6).tolist()
            )
    return None


def _described(found: Detection) -> dict[str, Any]:
    bbox = [int(number) for number in (*found.box[:2], *extent(found.box))]
    described: dict[str, Any] = {"score": round(found.score, 4), "bbox": bbox}
    if found.drive:
        described |= {"drive": found.drive, "drive_score": round(found.drive_score or 0, 4)}
    return described


class PhotoPredictor(Loaded[PhotoNetwork]):
    """Loads a network once, for many photos. Without a `checkpoint`, it is the package's own."""

    def __init__(
        self, checkpoint: Checkpoint | None = None, device: str = "auto", precision: str = "auto"
    ) -> None:
        super().__init__(checkpoint or SHIPPED_FOR_PHOTOS, PhotoNetwork, device, precision)

    def __call__(
        self,
        photo: Image.Image | NDArray[Any],
        depth: ArrayLike | None = None,
        intrinsics: ArrayLike | None = None,
        unit: str = "m",
    ) -> PhotoResult:
        """`depth` is an image of z, or N x 3 points in the camera's frame; `unit` is its unit."""
        per_metre(unit)
        in_view = None if depth is None else points_in_view(photo, depth, intrinsics)
        with self._in_its_precision():
            sight = self.network.see(photo := as_shown(photo))
        found = self.network.sure_of(sight)
        if not (motor := next((each for each in found if each.kind == "motor"), None)):
            raise InputError(
                "no motor is surely found in it. One must show its cover's side, be at least a "
                "sixth as long as the photo, and look like those that the network learnt from"
            )
        screws = sorted((f for f in found if f.kind != "motor"), key=lambda f: (f.kind, *f.box))
        listed = [{"kind": s.kind.removesuffix("_screw"), **_described(s)} for s in screws]
        summary = {"width": photo.width, "height": photo.height, **_described(motor)}
        if sight.labels is not None:
            summary |= {"type": sight.motor_type, "type_score": round(sight.type_score or 0, 4)}
            counts = Image.fromarray(sight.labels).histogram()
            summary["pixels"] = {name: n for name, n in zip(CLASSES, counts, strict=False) if n}
        if in_view:
            points, matrix = _on_motor(*in_view, motor.box, unit), in_view[1]
            pixels, summary["unit"] = pixels_of(points, matrix), unit
            for screw, entry in zip(screws, listed, strict=True):
                entry["position"] = _position(screw, points, pixels, matrix)
        summary["cover_screws"] = sum(screw.kind == "cover_screw" for screw in screws)
        return PhotoResult(sight.labels, summary | {"screws": listed}, photo, [motor, *screws])

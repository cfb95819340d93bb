"""Everything that defines a sensor. Its frame has x right, y down and z forward."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import SynMotorError
from ..motor.layout import Array
from ..params import Params, Span, param

MAX_RAYS = 20_000_000
MODELS = {
    "camera": "Depth Camera",
    "tof": "Time of Flight",
    "kinect": "Kinect",
    "structured_light": "Structured Light",
    "lidar": "Lidar",
}
_PINHOLES = ("camera", "tof", "kinect", "structured_light")
_PROJECTORS = ("kinect", "structured_light")


def _metres(default: float, label: str, help: str, high: float, **more: Any) -> Any:
    return param("number", default, label, help, 0, high, "m", **more)


@dataclass(frozen=True, kw_only=True)
class Sensor(Params):
    """Each built-in sensor has values of its own in place of these defaults."""

    model: str = param("choice", "camera", "Model", "How it measures", choices=MODELS)
    width: int = param("whole", 1280, "Width", "Pixels across", 1, 8192, "px", types=_PINHOLES)
    height: int = param("whole", 960, "Height", "Pixels down", 1, 8192, "px", types=_PINHOLES)
    field_of_view_deg: float = param(
        "number", 43.6, "View Across", "Angle across the image", 1, 160, "deg", types=_PINHOLES
    )
    vertical_field_of_view_deg: float = param(
        "number", 0.0, "View Down", "Angle down the image; 0 gives square pixels", 0, 160, "deg",
        types=_PINHOLES,
    )  # fmt: skip
    intrinsics: tuple[float, ...] = param(
        "numbers", (), "Intrinsics", "fx, fy, cx and cy as in OpenCV, instead of the two angles",
        -1e6, 1e6, "px", types=_PINHOLES, lengths=range(0, 5, 4),
    )  # fmt: skip
    elevations_deg: tuple[float, ...] = param(
        "numbers", (0.0,), "Lasers", "Each laser's angle above the level", -90, 90, "deg",
        types=("lidar",), lengths=range(1, 1025),
    )  # fmt: skip
    azimuth_deg: Span = param(
        "span", (-180.0, 180.0), "Sweep", "First and last angle to the right of straight ahead",
        -360, 360, "deg", types=("lidar",),
    )  # fmt: skip
    step_deg: float = param(
        "number", 0.2, "Step", "Angle between two firings", 0.001, 90, "deg", types=("lidar",)
    )
    rate_hz: float = param(
        "number", 10.0, "Rate", "Whole turns a second", 0.01, 1000, "Hz", types=("lidar",)
    )

    min_range_m: float = _metres(0.0, "Nearest", "Nearer surfaces give no point", 1e4)
    max_range_m: float = _metres(10.0, "Farthest", "Farther surfaces give no point", 1e4)
    sigma_m: Span = param(
        "span", (0.0, 0.0), "Range Noise",
        "Gaussian, along the ray, drawn once a scan; for structured light, on white at 0.6 m",
        0, 10, "m",
    )  # fmt: skip
    jitter_across_m: float = _metres(0.0, "Jitter Across", "Uniform, to each side in x and y", 1)
    jitter_along_m: float = _metres(0.0, "Jitter Along", "Uniform, to each side in z", 1)
    bias_m: float = _metres(
        0.0,
        "Bias",
        "Spread of each laser's own range error, fixed by the seed",
        10,
        types=("lidar",),
    )
    back_folding: bool = param(
        "flag", False, "Back-Folding", "Ranges past half the farthest start again from 0",
        types=("tof",),
    )  # fmt: skip
    mixed_pixels: bool = param(
        "flag", True, "Mixed Pixels", "A pixel on an edge reports a range between the two sides",
        types=("tof",),
    )  # fmt: skip
    baseline_m: float = _metres(
        0.075, "Baseline", "From the camera to the projector on its right", 10, types=_PROJECTORS
    )
    disparity_noise_px: float = param(
        "number", 0.08, "Disparity Noise", "Spread of the smooth error in disparity", 0, 10, "px",
        types=("kinect",),
    )  # fmt: skip
    weak_signal: float = param(
        "number", 0.008, "Weak Signal", "At this share of white's light, half the points drop out",
        types=("structured_light",),
    )  # fmt: skip
    max_incidence_deg: float = param(
        "number", 78.0, "Grazing Angle", "Surfaces turned further from the camera drop out",
        0, 90, "deg", types=("structured_light",),
    )  # fmt: skip
    outliers: float = param(
        "number", 0.0015, "Outliers", "Share of points that are far off along their ray",
        types=("structured_light",),
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_range_m >= self.max_range_m:
            raise SynMotorError("min_range_m must be less than max_range_m")
        if min(self.intrinsics[:2], default=1) <= 0:
            raise SynMotorError("intrinsics are fx, fy, cx and cy, with fx and fy above 0")
        if self.model == "kinect" and self.baseline_m == 0:
            raise SynMotorError("a Kinect needs a baseline_m above 0")
        if math.prod(self.shape) > MAX_RAYS:
            raise SynMotorError(
                f"the sensor has {math.prod(self.shape):,} rays; the limit is {MAX_RAYS:,}"
            )

    @property
    def is_lidar(self) -> bool:
        return self.model == "lidar"

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns: of pixels, or of lasers and firings."""
        if not self.is_lidar:
            return self.height, self.width
        sweep = self.azimuth_deg[1] - self.azimuth_deg[0]
        # A whole turn does not fire again where it began.
        firings = min(
            math.floor(sweep / self.step_deg + 1e-6) + 1, math.ceil(360 / self.step_deg - 1e-6)
        )
        return len(self.elevations_deg), firings

    @property
    def firing_seconds(self) -> Array:
        """When each column is measured."""
        step = self.step_deg / 360 / self.rate_hz if self.is_lidar else 0.0
        return np.arange(self.shape[1]) * step

    @property
    def pinhole(self) -> tuple[float, ...]:
        """fx, fy, cx and cy. Pixel centres are whole numbers."""

        def focal(pixels: int, degrees: float) -> float:
            return round(pixels / 2 / math.tan(math.radians(degrees) / 2), 6)

        fx, down = focal(self.width, self.field_of_view_deg), self.vertical_field_of_view_deg
        fy = focal(self.height, down) if down else fx
        return self.intrinsics or (fx, fy, (self.width - 1) / 2, (self.height - 1) / 2)

    @property
    def camera_matrix(self) -> list[list[float]] | None:
        fx, fy, cx, cy = self.pinhole
        return None if self.is_lidar else [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]

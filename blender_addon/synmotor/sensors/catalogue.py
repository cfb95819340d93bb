"""The built-in sensors, and a user's changes to them."""

from dataclasses import dataclass, make_dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..params import Params, param
from .sensor import Sensor


def _sensor(model: str, **values: Any) -> Sensor:
    return Sensor(model=model, **values)


def _velodyne(low: float, high: float, lasers: int, **values: Any) -> Sensor:
    elevations = np.linspace(high, low, lasers).round(4).tolist()
    return _sensor("lidar", elevations_deg=elevations, sigma_m=0.01, **values)


_HDL = {"step_deg": 0.1728, "max_range_m": 120, "bias_m": 0.078}
SENSORS = {
    "benchmark": _sensor(
        "camera", sigma_m=(0.0002, 0.0012), jitter_across_m=0.0002, jitter_along_m=0.001
    ),
    "structured_light": _sensor(
        "structured_light", width=1440, height=1080, field_of_view_deg=38.5, baseline_m=0.135,
        min_range_m=0.3, max_range_m=2, sigma_m=0.000011,
    ),
    "tof": _sensor(
        "tof", width=176, height=144, vertical_field_of_view_deg=34.6, max_range_m=20, sigma_m=0.004
    ),
    "kinect": _sensor(
        "kinect", width=640, height=480, field_of_view_deg=55.64, vertical_field_of_view_deg=43.18,
        min_range_m=0.7, max_range_m=6,
    ),
    "hdl64": _velodyne(-24.9, 2, 64, **_HDL),
    "hdl32": _velodyne(-30.67, 10.67, 32, **_HDL),
    "vlp16": _velodyne(-15, 15, 16, step_deg=0.2, max_range_m=100),
    "ibeo": _sensor(
        "lidar", elevations_deg=(1.6, 0.8, -0.8, -1.6), azimuth_deg=(-50, 35), step_deg=0.25,
        max_range_m=90, sigma_m=0.03, bias_m=0.03,
    ),
    "line": _sensor("lidar", azimuth_deg=(-135, 135), step_deg=0.25, max_range_m=30, sigma_m=0.03),
}  # fmt: skip
LABELS = {
    "benchmark": "Benchmark Camera",
    "structured_light": "Structured Light",
    "tof": "Time of Flight",
    "kinect": "Kinect",
    "hdl64": "Velodyne HDL-64E",
    "hdl32": "Velodyne HDL-32E",
    "vlp16": "Velodyne VLP-16",
    "ibeo": "Ibeo LUX",
    "line": "Line Scanner",
}

# Each of a sensor's parameters again, with None for "as the built-in one has it".
if TYPE_CHECKING:
    SensorChanges = Params
else:
    SensorChanges = make_dataclass(
        "SensorChanges",
        [(n, Any, param(**vars(replace(d, default=None)))) for n, d in Sensor.declared().items()],
        bases=(Params,),
        frozen=True,
        kw_only=True,
    )


@dataclass(frozen=True, kw_only=True)
class SensorChoice(SensorChanges):
    """Any key of a sensor, given here, replaces the built-in sensor's value."""

    name: tuple[str, ...] = param(
        "subset", ("benchmark",), "Sensor",
        "Built-in sensors; of several, one that has the motor in range is drawn for each view",
        choices=LABELS,
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sensors()

    def sensors(self) -> dict[str, Sensor]:
        changes = {k: v for k, v in self.to_dict().items() if k != "name" and v is not None}
        return {name: replace(SENSORS[name], **changes) for name in self.name}

    def draw(self, distance_m: float, rng: np.random.Generator) -> tuple[str, Sensor]:
        """For a motor at this distance."""
        room, every = 0.12, list(self.sensors().items())
        fit = [e for e in every if e[1].min_range_m + room < distance_m < e[1].max_range_m - room]
        return (fit or every)[rng.integers(len(fit or every))]

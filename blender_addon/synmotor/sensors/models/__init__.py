"""What each model of sensor makes of the true ranges, before the noise that all have."""

from collections.abc import Callable

from . import kinect, lidar, structured_light, tof
from .view import Reading, View

MEASURE: dict[str, Callable[[View], Reading]] = {
    "camera": lambda view: Reading(view.distance),
    "tof": tof.measure,
    "kinect": kinect.measure,
    "structured_light": structured_light.measure,
    "lidar": lidar.measure,
}

"""Rays, noise and labels: from surfaces to a point cloud."""

from .catalogue import SENSORS, SensorChoice
from .cloud import COLOURED_POINT, POINT, Records, Scan
from .crop import CropBox, crop
from .scanning import scan
from .sensor import Sensor

__all__ = [
    "COLOURED_POINT",
    "POINT",
    "SENSORS",
    "CropBox",
    "Records",
    "Scan",
    "Sensor",
    "SensorChoice",
    "crop",
    "scan",
]

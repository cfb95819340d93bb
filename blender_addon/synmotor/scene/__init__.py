"""The work cell round a motor, as plain data: fixture, poses, camera and lamps."""

from .camera import CameraRanges
from .staging import FixtureRanges, PoseRanges, Scene, Staging, stage
from .surface import Surface
from .transforms import look_at

__all__ = [
    "CameraRanges",
    "FixtureRanges",
    "PoseRanges",
    "Scene",
    "Staging",
    "Surface",
    "look_at",
    "stage",
]

"""The work cell round a motor, as plain data: fixture, poses, camera and lamps."""

from .camera import Camera, CameraRanges
from .staging import PoseRanges, Scene, Staging, stage

__all__ = ["Camera", "CameraRanges", "PoseRanges", "Scene", "Staging", "stage"]

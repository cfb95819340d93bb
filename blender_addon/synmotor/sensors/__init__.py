"""Rays, noise and labels: from a scene to a point cloud."""

from .crop import CropBox, crop
from .depth_camera import POINT, NoiseRanges, Records, Scan, scan

__all__ = ["POINT", "CropBox", "NoiseRanges", "Records", "Scan", "crop", "scan"]

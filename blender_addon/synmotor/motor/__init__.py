"""Parametric motors: spec, sampling, meshes and attributes."""

from .attributes import COLUMNS, Attributes, attributes_of
from .build import GEOMETRY_VERSION, build_motor
from .model import CLASSES, INSTANCES, Motor, Part
from .sampling import DismantleRanges, MotorRanges, Population, sample_spec
from .spec import MotorSpec

__all__ = [
    "CLASSES",
    "COLUMNS",
    "GEOMETRY_VERSION",
    "INSTANCES",
    "Attributes",
    "DismantleRanges",
    "Motor",
    "MotorRanges",
    "MotorSpec",
    "Part",
    "Population",
    "attributes_of",
    "build_motor",
    "sample_spec",
]

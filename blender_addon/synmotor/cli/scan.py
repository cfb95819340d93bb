"""`synmotor scan`, and the flags that it shares with the script for Blender."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from ..dataset import ScanOptions, read_meshes, read_sensor, write_scan
from ..dataset.cloud_formats import CLOUD_FORMATS, check_target
from ..dataset.mesh_objects import MESH_SUFFIXES
from ..sensors import SENSORS, Sensor, scan
from ..sensors.catalogue import SensorChanges
from ..sensors.placing import Placement, bounds_of
from .parsing import add_flags, given


def add_scan_flags(parser: ArgumentParser) -> None:
    names, suffixes = ", ".join(SENSORS), ", ".join(CLOUD_FORMATS)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=f"Ends in {suffixes}"
    )
    parser.add_argument(
        "--sensor", default="benchmark", metavar="NAME", help=f"One of {names}, or a settings file"
    )
    add_flags(parser, ScanOptions)
    add_flags(parser.add_argument_group("changes to the sensor"), SensorChanges)


def scan_choices(arguments: Namespace) -> tuple[Sensor, ScanOptions]:
    sensor = read_sensor(arguments.sensor, **given(arguments, SensorChanges))
    return sensor, ScanOptions(**given(arguments, ScanOptions))


def _scan(arguments: Namespace) -> None:
    (sensor, options), placement = scan_choices(arguments), Placement(**given(arguments, Placement))
    check_target(arguments.out, options)
    surfaces = read_meshes(arguments.meshes, placement.unit)
    start, end = placement.poses(surfaces, sensor)
    count = write_scan(
        scan(surfaces, sensor, start, options.seed, end_pose=end), arguments.out, options
    )
    size = " x ".join(f"{side:.3g}" for side in np.ptp(bounds_of(surfaces), axis=0))
    print(f"{arguments.out}: {count} points of a scene of {size} m")


def add_scan(parser: ArgumentParser) -> None:
    """Scan mesh files with a simulated sensor"""
    parser.add_argument(
        "meshes", type=Path, nargs="+", metavar="MESH", help=", ".join(MESH_SUFFIXES)
    )
    add_flags(parser, Placement)
    add_scan_flags(parser)
    parser.set_defaults(action=_scan)

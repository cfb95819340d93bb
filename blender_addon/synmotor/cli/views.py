"""`synmotor views`"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..dataset import ViewOptions, make_views, read_sensor
from ..dataset.batch import Spread
from ..dataset.mesh_objects import MESH_SUFFIXES
from ..dataset.object_views import VIEW_CAMERA
from ..sensors import SENSORS
from ..sensors.catalogue import SensorChanges
from .parsing import add_flags, given, progress_bar


def _views(arguments: Namespace) -> None:
    options = ViewOptions(**given(arguments, ViewOptions))
    sensor = read_sensor(arguments.sensor) if arguments.sensor else VIEW_CAMERA
    sensor = replace(sensor, **given(arguments, SensorChanges))
    with progress_bar("mesh") as progress:
        done = make_views(
            arguments.meshes, arguments.out, options, sensor,
            progress=progress, **given(arguments, Spread),
        )  # fmt: skip
    for problem in done.left_out.values():
        print(f"left out: {problem}", file=sys.stderr)
    print(
        f"{arguments.out}: {options.views} views each of {done.objects} objects; "
        f"{done.made} made now, {len(done.left_out)} left out"
    )


def add_views(parser: ArgumentParser) -> None:
    """Make partial views of the meshes in a folder of class folders"""
    parser.add_argument(
        "meshes", type=Path, metavar="MESH_FOLDER",
        help=f"It has a folder for each class, with {', '.join(MESH_SUFFIXES)} files at any depth",
    )  # fmt: skip
    parser.add_argument("out", type=Path, metavar="OUT", help="The folder for the views")
    add_flags(parser, ViewOptions)
    add_flags(parser, Spread)
    parser.add_argument(
        "--sensor", metavar="NAME",
        help=f"One of {', '.join(SENSORS)}, or a settings file; by default a depth camera of "
        f"{VIEW_CAMERA.width} x {VIEW_CAMERA.height} without noise",
    )  # fmt: skip
    add_flags(parser.add_argument_group("changes to the sensor"), SensorChanges)
    parser.set_defaults(action=_views)

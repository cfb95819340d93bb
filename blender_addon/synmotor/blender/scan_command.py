"""The command line of `blensor_scripts/scan.py`."""

import re
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import bpy

from ..cli.parsing import Parser, run
from ..cli.scan import add_scan_flags, scan_choices
from ..errors import SynMotorError
from .scanning import scan_scene

_MOST_FRAMES = 1_000_000


def _frames(text: str) -> range:
    ends = re.fullmatch(r"(-?\d+)(?:-(-?\d+))?", text)
    frames = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
    if not frames[:1] or frames[_MOST_FRAMES:]:
        raise SynMotorError(
            f"frames must be like 7 or 1-50, and {_MOST_FRAMES:,} at most, not {text!r}"
        )
    return frames


def _scan(arguments: Namespace) -> None:
    sensor, options = scan_choices(arguments)
    frames = _frames(arguments.frames) if arguments.frames else None
    if arguments.blend:
        try:
            bpy.ops.wm.open_mainfile(filepath=str(arguments.blend.absolute()))
        except RuntimeError as error:
            raise SynMotorError(str(error).removeprefix("Error: ").strip()) from None
    if not bpy.data.filepath:  # Blender's start-up cube is nobody's scene
        raise SynMotorError("name the .blend file to scan")
    scene = bpy.context.scene
    if arguments.camera:
        if arguments.camera not in scene.objects:
            raise SynMotorError(f"the scene has no object called {arguments.camera}")
        scene.timeline_markers.clear()  # they would switch the camera; the file is not saved
        scene.camera = scene.objects[arguments.camera]
    print(*scan_scene(bpy.context, sensor, options, arguments.out, frames), sep="\n")


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="blender -b -P scan.py --", description="Scan a .blend file's scene")
    parser.add_argument("blend", type=Path, nargs="?", metavar="BLEND", help="If none is open")
    parser.add_argument(
        "--camera", metavar="NAME", help="Where the sensor is, if not at the camera"
    )
    parser.add_argument("--frames", metavar="FIRST-LAST", help="If not only the current frame")
    add_scan_flags(parser)
    parser.set_defaults(action=_scan)
    return run(parser, argv)

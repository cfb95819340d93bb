"""`synmotor motor`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..dataset import ExportOptions, export_motor
from ..motor import MotorSpec, build_motor
from .parsing import add_flags, given


def _motor(arguments: Namespace) -> None:
    options = ExportOptions(**given(arguments, ExportOptions))
    motor = build_motor(MotorSpec(**given(arguments, MotorSpec)))
    print(f"{arguments.out}: {len(export_motor(motor, arguments.out, options))} files written")


def add_motor(parser: ArgumentParser) -> None:
    """Build one motor and export it"""
    parser.add_argument("out", type=Path, metavar="OUT", help="The folder to write to")
    add_flags(parser, ExportOptions)
    add_flags(parser, MotorSpec)
    parser.set_defaults(action=_motor)

"""The `synmotor` command."""

from collections.abc import Sequence

from .. import __version__
from . import data_sets, motor, scan, views
from .parsing import Parser, run

# Each function gives a parser its flags and its action; its docstring is the command's help.
_COMMANDS = {
    "generate": data_sets.add_generate,
    "join": data_sets.add_join,
    "check": data_sets.add_check,
    "report": data_sets.add_report,
    "export": data_sets.add_export,
    "scan": scan.add_scan,
    "views": views.add_views,
    "motor": motor.add_motor,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    parser = Parser(prog="synmotor", description="Parametric motors and labelled scans of them.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, add in _COMMANDS.items():
        add(commands.add_parser(name, help=add.__doc__, description=add.__doc__))
    return run(parser, argv)
